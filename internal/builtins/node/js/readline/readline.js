const { createAbortError } = require('internal/errors');
const cursor = require('./cursor.js');
const Interface = require('./interface.js');
const { emitKeypressEvents } = require('./keys.js');

/** @this {any} @param {string} query @param {{ signal?: any }} [options] @returns {Promise<string>} */
function ask(query, { signal } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw createAbortError(signal.reason);
    const cancel = () => reject(createAbortError(signal.reason));
    Interface.prototype.question.call(this, query, { signal }, (/** @type {string} */ answer) => {
      signal?.removeEventListener('abort', cancel);
      resolve(answer);
    });
    signal?.addEventListener('abort', cancel, { once: true });
  });
}
Interface.prototype.question[Symbol.for('nodejs.util.promisify.custom')] = ask;

class PromiseInterface extends Interface {}
/** @type {any} */ (PromiseInterface.prototype).question = ask;

/** Buffers cursor movements until commit. */
class Readline {
  #stream;
  #autoCommit;
  #pending = '';
  #sink = { write: (/** @type {string} */ text) => this.#autoCommit ? this.#stream.write(text) : this.#pending += text };

  /** @param {any} stream @param {{ autoCommit?: boolean }} [options] */
  constructor(stream, options) {
    this.#stream = stream;
    this.#autoCommit = options?.autoCommit;
  }

  /** @param {number} x @param {number} [y] */
  cursorTo(x, y) { cursor.cursorTo(this.#sink, x, y); return this; }
  /** @param {number} dx @param {number} dy */
  moveCursor(dx, dy) { cursor.moveCursor(this.#sink, dx, dy); return this; }
  /** @param {number} direction */
  clearLine(direction) { cursor.clearLine(this.#sink, direction); return this; }
  clearScreenDown() { cursor.clearScreenDown(this.#sink); return this; }
  rollback() { this.#pending = ''; return this; }

  commit() {
    return new Promise((resolve) => {
      this.#stream.write(this.#pending, resolve);
      this.rollback();
    });
  }
}

/** @param {any} Class */
const createFactory = (Class) => (/** @type {unknown[]} */ ...args) => new Class(...args);

module.exports = {
  ...cursor,
  Interface,
  createInterface: createFactory(Interface),
  emitKeypressEvents,
  promises: { Interface: PromiseInterface, Readline, createInterface: createFactory(PromiseInterface) },
};
