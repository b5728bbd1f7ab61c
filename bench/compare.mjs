// Runs cloche and its peers on the same workloads, checks every result, and prints the ratios.
// Usage: node bench/compare.mjs WORK_DIR [GROUP...]
// It needs Linux, Go, npm and Node 26, and installs the peers into WORK_DIR, which must be outside the project.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { features, TESTS } from './features.mjs';
import {
  compareTrials, createSuiteTrial, createTrial, measureAlternately, measurePeakMemory, printHeading, printRow, runCommand, timeServer, timeWatch,
} from './measure.mjs';
import { programs, servers } from './programs.mjs';

const PEERS = ['jest@30.5.2', 'vitest@5.1.2', 'bun@1.5.0', 'lodash-es@4', 'jsdom@26', 'happy-dom@20', 'import-in-the-middle@3.7.2', 'express@5'];
const groups = {
  generated: timeGeneratedSuite,
  scaling: timeScaling,
  realms: timeRealms,
  watch: timeWatchMode,
  features: timeFeatures,
  programs: timePrograms,
  real: timeRealSuites,
};

const [workArgument, ...selectedGroups] = process.argv.slice(2);
if (!workArgument || selectedGroups.some((name) => !Object.hasOwn(groups, name))) {
  throw new Error(`usage: node bench/compare.mjs WORK_DIR [${Object.keys(groups).join(' | ')}]...`);
}
const work = resolve(workArgument);
const project = dirname(import.meta.dirname);
const packages = join(work, 'node_modules');
const binary = join(work, 'cloche');
const cores = availableParallelism();

const cloche = [binary, 'test'];
const bun = [join(packages, '.bin/bun'), 'test'];
const jest = [process.execPath, '--experimental-vm-modules', join(packages, 'jest/bin/jest.js'), `-w${cores}`];
/** @param {'run' | 'watch'} mode */
const getVitestCommand = (mode) => [process.execPath, join(packages, 'vitest/vitest.mjs'), mode, '--pool=vmThreads', `--maxWorkers=${cores}`];

/**
 * Removes a subdirectory of WORK_DIR, from which the peers' packages resolve, and returns its path.
 * @param {string} name
 */
function removeWorkDirectory(name) {
  rmSync(join(work, name), { recursive: true, force: true });
  return join(work, name);
}

