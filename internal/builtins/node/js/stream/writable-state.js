const { Buffer } = require('buffer');
const { createError } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { StreamState, createInvalidChunkError, createMultipleCallbackError, createStreamError, errorOrDestroy, setStateField, toBuffer, validateEncoding } = require('./lifecycle.js');

/** @typedef {(error?: unknown) => void} Callback */
/** @typedef {{ chunk: any, encoding: string | undefined, callback: Callback }} Request */

function noop() {}

/** @param {string} method */
const createDestroyedError = (method) => createStreamError('ERR_STREAM_DESTROYED', `Cannot call ${method} after a stream was destroyed`);

/** The queue of a Writable, and the steps from end() to 'finish'. */
module.exports = class WritableState extends StreamState {
  #stream;
  #size = 0;
  /** The callback of the write in progress. @type {Callback} */
  #callback = noop;
  /** The callbacks given to end(). @type {Callback[]} */
  #endCallbacks = [];
  /**
   * Synchronously completed writes with the same callback, which are reported in one tick.
   * @type {{ callback: Callback, count: number } | null}
   */
  #batch = null;

  /** @param {any} options @param {any} stream @param {boolean} [isDuplex] */
  constructor(options, stream, isDuplex) {
    super(options, isDuplex ? 'writable' : undefined);
    this.#stream = stream;
    this.decodeStrings = options?.decodeStrings !== false;
    /** The requests from bufferedIndex on are waiting. @type {Request[]} */
    this.buffered = [];
    this.bufferedIndex = this.corked = this.pendingcb = 0;
    /** False for the unused side of a duplex. @type {boolean | undefined} */
    this.writable = undefined;
    this.writing = this.bufferProcessing = this.needDrain = false;
    this.ending = this.ended = this.finalCalled = this.prefinished = this.finished = false;
    /** @type {Callback} */
    this.onwrite = (error) => this.#onWritten(error);
  }

  getBuffer() { return this.buffered.slice(this.bufferedIndex); }
  get bufferedRequestCount() { return this.buffered.length - this.bufferedIndex; }

  start() {
    this.flush();
    this.#finishIfDone(false);
  }

  reopen() {
    super.reopen();
    this.finalCalled = this.prefinished = false;
    this.ending = this.ended = this.finished = this.writable === false;
  }

  /**
   * Returns whether more data can be written, or the error if the stream no longer accepts writes.
   * @param {any} chunk @param {string | undefined} encoding @param {any} [callback]
   */
  write(chunk, encoding, callback) {
    if (typeof callback !== 'function') callback = noop;
    if (chunk === null) throw createError('TypeError', 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
    if (this.objectMode) {
      // Any value is a valid chunk.
    } else if (typeof chunk === 'string') {
      encoding = validateEncoding(encoding || this.defaultEncoding);
      if (this.decodeStrings) {
        chunk = Buffer.from(chunk, encoding);
        encoding = 'buffer';
      }
    } else if (ArrayBuffer.isView(chunk)) {
      chunk = toBuffer(chunk);
      encoding = 'buffer';
    } else {
      throw createInvalidChunkError(chunk);
    }
    if (this.ending || this.destroyed) {
      const error = this.ending ? createStreamError('ERR_STREAM_WRITE_AFTER_END', 'write after end') : createDestroyedError('write');
      nextTick(callback, error);
      errorOrDestroy(this.#stream, error, true);
      return error;
    }
    this.pendingcb++;
    this.length += this.getChunkSize(chunk);
    if (this.writing || this.corked || this.errored || !this.constructed) this.buffered.push({ chunk, encoding, callback });
    else this.#callWrite(chunk, encoding, callback);
    const belowHighWaterMark = this.length < this.highWaterMark || this.length === 0;
    if (!belowHighWaterMark) this.needDrain = true;
    return belowHighWaterMark && !this.destroyed && !this.errored;
  }

  /** @param {any} chunk @param {string | undefined} encoding @param {Callback} callback */
  #callWrite(chunk, encoding, callback, vectored = false) {
    this.#size = vectored ? this.length : this.getChunkSize(chunk);
    this.#callback = callback;
    this.writing = this.sync = true;
    if (this.destroyed) this.onwrite(createDestroyedError('write'));
    else if (vectored) this.#stream._writev(chunk, this.onwrite);
    else this.#stream._write(chunk, encoding, this.onwrite);
    this.sync = false;
  }

  /** @param {unknown} error */
  #onWritten(error) {
    if (!this.writing) return errorOrDestroy(this.#stream, createMultipleCallbackError());
    const { sync } = this;
    const callback = this.#callback;
    this.writing = false;
    this.length -= this.#size;
    if (error) {
      setStateField(this.#stream, 'errored', error);
      const reportError = () => {
        this.pendingcb--;
        callback(error);
        this.#failPending();
        errorOrDestroy(this.#stream, error);
      };
      return sync ? nextTick(reportError) : reportError();
    }
    this.flush();
    if (!sync) return this.#afterWrite(callback, 1);
    if (this.#batch?.callback === callback) return this.#batch.count++;
    const batch = { callback, count: 1 };
    this.#batch = batch;
    return nextTick(() => {
      if (this.#batch === batch) this.#batch = null;
      this.#afterWrite(callback, batch.count);
    });
  }

  /** @param {Callback} callback @param {number} count */
  #afterWrite(callback, count) {
    if (this.needDrain && this.length === 0 && !this.ending && !this.destroyed) {
      this.needDrain = false;
      this.#stream.emit('drain');
    }
    if (callback === noop) this.pendingcb -= count;
    for (; count > 0 && callback !== noop; count--) {
      this.pendingcb--;
      callback(null);
    }
    if (this.destroyed) this.#failPending();
    this.#finishIfDone(true);
  }

  /** Writes the buffered requests, until one does not complete synchronously. */
  flush() {
    if (this.buffered.length === 0 || this.writing || this.corked || this.bufferProcessing || this.destroyed || !this.constructed) return;
    this.bufferProcessing = true;
    while (!this.writing && !this.corked && this.bufferedIndex < this.buffered.length) {
      if (this.#stream._writev && this.bufferedRequestCount > 1) {
        const requests = this.#takeBuffered();
        this.pendingcb -= requests.length - 1;
        const allBuffers = requests.every((request) => request.encoding === 'buffer');
        this.#callWrite(Object.assign(requests, { allBuffers }), '', (error) => { for (const { callback } of requests) callback(error); }, true);
      } else {
        const { chunk, encoding, callback } = this.buffered[this.bufferedIndex++];
        this.#callWrite(chunk, encoding, callback);
      }
    }
    if (2 * this.bufferedIndex >= this.buffered.length) this.buffered = this.#takeBuffered();
    this.bufferProcessing = false;
  }

  #takeBuffered() {
    const requests = this.getBuffer();
    this.buffered = [];
    this.bufferedIndex = 0;
    return requests;
  }

  scheduleFailPending() {
    if (this.buffered.length > 0 || this.#endCallbacks.length > 0) nextTick(() => this.#failPending());
  }

  /** Calls the callbacks of all buffered writes and of end with an error. */
  #failPending() {
    if (this.writing) return;
    for (const { chunk, callback } of this.#takeBuffered()) {
      this.length -= this.getChunkSize(chunk);
      callback(this.errored ?? createDestroyedError('write'));
    }
    if (this.#endCallbacks.length > 0) this.#callEndCallbacks(this.errored ?? createDestroyedError('end'));
  }

  /** @param {unknown} error */
  #callEndCallbacks(error) {
    for (const callback of this.#endCallbacks.splice(0)) callback(error);
  }

  /** @param {unknown} writeError the error of the last chunk, if it had one @param {any} callback */
  end(writeError, callback) {
    const ends = !writeError && !this.ending && !this.errored;
    if (ends) {
      this.ending = true;
      this.#finishIfDone(true);
      this.ended = true;
    }
    if (typeof callback !== 'function') return;
    if (!ends && this.finished) writeError ??= createStreamError('ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished');
    if (!ends && this.destroyed) writeError ??= createDestroyedError('end');
    if (writeError || this.errored) nextTick(callback, writeError ?? this.errored);
    else this.#endCallbacks.push(callback);
  }

  #isDone() {
    return this.ending && this.constructed && this.length === 0 && this.buffered.length === 0 &&
      !(this.finished || this.writing || this.destroyed || this.errored || this.errorEmitted || this.closeEmitted);
  }

  /** @param {boolean} deferred */
  #finishIfDone(deferred) {
    if (!this.ending || !this.#isDone()) return;
    if (!this.finalCalled) this.#callFinal();
    if (this.pendingcb > 0) return;
    this.pendingcb++;
    const finish = () => this.#isDone() ? this.#finish() : this.pendingcb--;
    if (deferred) nextTick(finish);
    else finish();
  }

  #callFinal() {
    const stream = this.#stream;
    this.finalCalled = true;
    if (typeof stream._final !== 'function') {
      this.prefinished = true;
      stream.emit('prefinish');
      return;
    }
    /** @type {Callback} */
    const done = (error) => {
      if (this.prefinished) return errorOrDestroy(stream, error ?? createMultipleCallbackError());
      if (error || !this.#isDone()) this.pendingcb--;
      if (error) {
        this.#callEndCallbacks(error);
        errorOrDestroy(stream, error, this.sync);
      } else if (this.#isDone()) {
        this.prefinished = true;
        stream.emit('prefinish');
        nextTick(() => this.#finish());
      }
    };
    this.pendingcb++;
    this.sync = true;
    try {
      stream._final(done);
    } catch (error) {
      done(error);
    }
    this.sync = false;
  }

  #finish() {
    const stream = this.#stream;
    this.pendingcb--;
    this.finished = true;
    this.#callEndCallbacks(null);
    stream.emit('finish');
    const readableState = stream._readableState;
    if (this.autoDestroy && (!readableState || (readableState.autoDestroy && (readableState.endEmitted || readableState.readable === false)))) stream.destroy();
  }
};
