// The base class of all streams. The stream classes are constructor functions, so that ES5 subclasses can call them.

const EventEmitter = require('events');

/** @type {any} */
const Stream = /** @this {any} @returns {any} */ function Stream(/** @type {object} */ options) {
  EventEmitter.call(this, options);
};
Object.setPrototypeOf(Stream.prototype, EventEmitter.prototype);
Object.setPrototypeOf(Stream, EventEmitter);

/** @param {any} destination @param {{ end?: boolean }} [options] */
Stream.prototype.pipe = function pipe(destination, options) {
  const source = this;
  let ended = destination._isStdio || options?.end === false;
  /** @param {string} method */
  const createEndListener = (method) => () => {
    if (!ended) {
      ended = true;
      destination[method]?.();
    }
    removeListeners();
  };
  /** @param {unknown} error */
  function onError(error) {
    removeListeners();
    if (this.listenerCount('error') === 0) this.emit('error', error);
  }
  const listeners = [
    [source, 'data', (/** @type {unknown} */ chunk) => { if (destination.writable && destination.write(chunk) === false) source.pause?.(); }],
    [destination, 'drain', () => { if (source.readable) source.resume?.(); }],
    [source, 'end', createEndListener('end')],
    [source, 'close', createEndListener('destroy')],
    [destination, 'close', removeListeners],
    [source, 'error', onError],
    [destination, 'error', onError],
  ];
  function removeListeners() {
    for (const [emitter, event, listener] of listeners) emitter.removeListener(event, listener);
  }
  for (const [emitter, event, listener] of listeners) emitter.on(event, listener);
  destination.emit('pipe', source);
  return destination;
};

module.exports = Stream;
