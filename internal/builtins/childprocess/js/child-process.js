const { Buffer } = require('buffer');
const { createError, unsupported, validateString } = require('internal/errors');
const defineLazy = require('internal/lazy');
const process = require('process');
const { normalizeArgs, toDescriptors, toInvocation, toPath } = require('./options.js');

const MAX_BUFFER = 1024 * 1024;

/** @param {any} bytes @param {string} [encoding] */
const decodeOutput = (bytes, encoding) => (bytes && encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes);

/** @param {string} file @param {...unknown} rest */
function spawn(file, ...rest) {
  const [args, options] = normalizeArgs(rest);
  const child = /** @type {any} */ (new (require('./spawn.js').ChildProcess)());
  child.spawn(toInvocation(file, args, options));
  return child;
}

/** @param {string} modulePath @param {...unknown} rest */
function fork(modulePath, ...rest) {
  const [args, options] = normalizeArgs(rest);
  const { execPath = process.execPath, execArgv = process.execArgv, stdio = options.silent ? 'pipe' : 'inherit' } = options;
  if (Array.isArray(stdio) && !stdio.includes('ipc')) {
    throw createError('Error', 'ERR_CHILD_PROCESS_IPC_REQUIRED', "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio");
  }
  const descriptors = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio, 'ipc'];
  return spawn(execPath, [...execArgv, validateString(toPath(modulePath), 'modulePath'), ...args], { ...options, stdio: descriptors, shell: false });
}

/** @param {string} file @param {...unknown} rest */
function execFile(file, ...rest) {
  const [args, options, callback] = normalizeArgs(rest);
  const { encoding = 'utf8', maxBuffer = MAX_BUFFER } = options;
  const child = spawn(file, args, { ...options, stdio: undefined });
  const cmd = [file, ...args].join(' ');
  /** @type {any} */
  let failure;
  let finished = false;

  /** @param {number | null} code @param {string | null} signal */
  function onClose(code, signal) {
    if (finished) return;
    finished = true;
    const [stdout, stderr] = outputs.map((chunks) => decodeOutput(Buffer.concat(chunks), encoding));
    if (code !== 0) failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code, killed: child.killed, signal });
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  }
  const stopReading = () => [child.stdout, child.stderr].forEach((stream) => stream.destroy());

  const outputs = ['stdout', 'stderr'].map((name) => {
    /** @type {Uint8Array[]} */
    const chunks = [];
    let remainingBytes = maxBuffer;
    if (Buffer.isEncoding(encoding)) child[name].setEncoding(encoding);
    child[name].on('data', (/** @type {unknown} */ data) => {
      const bytes = Buffer.from(data, encoding);
      chunks.push(bytes.subarray(0, Math.max(remainingBytes, 0)));
      remainingBytes -= bytes.length;
      if (remainingBytes >= 0) return;
      failure ??= createError('RangeError', 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`);
      child.kill(options.killSignal);
      stopReading();
    });
    return chunks;
  });
  // The descendants of a killed shell may keep its output pipes open.
  child.on('exit', () => child.killed && stopReading());
  return child.on('close', onClose).on('error', (/** @type {Error} */ error) => {
    failure = error;
    stopReading();
    onClose(null, null);
  });
}

/** @param {string} command @param {...unknown} rest */
function exec(command, ...rest) {
  const [, options, callback] = normalizeArgs([[], ...rest]);
  return execFile(validateString(command, 'command'), [], { ...options, shell: options.shell || true }, callback);
}

for (const run of [exec, execFile]) {
  Object.defineProperty(run, Symbol.for('nodejs.util.promisify.custom'), {
    value(/** @type {[string, ...unknown[]]} */ ...args) {
      const { promise, resolve, reject } = Promise.withResolvers();
      const child = run(...args, (/** @type {any[]} */ ...[error, stdout, stderr]) => (error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr })));
      return Object.assign(promise, { child });
    },
  });
}

/** @param {string} file @param {...unknown} rest */
function spawnSync(file, ...rest) {
  const [args, options] = normalizeArgs(rest);
  const { input, encoding, maxBuffer = MAX_BUFFER, killSignal = 'SIGTERM' } = options;
  const stdio = toDescriptors(options.stdio);
  if (stdio.some((item) => item === 'ipc' || typeof item === 'object')) throw unsupported('A stream, file or channel as the stdio of a synchronous child process');
  if (input) stdio[0] = 'pipe';
  const result = native.spawnSync({
    ...toInvocation(file, args, options), stdio, maxBuffer, killSignal: native.getSignalNumber(killSignal),
    input: typeof input === 'string' ? Buffer.from(input, Buffer.isEncoding(encoding) ? encoding : 'utf8') : input,
  }, () => {});
  result.output &&= result.output.map((/** @type {unknown} */ bytes, /** @type {number} */ index) => {
    if (!bytes || stdio[index] === 'pipe') return decodeOutput(bytes, encoding);
    process[stdio[index] === 1 ? 'stdout' : 'stderr'].write(bytes);
    return null;
  });
  return Object.assign(result, { stdout: result.output?.[1], stderr: result.output?.[2] });
}

/** @param {string} file @param {...unknown} rest */
function execFileSync(file, ...rest) {
  const [args, options] = normalizeArgs(rest);
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const { error = new Error(`Command failed: ${[file, ...args].join(' ')}${result.stderr?.length ? `\n${result.stderr}` : ''}`), ...details } = result;
  throw Object.assign(error, details);
}

/** @param {string} command @param {any} [options] */
function execSync(command, options) {
  return execFileSync(validateString(command, 'command'), [], { ...options, shell: options?.shell || true });
}

module.exports = { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
defineLazy(module.exports, ['ChildProcess'], () => require('./spawn.js').ChildProcess);
