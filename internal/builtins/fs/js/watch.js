// Watchers poll, because a realm's file system may be virtual, and its grants must also apply to watching.

const { validateFunction } = require('internal/errors');
const EventEmitter = require('events');
const { nextTick } = require('internal/schedule');
const path = require('path');
const { Stats } = require('./entries.js');

const WATCH_INTERVAL = 50;
const { setInterval, clearInterval } = require('timers');

class FSWatcher extends EventEmitter {
  #timer;

  /** @param {() => void} poll @param {number} interval @param {boolean} persistent */
  constructor(poll, interval, persistent) {
    super();
    this.#timer = setInterval(poll, interval);
    if (!persistent) this.unref();
  }

  ref() { this.#timer.ref(); return this; }
  unref() { this.#timer.unref(); return this; }

  close() {
    if (this.#timer._destroyed) return;
    clearInterval(this.#timer);
    nextTick(() => this.emit('close'));
  }
}

/** @param {string} file */
const statIfExists = (file) => native.statSync(file, { throwIfNoEntry: false });

/** Returns a string that changes whenever the file does. @param {any} stats */
const getVersion = (stats) => `${stats?.mtimeMs} ${stats?.ctimeMs} ${stats?.size} ${stats?.ino}`;

/**
 * Returns the version of each file at or below `root`, by relative path.
 * @param {string} root @param {boolean} recursive @returns {Map<string, string>}
 */
function scanVersions(root, recursive) {
  const stats = statIfExists(root);
  if (!stats?.isDirectory()) return new Map(stats ? [[path.basename(root), getVersion(stats)]] : []);
  return new Map(native.readdirSync(root, { recursive }).map((/** @type {string} */ name) => {
    const entry = native.lstatSync(path.join(root, name), { throwIfNoEntry: false });
    return [name, entry?.isDirectory() ? '' : getVersion(entry)];
  }));
}

/** @param {unknown} target @param {any} [options] @param {Function} [listener] */
function watch(target, options, listener) {
  if (typeof options === 'function') [options, listener] = [{}, options];
  const { persistent = true, recursive = false, signal } = options ?? {};
  const root = native.realpathSync(target);
  let current = scanVersions(root, recursive);
  const watcher = new FSWatcher(() => {
    const previous = current;
    try {
      current = scanVersions(root, recursive);
    } catch (error) {
      // If a directory is removed during a scan, the next scan reports the removal.
      if (error.code !== 'ENOENT') watcher.emit('error', error);
    }
    for (const name of new Set([...previous.keys(), ...current.keys()])) {
      if (previous.has(name) !== current.has(name)) watcher.emit('change', 'rename', name);
      else if (previous.get(name) !== current.get(name)) watcher.emit('change', 'change', name);
    }
  }, WATCH_INTERVAL, persistent);
  if (listener) watcher.on('change', listener);
  if (signal) require('events').addAbortListener(signal, () => watcher.close());
  return watcher;
}

/** @type {Map<string, FSWatcher>} */
const fileWatchers = new Map();
const createEmptyStats = () => Object.assign(new Stats(), { dev: 0, mode: 0, nlink: 0, ino: 0, size: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0, birthtimeMs: 0 });

/** @param {unknown} target @param {any} options @param {Function} [listener] */
function watchFile(target, options, listener = options) {
  validateFunction(listener, 'listener');
  const file = path.resolve(native.toPathString(target));
  if (!fileWatchers.has(file)) {
    let current = statIfExists(file) ?? createEmptyStats();
    fileWatchers.set(file, new FSWatcher(() => {
      const previous = current;
      current = statIfExists(file) ?? createEmptyStats();
      if (getVersion(current) !== getVersion(previous)) fileWatchers.get(file)?.emit('change', current, previous);
    }, options.interval ?? 5007, options.persistent ?? true));
  }
  return fileWatchers.get(file)?.on('change', listener);
}

/** @param {unknown} target @param {Function} [listener] */
function unwatchFile(target, listener) {
  const file = path.resolve(native.toPathString(target));
  const watcher = fileWatchers.get(file);
  if (listener) watcher?.off('change', listener);
  if (listener && watcher?.listenerCount('change')) return;
  watcher?.close();
  fileWatchers.delete(file);
}

const promises = {
  /** @param {unknown} target @param {{ signal?: unknown }} [options] */
  async *watch(target, options) {
    const watcher = watch(target, options);
    try {
      for await (const [eventType, filename] of EventEmitter.on(watcher, 'change', { signal: options?.signal })) yield { eventType, filename };
    } finally {
      watcher.close();
    }
  },
};

module.exports = { watch, watchFile, unwatchFile, promises };
