const { createError } = require('internal/errors');
const { Readable, Writable } = require('stream');

/** @param {number} fd */
function validateTerminal(fd) {
  if (!native.isatty(fd)) throw createError('Error', 'ERR_TTY_INIT_FAILED', `TTY initialization failed: descriptor ${fd} is not a terminal`);
  return fd;
}

/** process.stdin defines _read on its instance. */
class ReadStream extends Readable {
  /** @type {(() => void) | undefined} */
  #restore;
  isTTY = true;
  isRaw = false;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = validateTerminal(fd);
  }

  /** @param {boolean} raw */
  setRawMode(raw) {
    this.#restore?.();
    this.#restore = raw ? native.makeRaw(this.fd) : undefined;
    this.isRaw = !!raw;
    return this;
  }
}

class WriteStream extends Writable {
  isTTY = true;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = validateTerminal(fd);
    [this.columns, this.rows] = native.getWindowSize(fd);
  }

  /** @param {Uint8Array} chunk @param {string} _encoding @param {Function} callback */
  _write(chunk, _encoding, callback) {
    require('fs').writeSync(this.fd, chunk);
    callback();
  }

  getWindowSize() { return [this.columns, this.rows]; }

  /** @param {object} [env] */
  getColorDepth(env) { return native.getColorDepth(env ?? require('process').env); }

  /** @param {any} [count] @param {object} [env] */
  hasColors(count = 16, env = undefined) {
    if (typeof count === 'object') [count, env] = [16, count];
    return count <= 2 ** WriteStream.prototype.getColorDepth(env);
  }
}

for (const name of ['cursorTo', 'moveCursor', 'clearLine', 'clearScreenDown']) {
  /** @type {any} */ (WriteStream.prototype)[name] = function (/** @type {unknown[]} */ ...args) { return require('readline')[name](this, ...args); };
}

module.exports = { ReadStream, WriteStream };
