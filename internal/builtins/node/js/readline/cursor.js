const { nextTick } = require('internal/schedule');

/** @param {any} stream @param {string} sequence @param {Function} [callback] */
function writeSequence(stream, sequence, callback) {
  if (stream != null && sequence !== '') return stream.write(sequence, callback);
  if (callback) nextTick(callback, null);
  return true;
}

/** @param {number} distance @param {string} back @param {string} forward */
const formatMove = (distance, back, forward) => distance ? `\u001b[${Math.abs(distance)}${distance < 0 ? back : forward}` : '';

module.exports = {
  /** @param {unknown} stream @param {number} x @param {any} [y] @param {Function} [callback] */
  cursorTo(stream, x, y, callback) {
    if (typeof y === 'function') [y, callback] = [undefined, y];
    return writeSequence(stream, typeof y === 'number' ? `\u001b[${y + 1};${x + 1}H` : formatMove(x + 1, '', 'G'), callback);
  },
  /** @param {unknown} stream @param {number} dx @param {number} dy @param {Function} [callback] */
  moveCursor: (stream, dx, dy, callback) => writeSequence(stream, formatMove(dx, 'D', 'C') + formatMove(dy, 'A', 'B'), callback),
  /** @param {unknown} stream @param {number} direction @param {Function} [callback] */
  clearLine: (stream, direction, callback) => writeSequence(stream, `\u001b[${[1, 2, 0][(Math.sign(direction) || 0) + 1]}K`, callback),
  /** @param {unknown} stream @param {Function} [callback] */
  clearScreenDown: (stream, callback) => writeSequence(stream, '\u001b[0J', callback),
};
