// Runs, checks and times commands, and prints the results as Markdown tables.
import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, readdirSync } from 'node:fs';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

const ROUNDS = 5;

const environment = { ...process.env, NO_COLOR: '1', CI: undefined };

/**
 * Runs a command that must succeed, and returns its output and its wall time in milliseconds.
 * @param {string[]} command
 * @param {string} cwd
 * @param {Record<string, string>} [env]
 */
export function runCommand([program, ...args], cwd, env) {
  const start = performance.now();
  const result = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28, env: { ...environment, ...env } });
  const ms = performance.now() - start;
  const output = stripVTControlCharacters(`${result.stdout}${result.stderr}`);
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${result.error ?? output.slice(-2000)}`);
  return { output, ms };
}

/** @param {number[]} values */
const computeMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} tests */
const createPassPattern = (tests) => new RegExp(`(Tests:? +|^ *)${tests} pass`, 'm');

/** @typedef {() => number} Trial Runs a workload once, and returns its time in milliseconds. */

/**
 * @param {string[]} command
 * @param {string} dir
 * @param {RegExp} [expectedOutput] A pattern that stdout or stderr must match.
 * @returns {Trial}
 */
export const createTrial = (command, dir, expectedOutput) => () => {
  const { output, ms } = runCommand(command, dir);
  if (expectedOutput && !expectedOutput.test(output)) throw new Error(`${command.join(' ')} did not print ${expectedOutput}`);
  return ms;
};

/**
 * Returns a trial of a test runner, which must report `tests` passed tests.
 * @param {string[]} command
 * @param {string} dir
 * @param {number} tests
 */
export const createSuiteTrial = (command, dir, tests) => createTrial(command, dir, createPassPattern(tests));

/**
 * Returns the median time of each trial, after a warm-up round. The trials alternate, so that a change in the
 * machine's speed affects all equally, for five rounds or five seconds, whichever is longer.
 * @param {...Trial} trials
 */
export function measureAlternately(...trials) {
  const runRound = () => trials.map((trial) => trial());
  runRound();
  const rounds = [];
  for (const end = performance.now() + 5000; rounds.length < ROUNDS || performance.now() < end;) rounds.push(runRound());
  return trials.map((_, index) => computeMedian(rounds.map((times) => times[index])));
}

/**
 * Returns the median time in which one of the servers of programs.mjs responds to 5,000 requests on ten connections.
 * @param {string[]} command
 * @param {string} dir
 */
export async function timeServer([program, ...args], dir) {
  const server = spawn(program, args, { cwd: dir, env: environment, stdio: ['ignore', 'pipe', 'ignore'], timeout: 300_000 });
  const [firstOutput] = await once(server.stdout, 'data');
  const port = Number(/port (\d+)/.exec(firstOutput)?.[1]);
  const sendRequests = async () => {
    const socket = connect(port, '127.0.0.1').setEncoding('latin1');
    for (let i = 0; i < 500; i++) {
      socket.write('GET /world HTTP/1.1\r\nHost: localhost\r\n\r\n');
      const [response] = await once(socket, 'data');
      if (!response.endsWith('{"hello":"world"}')) throw new Error(`${program} responded with ${response}`);
    }
    socket.destroy();
  };
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const start = performance.now();
    await Promise.all(Array.from({ length: 10 }, sendRequests));
    times.push(performance.now() - start);
  }
  server.kill();
  return computeMedian(times.slice(1));
}

/**
 * Returns the median time from saving a test file until a watching runner has passed its tests.
 * @param {string[]} command
 * @param {string} dir
 * @param {{ file: string, tests: number, allTests: number }} edit
 */
export async function timeWatch([program, ...args], dir, { file, tests, allTests }) {
  const runner = spawn(program, args, { cwd: dir, env: environment, stdio: ['pipe', 'pipe', 'inherit'], timeout: 300_000 });
  const chunks = runner.stdout.setEncoding('utf8')[Symbol.asyncIterator]();
  const waitForPass = async (/** @type {number} */ count) => {
    for (let output = ''; !createPassPattern(count).test(stripVTControlCharacters(output));) {
      const { done, value } = await chunks.next();
      if (done) throw new Error(`${program} ${args.join(' ')} did not pass ${count} tests: ${output.slice(-2000)}`);
      output += value;
    }
  };
  await waitForPass(allTests);
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    await sleep(1000);
    const start = performance.now();
    appendFileSync(file, '// edited\n');
    await waitForPass(tests);
    times.push(performance.now() - start);
  }
  runner.kill();
  return computeMedian(times.slice(1));
}

/**
 * Returns the proportional set size in KiB of a process and its descendants, which counts shared pages once. It needs Linux.
 * @param {string} pid
 * @returns {number}
 */
function readMemoryKiB(pid) {
  const readProcFile = (/** @type {string} */ file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readProcFile(`task/${task}/children`).match(/\d+/g) ?? []);
    return children.reduce((sum, child) => sum + readMemoryKiB(child), Number(/^Pss:\s*(\d+)/m.exec(readProcFile('smaps_rollup'))?.[1] ?? 0));
  } catch {
    // The process exited after it was listed.
    return 0;
  }
}

/**
 * Returns the highest total memory in MiB of a command's processes, sampled every 5 ms.
 * @param {string[]} command
 * @param {string} dir
 */
export async function measurePeakMemory([program, ...args], dir) {
  const child = spawn(program, args, { cwd: dir, env: environment, stdio: 'ignore' });
  let peak = 0;
  const sampler = setInterval(() => { peak = Math.max(peak, readMemoryKiB(`${child.pid}`)); }, 5);
  await once(child, 'exit');
  clearInterval(sampler);
  return peak / 1024;
}

/** @param {string} title */
export function printHeading(title) {
  console.log(`\n${title}\n\n| Work | cloche | Peer | Ratio |\n|---|---|---|---|`);
}

/**
 * Measures two trials alternately, and prints their row.
 * @param {string} label
 * @param {Trial} clocheTrial
 * @param {string} peer
 * @param {Trial} peerTrial
 */
export function compareTrials(label, clocheTrial, peer, peerTrial) {
  const times = measureAlternately(clocheTrial, peerTrial);
  printRow(label, times[0], peer, times[1]);
}

/**
 * Prints a row, whose ratio is above 1 where cloche's value is lower.
 * @param {string} label
 * @param {number} clocheValue
 * @param {string} peer
 * @param {number} peerValue
 */
export function printRow(label, clocheValue, peer, peerValue, unit = 'ms') {
  const formatAmount = (/** @type {number} */ amount) => `${Number(amount.toPrecision(3)).toLocaleString('en-US')} ${unit}`;
  console.log(`| ${label} | ${formatAmount(clocheValue)} | ${peer}: ${formatAmount(peerValue)} | ${(peerValue / clocheValue).toFixed(2)} |`);
}