/** @param {Record<string, string>} files */
function writeProject(files) {
  const dir = removeWorkDirectory('project');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

/** @param {string} style */
function generateSuite(style, { files = 100, modules = 300, tests = 10, seed = 1 } = {}) {
  const dir = removeWorkDirectory([style, files, modules, tests, seed].join('-'));
  const flags = Object.entries({ style, files, modules, tests, seed }).map(([name, value]) => `--${name}=${value}`);
  runCommand([process.execPath, join(import.meta.dirname, 'generate.mjs'), dir, ...flags], work);
  return dir;
}

async function timeGeneratedSuite() {
  printHeading('The generated suite');
  const [forJest, forVitest, forBun] = ['jest', 'vitest', 'bun'].map((style) => generateSuite(style));
  const parallelBun = [...bun, '--parallel'];
  compareTrials('A realm per file', createSuiteTrial(cloche, forJest, 1000), '`bun test --parallel`', createSuiteTrial(parallelBun, forBun, 1000));
  const [perFile, perTest, jestTime] = measureAlternately(...[cloche, [...cloche, '--isolate=test'], jest].map((command) => createSuiteTrial(command, forJest, 1000)));
  printRow('The same', perFile, 'Jest', jestTime);
  compareTrials("The same, in Vitest's dialect", createSuiteTrial(cloche, forVitest, 1000), 'Vitest', createSuiteTrial(getVitestCommand('run'), forVitest, 1000));
  printRow('The same: peak memory', await measurePeakMemory(cloche, forJest), '`bun test --parallel`', await measurePeakMemory(parallelBun, forBun), 'MiB');
  const other = { files: 250, modules: 150, seed: 7 };
  compareTrials('250 files of another seed', createSuiteTrial(cloche, generateSuite('jest', other), 2500), '`bun test --parallel`', createSuiteTrial(parallelBun, generateSuite('bun', other), 2500));
  printRow('A realm per test', perTest, 'Jest, a context per file', jestTime);
  const testFile = 'test/s0.test.js';
  compareTrials('One file, whole process', createSuiteTrial([...cloche, testFile], forJest, 10), 'Bun', createSuiteTrial([...bun, testFile], forBun, 10));
}

async function timeScaling() {
  printHeading('Ten times the size');
  const [usual, manyFiles] = [generateSuite('jest'), generateSuite('jest', { files: 1000 })];
  const tenRuns = () => 10 * createSuiteTrial(cloche, usual, 1000)();
  compareTrials('Files', createSuiteTrial(cloche, manyFiles, 10_000), 'ten runs', tenRuns);
  compareTrials('Modules', createSuiteTrial(cloche, generateSuite('jest', { modules: 3000 }), 1000), 'ten runs', tenRuns);
  compareTrials('Tests', createSuiteTrial(cloche, generateSuite('jest', { tests: 100 }), 10_000), 'ten runs', tenRuns);
  printRow('Files: peak memory', await measurePeakMemory(cloche, manyFiles), 'one run', await measurePeakMemory(cloche, usual), 'MiB');
}

function timeRealms() {
  printHeading('The Go API');
  const [createClocheTrial, createSobekTrial] = ['bench', 'bench/sobek'].map((dir, index) => {
    const program = join(work, `bench${index}.test`);
    runCommand(['go', 'test', '-c', '-o', program, '.'], join(project, dir));
    // GOGC is set as docs/guides/embedding.md advises.
    return (/** @type {string} */ name, entry = '') => () => {
      const { output } = runCommand([program, `-test.bench=^Benchmark${name}$`], work, { CLOCHE_BENCH_ENTRY: entry, GOGC: '400' });
      return Number(/([\d.]+) ns\/op/.exec(output)?.[1]) / 1e6;
    };
  });
  const nodeVM = [process.execPath, '--no-warnings', '--experimental-vm-modules', '--expose-gc', join(import.meta.dirname, 'node-vm.mjs')];
  /** @type {(metric: string, entry: string) => () => number} */
  const createNodeTrial = (metric, entry) => () => JSON.parse(runCommand([...nodeVM, entry, '50'], work).output)[metric].ms;
  const graphs = { '128 modules': join(generateSuite('jest'), 'src/layer4/m0.js'), 'lodash-es': join(packages, 'lodash-es/lodash.js') };
  compareTrials('A new realm', createClocheTrial('NewRealm'), '`vm.createContext`', createNodeTrial('emptyRealm', graphs['128 modules']));
  for (const [name, entry] of Object.entries(graphs)) {
    const [time, nodeTime, sobekTime] = measureAlternately(createClocheTrial('Graph', entry), createNodeTrial('graphInNewRealm', entry), createSobekTrial('Graph', entry));
    printRow(`${name} in a new realm`, time, '`vm.SourceTextModule`', nodeTime);
    printRow('The same', time, 'sobek, linked beforehand', sobekTime);
  }
}

async function timeWatchMode() {
  printHeading('Watch mode');
  const dir = generateSuite('vitest');
  const edit = { file: join(dir, 'test/s0.test.js'), tests: 10, allTests: 1000 };
  printRow('From a save to the result of one file', await timeWatch([...cloche, '--watch'], dir, edit), 'Vitest', await timeWatch(getVitestCommand('watch'), dir, edit));
}

function timeFeatures() {
  printHeading('Features');
  for (const { name, peer, project: files, flags = [], clocheFlags = [] } of features) {
    const dir = writeProject(files);
    const peerCommand = peer === 'Jest' ? jest : getVitestCommand('run');
    compareTrials(name, createSuiteTrial([...cloche, ...flags, ...clocheFlags], dir, TESTS), peer, createSuiteTrial([...peerCommand, ...flags], dir, TESTS));
  }
}

async function timePrograms() {
  printHeading('Programs');
  for (const { name, args, project: files } of programs) {
    const dir = writeProject(files);
    compareTrials(name, createTrial([binary, 'run', ...args], dir), 'Node', createTrial([process.execPath, ...args], dir));
  }
  for (const [name, source] of Object.entries(servers)) {
    const dir = writeProject({ 'server.mjs': source });
    printRow(`5,000 requests to ${name} under \`cloche dev\``, await timeServer([binary, 'dev', 'server.mjs'], dir), 'Node', await timeServer([process.execPath, 'server.mjs'], dir));
  }
  const measureReload = (/** @type {string} */ command) => JSON.parse(runCommand([join(import.meta.dirname, 'reload.py'), command], work).output);
  const [clocheResult, bunResult] = [measureReload(`'${binary}' dev`), measureReload(`'${bun[0]}' --hot`)];
  printRow('From a save until it is served', clocheResult.medianMs, '`bun --hot`', bunResult.medianMs);
  console.log(`\ncloche dev: ${JSON.stringify(clocheResult)}\nbun --hot: ${JSON.stringify(bunResult)}`);
}

// The real suites are kept beside the repository, not in it.
function timeRealSuites() {
  const scripts = join(project, '../shared/suites');
  const prepared = join(work, 'real');
  console.log('\nReal suites\n');
  if (!existsSync(prepared)) runCommand([process.execPath, join(scripts, 'prepare.mjs'), join(scripts, 'manifest.json'), prepared, 'packages'], work);
  process.exitCode = spawnSync(join(scripts, 'check.py'), [prepared, '--cloche', binary, '--benchmark', 'packages'], { stdio: 'inherit' }).status ?? 1;
}

mkdirSync(work, { recursive: true });
if (!existsSync(join(work, 'package.json'))) writeFileSync(join(work, 'package.json'), '{}');
runCommand(['npm', 'install', '--no-audit', '--no-fund', ...PEERS], work);
// The binary is static, as those of the npm packages are.
runCommand(['go', 'build', '-o', binary, './cmd/cloche'], project, { CGO_ENABLED: '0' });
for (const [name, group] of Object.entries(groups)) {
  if (selectedGroups.length === 0 || selectedGroups.includes(name)) await group();
}
