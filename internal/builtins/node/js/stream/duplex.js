const { inherit, initializeStream } = require('./lifecycle.js');
const Readable = require('./readable.js');
const Writable = require('./writable.js');

/** @type {any} */
const Duplex = /** @this {any} @returns {any} */ function Duplex(/** @type {any} */ options) {
  const stream = this;
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  stream._readableState = new Readable.ReadableState(options, stream, true);
  stream._writableState = new Writable.WritableState(options, stream, true);
  stream.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(stream._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(stream._writableState, { writable: false, ending: true, ended: true, finished: true });
  initializeStream(stream, options, ['read', 'write', 'writev', 'final', 'destroy', 'construct']);
};
inherit(Duplex, Readable);
module.exports = Duplex;

for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (!(name in Duplex.prototype)) Object.defineProperty(Duplex.prototype, name, descriptor);
}

Object.defineProperty(Duplex.prototype, 'destroyed', {
  get() { return !!(this._readableState?.destroyed && this._writableState?.destroyed); },
  set(value) { if (this._readableState && this._writableState) this._readableState.destroyed = this._writableState.destroyed = value; },
});

Object.assign(Duplex, {
  /** @param {unknown} body */
  from: (body) => require('./compose.js').toDuplex(body, 'body'),
  /** @param {any} pair @param {object} [options] */
  fromWeb: (pair, options) => new Duplex({ allowHalfOpen: false, ...options, ...require('./web.js').createAdapterOptions(pair) }),
  /** @param {unknown} stream */
  toWeb: (stream) => ({ readable: Readable.toWeb(stream), writable: Writable.toWeb(stream) }),
});
