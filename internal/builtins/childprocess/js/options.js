const { invalidArgValue, unsupported, validateObject, validateString } = require('internal/errors');
const process = require('process');

/** @param {unknown} value @param {string} name */
function validateNoNullBytes(value, name) {
  const text = validateString(value, name);
  if (text.includes('\0')) throw invalidArgValue(name, text, 'must be a string without null bytes');
  return text;
}

/** @param {any} path */
const toPath = (path) => (path?.href ? require('url').fileURLToPath(path) : path);

/**
 * Parses ([args][, options][, callback]).
 * @param {any[]} rest @returns {[unknown[], any, Function | undefined]}
 */
function normalizeArgs(rest) {
  const callback = rest.find((arg) => typeof arg === 'function');
  const [args, options] = Array.isArray(rest[0]) || rest[0] == null ? rest : [[], rest[0]];
  return [args ?? [], options == null || options === callback ? {} : validateObject(options, 'options'), callback];
}

/**
 * Validates the arguments, applies the shell option, and returns the options of startChild in child.go.
 * @param {string} command @param {unknown[]} rawArgs @param {any} options
 */
function toInvocation(command, rawArgs, options) {
  if (validateNoNullBytes(command, 'file') === '') throw invalidArgValue('file', command, 'cannot be empty');
  for (const name of ['uid', 'gid']) if (options[name] != null) throw unsupported(`child_process's ${name} option`);
  let file = command;
  let args = rawArgs.map((arg, index) => validateNoNullBytes(`${arg}`, `args[${index}]`));
  if (options.shell) {
    const isWindows = process.platform === 'win32';
    file = typeof options.shell === 'string' ? options.shell : isWindows ? (process.env.comspec ?? 'cmd.exe') : '/bin/sh';
    args = [...(/(^|\\)cmd(\.exe)?$/i.test(file) ? ['/d', '/s', '/c'] : ['-c']), [command, ...args].join(' ')];
  }
  const variables = options.env ?? process.env;
  const env = [];
  for (const name in variables) if (variables[name] !== undefined) env.push(validateNoNullBytes(`${name}=${variables[name]}`, `options.env['${name}']`));
  return { ...options, file, args: [options.argv0 ?? file, ...args], env, cwd: validateNoNullBytes(toPath(options.cwd) ?? '', 'options.cwd') };
}

/**
 * Normalizes the stdio option to an array whose elements are 'pipe', 'ignore', 'ipc', a stream, or the descriptor of one of the
 * realm's standard streams.
 * @param {any} stdio @returns {any[]}
 */
function toDescriptors(stdio = 'pipe') {
  const list = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  return Array.from({ length: Math.max(list.length, 3) }, (_, index) => {
    const item = list[index] ?? (index < 3 ? 'pipe' : 'ignore');
    const descriptor = item === 'inherit' ? index : (item.fd ?? item);
    if ([0, 1, 2, 'pipe', 'ignore', 'ipc'].includes(descriptor)) return descriptor;
    if (item === 'overlapped') return 'pipe';
    if (typeof item.pipe === 'function') return item;
    if (typeof item !== 'number') throw invalidArgValue('stdio', item);
    // A realm's file descriptors are not the operating system's, so the child cannot inherit one. Pipe it through a stream.
    return require('fs')[index === 0 ? 'createReadStream' : 'createWriteStream']('', { fd: item, autoClose: false });
  });
}

module.exports = { normalizeArgs, toDescriptors, toInvocation, toPath };
