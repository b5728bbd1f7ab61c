const { createError, validateFunction } = require('internal/errors');
const { nextTick, waitForThreadPool } = require('internal/schedule');

/**
 * Passes the result of `promise` to `callback`, or returns `promise` if there is no callback.
 * @param {Promise<unknown>} promise @param {Function} [callback]
 */
function forwardToCallback(promise, callback) {
  if (callback === undefined) return promise;
  validateFunction(callback, 'callback');
  promise.then((value) => nextTick(callback, null, value), (error) => nextTick(callback, error));
  return undefined;
}

/** A snapshot of a directory's entries at the time it was opened. */
class Dir {
  #path;
  /** Undefined once closed. @type {Iterator<unknown> | undefined} */
  #entries;

  /** @param {string} path @param {unknown[]} entries */
  constructor(path, entries) {
    this.#path = path;
    this.#entries = entries.values();
  }

  get path() { return this.#path; }

  #getOpenEntries() {
    if (!this.#entries) throw createError('Error', 'ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries;
  }

  readSync() { return this.#getOpenEntries().next().value ?? null; }

  closeSync() {
    this.#getOpenEntries();
    this.#entries = undefined;
  }

  /** @param {Function} [callback] */
  read(callback) { return forwardToCallback(Promise.try(() => this.readSync()).finally(waitForThreadPool), callback); }

  /** @param {Function} [callback] */
  close(callback) { return forwardToCallback(Promise.try(() => this.closeSync()).finally(waitForThreadPool), callback); }

  async *entries() {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }

  [Symbol.asyncIterator]() { return this.entries(); }
  [Symbol.dispose]() { this.#entries = undefined; }
  async [Symbol.asyncDispose]() { this.#entries = undefined; }
}

/** @param {unknown} path @param {object} [options] */
const opendirSync = (path, options) => new Dir(native.toPathString(path), native.readdirSync(path, { ...options, withFileTypes: true }));

const promises = {
  /** @param {unknown} path @param {object} [options] */
  opendir: async (path, options) => new Dir(native.toPathString(path), await native.readdir(path, { ...options, withFileTypes: true })),
};

/** @param {unknown} path @param {any} options @param {Function} [callback] */
function opendir(path, options, callback = options) {
  forwardToCallback(promises.opendir(path, options), callback ?? null);
}

module.exports = { Dir, opendir, opendirSync, forwardToCallback, promises };
