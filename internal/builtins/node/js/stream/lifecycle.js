// The logic that Readable and Writable share: options, construction, errors and destruction.

const { Buffer } = require('buffer');
const errors = require('internal/errors');
const { nextTick } = require('internal/schedule');
const Stream = require('./legacy.js');

const defaultHighWaterMarks = { bytes: 64 * 1024, objects: 16 };

/** @param {boolean} objectMode */
const getDefaultHighWaterMark = (objectMode) => objectMode ? defaultHighWaterMarks.objects : defaultHighWaterMarks.bytes;

/** @param {boolean} objectMode @param {number} value */
function setDefaultHighWaterMark(objectMode, value) {
  defaultHighWaterMarks[objectMode ? 'objects' : 'bytes'] = errors.validateInteger(value, 'value', 0);
}

/** @param {string} encoding */
function validateEncoding(encoding) {
  if (encoding !== 'utf8' && !Buffer.isEncoding(encoding)) throw errors.createError('TypeError', 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${encoding}`);
  return encoding;
}

/** @param {string} code @param {string} message */
const createStreamError = (code, message) => errors.createError('Error', code, message);
const createMultipleCallbackError = () => createStreamError('ERR_MULTIPLE_CALLBACK', 'Callback called multiple times');
/** @param {string} method */
const createNotImplementedError = (method) => createStreamError('ERR_METHOD_NOT_IMPLEMENTED', `The ${method}() method is not implemented`);
/** @param {unknown} chunk */
const createInvalidChunkError = (chunk) => errors.invalidArgType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);
/** @param {ArrayBufferView} view */
const toBuffer = (view) => view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** The base of ReadableState and WritableState. The fields have Node's names, because packages read and write them. */
class StreamState {
  /** @param {any} options @param {'readable' | 'writable'} [prefix] of the options for one side of a duplex */
  constructor(options, prefix) {
    this.objectMode = !!(options?.objectMode || (prefix && options?.[`${prefix}ObjectMode`]));
    const name = prefix && options?.highWaterMark == null ? `${prefix}HighWaterMark` : 'highWaterMark';
    /** @type {number} */
    this.highWaterMark = options?.[name] ?? getDefaultHighWaterMark(this.objectMode);
    if (!Number.isInteger(this.highWaterMark) || this.highWaterMark < 0) throw errors.invalidArgValue(`options.${name}`, this.highWaterMark);
    this.defaultEncoding = validateEncoding(options?.defaultEncoding ?? 'utf8');
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    this.length = 0;
    /** Whether _read or _write is still on the stack. */
    this.sync = true;
    this.constructed = true;
    this.destroyed = this.closed = this.closeEmitted = this.errorEmitted = false;
    /** @type {unknown} */
    this.errored = null;
  }

  /** @param {any} chunk */
  getChunkSize(chunk) { return this.objectMode ? 1 : chunk.length; }

  reopen() {
    this.destroyed = this.closed = this.closeEmitted = this.errorEmitted = false;
    this.constructed = true;
    this.errored = null;
  }
}

/** @param {any} stream @param {string} field */
const getStateField = (stream, field) => stream._writableState?.[field] || stream._readableState?.[field];

/**
 * Sets `field` to `value` in each state in which it is falsy.
 * @param {any} stream @param {string} field @param {unknown} value
 */
function setStateField(stream, field, value) {
  if (stream._writableState) stream._writableState[field] ||= value;
  if (stream._readableState) stream._readableState[field] ||= value;
}

/**
 * The destroy calls that are deferred until _construct completes.
 * @type {WeakMap<object, (error: unknown) => void>}
 */
const pendingDestroys = new WeakMap();

/**
 * Completes a stream's constructor, after its states have been created.
 * @param {any} stream @param {any} options @param {string[]} hooks the methods that `options` can override
 */
function initializeStream(stream, options, hooks) {
  if (options) {
    for (const hook of hooks) if (typeof options[hook] === 'function') stream[`_${hook}`] = options[hook];
    if (options.signal) addAbortSignal(options.signal, stream);
  }
  Stream.call(stream, options);
  if (typeof stream._construct === 'function') callConstruct(stream);
}

/** @param {any} stream */
function callConstruct(stream) {
  const sides = [stream._readableState, stream._writableState].filter(Boolean);
  for (const side of sides) side.constructed = false;
  /** @param {unknown} error */
  const done = (error) => {
    if (sides[0].constructed) return errorOrDestroy(stream, error ?? createMultipleCallbackError());
    setStateField(stream, 'constructed', true);
    if (getStateField(stream, 'destroyed')) pendingDestroys.get(stream)?.(error);
    else if (error) errorOrDestroy(stream, error, true);
    else for (const side of sides) side.start();
  };
  nextTick(() => {
    try {
      stream._construct((/** @type {unknown} */ error) => nextTick(done, error));
    } catch (error) {
      nextTick(done, error);
    }
  });
}

/** @param {any} stream @param {unknown} error */
function emitError(stream, error) {
  if (getStateField(stream, 'errorEmitted')) return;
  setStateField(stream, 'errorEmitted', true);
  stream.emit('error', error);
}

/**
 * Destroys `stream` with `error` if autoDestroy is set, and otherwise emits 'error'.
 * @param {any} stream @param {unknown} error
 */
function errorOrDestroy(stream, error, deferred = false) {
  if (getStateField(stream, 'destroyed')) return;
  if (getStateField(stream, 'autoDestroy')) {
    stream.destroy(error);
  } else if (error) {
    setStateField(stream, 'errored', error);
    if (deferred) nextTick(emitError, stream, error);
    else emitError(stream, error);
  }
}

/** @param {any} stream @param {unknown} reason @param {Function} [callback] */
function callDestroy(stream, reason, callback) {
  let called = false;
  /** @param {unknown} error */
  const done = (error) => {
    if (called) return;
    called = true;
    if (error) setStateField(stream, 'errored', error);
    setStateField(stream, 'closed', true);
    if (typeof callback === 'function') callback(error);
    nextTick(() => {
      if (error) emitError(stream, error);
      setStateField(stream, 'closeEmitted', true);
      if (getStateField(stream, 'emitClose')) stream.emit('close');
    });
  };
  try {
    stream._destroy(reason || null, done);
  } catch (error) {
    done(error);
  }
}

/** The methods of both Readable and Writable. @type {PrototypeMethods} */
const lifecycleMethods = {
  /** @param {unknown} [error] @param {Function} [callback] */
  destroy(error, callback) {
    if (getStateField(this, 'destroyed')) {
      if (typeof callback === 'function') callback();
      return this;
    }
    this._writableState?.scheduleFailPending?.();
    if (error) setStateField(this, 'errored', error);
    setStateField(this, 'destroyed', true);
    if ((this._writableState ?? this._readableState)?.constructed !== false) callDestroy(this, error, callback);
    else pendingDestroys.set(this, (constructError) => callDestroy(this, error ?? constructError, callback));
    return this;
  },

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) { callback(error); },

  _undestroy() {
    this._readableState?.reopen();
    this._writableState?.reopen();
  },

  /** @param {unknown} error */
  [Symbol.for('nodejs.rejection')](error) { this.destroy(error); },

  async [Symbol.asyncDispose]() {
    const reason = this.destroyed || (this._writableState ? this.writableFinished : this.readableEnded) ? null : errors.createAbortError();
    this.destroy(reason);
    await require('./promises.js').finished(this).catch((error) => { if (error !== reason) throw error; });
  },
};

/**
 * Defines accessors on `prototype` for the state at `key`.
 * @template S
 * @param {object} prototype @param {string} key @param {Record<string, (state: S) => unknown>} getters
 * @param {Record<string, string>} settable maps each writable property to its state field
 */
function defineStateAccessors(prototype, key, getters, settable) {
  for (const [name, read] of Object.entries(getters)) {
    const field = settable[name];
    Object.defineProperty(prototype, name, {
      get() { return this[key] ? read(this[key]) : false; },
      set: field ? function (value) { if (this[key]) this[key][field] = value; } : undefined,
    });
  }
}

/** @param {any} signal @param {any} stream */
function addAbortSignal(signal, stream) {
  errors.validateAbortSignal(signal ?? null, 'signal');
  if (typeof stream?.destroy !== 'function') throw errors.invalidArgType('stream', 'an instance of Stream', stream);
  const abort = () => stream.destroy(errors.createAbortError(signal.reason));
  if (signal.aborted) {
    abort();
  } else {
    signal.addEventListener('abort', abort, { once: true });
    require('./finished.js')(stream, () => signal.removeEventListener('abort', abort));
  }
  return stream;
}

/** @param {Function} child @param {Function} parent */
function inherit(child, parent) {
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.setPrototypeOf(child, parent);
}

module.exports = {
  StreamState, addAbortSignal, toBuffer, defineStateAccessors, errorOrDestroy, createStreamError, getDefaultHighWaterMark, inherit, initializeStream,
  createInvalidChunkError, setStateField, lifecycleMethods, createMultipleCallbackError, createNotImplementedError, setDefaultHighWaterMark, validateEncoding,
};
