/** @param {number} fd @param {boolean} isTerminal */
function createOutputStream(fd, isTerminal) {
  const stream = isTerminal ? new (require('tty').WriteStream)(fd) : new (require('stream').Writable)({ decodeStrings: false });
  return Object.assign(stream, {
    fd,
    _isStdio: true,
    /** @param {string | Uint8Array} chunk @param {string} encoding @param {Function} done */
    _write(chunk, encoding, done) { done(native.write(fd, chunk, encoding)); },
    /**
     * A standard stream remains usable after end or destroy.
     * @param {unknown} error @param {Function} done
     */
    _destroy(error, done) {
      done(error);
      stream._undestroy();
    },
  });
}

/** @param {boolean} isTerminal */
function createInputStream(isTerminal) {
  const stream = isTerminal ? new (require('tty').ReadStream)(0) : new (require('stream').Readable)();
  let referenced = true;
  let paused = false;
  /** @type {(referenced: boolean) => void} */
  let setRef = () => {};
  const updateRef = () => {
    setRef(referenced && !paused && !stream.destroyed);
    return stream;
  };
  stream.on('pause', () => { paused = true; updateRef(); });
  stream.on('resume', () => { paused = false; updateRef(); });
  return Object.assign(stream, {
    fd: 0,
    ref() { referenced = true; return updateRef(); },
    unref() { referenced = false; return updateRef(); },
    _read() {
      setRef = native.read((/** @type {unknown} */ error, /** @type {unknown} */ chunk) => error ? stream.destroy(error) : stream.push(chunk));
      updateRef();
    },
    /** @param {unknown} error @param {Function} done */
    _destroy(error, done) {
      updateRef();
      done(error);
    },
  });
}

/** Creates the standard stream for `fd`. @param {number} fd @param {boolean} isTerminal */
module.exports = (fd, isTerminal) => fd === 0 ? createInputStream(isTerminal) : createOutputStream(fd, isTerminal);
