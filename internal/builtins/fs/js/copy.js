const { createError, validateFunction, validateObject } = require('internal/errors');
const path = require('path');
const { forwardToCallback } = require('./dir.js');

/**
 * @typedef {{ dereference?: boolean, errorOnExist?: boolean, filter?: (from: string, to: string) => unknown, force?: boolean,
 *   mode?: number, preserveTimestamps?: boolean, recursive?: boolean, verbatimSymlinks?: boolean }} Options
 * @typedef {(operation: string, ...args: unknown[]) => unknown} Run calls the synchronous or the promise form of an operation
 */

/**
 * Copies a file or directory tree. It yields each result of the filter and of `runOperation`, which the promise form awaits.
 * @param {Run} runOperation @param {string} from @param {string} to @param {Options} options @returns {Generator<unknown, void, any>}
 */
function* copyTree(runOperation, from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? 'stat' : 'lstat';
  const source = yield runOperation(stat, from);
  const target = yield runOperation(stat, to, { throwIfNoEntry: false });
  /** @param {string} code @param {string} message */
  const createCopyError = (code, message) => Object.assign(createError('Error', `ERR_FS_${code}`, message), { syscall: 'cp', path: to });
  if (target && source.ino !== 0 && source.ino === target.ino && source.dev === target.dev) throw createCopyError('CP_EINVAL', `src and dest cannot be the same ${to}`);
  if (target && source.isDirectory() && !target.isDirectory()) throw createCopyError('CP_DIR_TO_NON_DIR', `Cannot overwrite non-directory ${to} with directory ${from}`);
  if (target?.isDirectory() && !source.isDirectory()) throw createCopyError('CP_NON_DIR_TO_DIR', `Cannot overwrite directory ${to} with non-directory ${from}`);
  if (source.isDirectory() && !options.recursive) throw createCopyError('EISDIR', `Recursive option not enabled, cannot copy a directory: ${from}`);
  if (source.isDirectory() && resolveRealPath(to).startsWith(path.join(native.realpathSync(from), path.sep))) {
    throw createCopyError('CP_EINVAL', `Cannot copy ${from} to a subdirectory of self ${to}`);
  }
  if (source.isFIFO() || source.isSocket()) throw createCopyError(source.isFIFO() ? 'CP_FIFO_PIPE' : 'CP_SOCKET', `Cannot copy a pipe or socket: ${from}`);
  yield runOperation('mkdir', source.isDirectory() ? to : path.dirname(to), { recursive: true });

  if (source.isDirectory()) {
    for (const name of yield runOperation('readdir', from)) yield* copyTree(runOperation, path.join(from, name), path.join(to, name), options);
    if (!target) yield runOperation('chmod', to, source.mode);
  } else if (target && options.force === false) {
    if (options.errorOnExist) throw createCopyError('CP_EEXIST', `${to} already exists`);
  } else if (source.isSymbolicLink()) {
    const link = yield runOperation('readlink', from);
    if (target?.isSymbolicLink()) yield runOperation('unlink', to);
    yield runOperation('symlink', options.verbatimSymlinks ? link : path.resolve(path.dirname(from), link), to);
  } else {
    if (target) yield runOperation('unlink', to);
    yield runOperation('copyFile', from, to, options.mode);
    if (options.preserveTimestamps) yield runOperation('utimes', to, source.atime, source.mtime);
  }
}

/** Like realpath, for a path whose last segments may not exist. @param {string} name @returns {string} */
function resolveRealPath(name) {
  if (native.statSync(name, { throwIfNoEntry: false })) return native.realpathSync(name);
  return path.join(resolveRealPath(path.dirname(name)), path.basename(name));
}

/** @param {Run} runOperation @param {unknown} from @param {unknown} to @param {Options} options */
const startCopy = (runOperation, from, to, options = {}) => copyTree(runOperation, native.toPathString(from), native.toPathString(to), validateObject(options, 'options'));

/** @param {unknown} from @param {unknown} to @param {Options} [options] */
function cpSync(from, to, options) {
  const steps = startCopy((operation, ...args) => native[`${operation}Sync`](...args), from, to, options);
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (step.value instanceof Promise) {
      throw createError('TypeError', 'ERR_INVALID_RETURN_VALUE', 'Expected boolean to be returned from the "filter" function but got an instance of Promise.');
    }
  }
}

const promises = {
  /** @param {unknown} from @param {unknown} to @param {Options} [options] */
  async cp(from, to, options) {
    const steps = startCopy((operation, ...args) => native[operation](...args), from, to, options);
    for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
  },
};

/** @param {unknown} from @param {unknown} to @param {any} options @param {Function} [callback] */
function cp(from, to, options, callback = options) {
  validateFunction(callback, 'cb');
  forwardToCallback(promises.cp(from, to, options === callback ? undefined : options), callback);
}

module.exports = { cp, cpSync, promises };
