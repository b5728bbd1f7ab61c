const { Buffer } = require('buffer');
const { outOfRange } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { StreamState, createInvalidChunkError, createStreamError, errorOrDestroy, toBuffer } = require('./lifecycle.js');

const MAX_READ_SIZE = 2 ** 30;
/** The buffer is compacted after this many consumed slots, because Array.prototype.shift takes linear time in goja. */
const MAX_CONSUMED_SLOTS = 1024;

/** The buffer of a Readable, and the logic that calls _read and emits data. */
module.exports = class ReadableState extends StreamState {
  #stream;
  #readAheadScheduled = false;

  /** @param {any} options @param {any} stream @param {boolean} [isDuplex] */
  constructor(options, stream, isDuplex) {
    super(options, isDuplex ? 'readable' : undefined);
    this.#stream = stream;
    /** The chunks from bufferIndex on are unread. @type {any[]} */
    this.buffer = [];
    this.bufferIndex = 0;
    /** @type {any[]} */
    this.pipes = [];
    /** The pipe destinations that must drain before the stream resumes. @type {Set<unknown> | null} */
    this.awaitDrainWriters = null;
    /** Null until the stream has a consumer. @type {boolean | null} */
    this.flowing = null;
    /** @type {boolean | null} */
    this.paused = null;
    /** False for the unused side of a duplex. @type {boolean | undefined} */
    this.readable = undefined;
    this.ended = this.endEmitted = this.reading = this.dataEmitted = false;
    this.needReadable = this.emittedReadable = this.readableListening = this.dataListening = this.resumeScheduled = false;
    /** @type {any} */
    this.decoder = null;
    /** @type {string | null} */
    this.encoding = null;
    if (options?.encoding) this.setDecoder(options.encoding);
  }

  get pipesCount() { return this.pipes.length; }

  start() {
    if (this.needReadable) this.#readAhead();
  }

  reopen() {
    super.reopen();
    this.reading = false;
    this.ended = this.endEmitted = this.readable === false;
  }

  /** @param {string} encoding */
  setDecoder(encoding) {
    const decoder = new (require('string_decoder').StringDecoder)(encoding);
    this.decoder = decoder;
    this.encoding = decoder.encoding;
    const text = this.buffer.slice(this.bufferIndex).map((chunk) => decoder.write(chunk)).join('') + (this.ended ? decoder.end() : '');
    this.buffer = text === '' ? [] : [text];
    this.bufferIndex = 0;
    this.length = text.length;
  }

  /**
   * Implements push, and unshift if `prepend` is true.
   * @param {any} chunk @param {string | undefined} encoding @param {boolean} prepend
   */
  add(chunk, encoding, prepend) {
    if (chunk === null) {
      this.reading = false;
      this.#onEOF();
      return false;
    }
    let decoded = prepend || !!encoding;
    if (!this.objectMode) {
      if (typeof chunk === 'string') {
        encoding ||= this.defaultEncoding;
        decoded = encoding === this.encoding;
        if (!decoded) chunk = Buffer.from(chunk, encoding);
        if (!decoded && prepend && this.encoding) chunk = chunk.toString(this.encoding);
      } else if (ArrayBuffer.isView(chunk)) {
        chunk = toBuffer(chunk);
        decoded = false;
      } else if (chunk !== undefined) {
        return this.#rejectChunk(createInvalidChunkError(chunk));
      }
    }
    if (this.objectMode || chunk?.length > 0) {
      if (prepend && this.endEmitted) return this.#rejectChunk(createStreamError('ERR_STREAM_UNSHIFT_AFTER_END_EVENT', 'stream.unshift() after end event'));
      if (!prepend && this.ended) return this.#rejectChunk(createStreamError('ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF'));
      if (this.destroyed || this.errored) return false;
      if (!prepend) this.reading = false;
      if (this.decoder && !decoded && !prepend) chunk = this.decoder.write(chunk);
      if (this.objectMode || chunk.length > 0) this.#enqueueChunk(chunk, prepend);
      this.#readAhead();
    } else if (!prepend) {
      this.reading = false;
      this.#readAhead();
    }
    return !this.ended && (this.length < this.highWaterMark || this.length === 0);
  }

  /** @param {Error} error */
  #rejectChunk(error) {
    errorOrDestroy(this.#stream, error);
    return false;
  }

  /** @param {any} chunk @param {boolean} prepend */
  #enqueueChunk(chunk, prepend) {
    if (this.flowing && this.dataListening && !this.sync && this.length === 0) {
      this.#emitData(chunk);
      return;
    }
    this.length += this.getChunkSize(chunk);
    if (!prepend) this.buffer.push(chunk);
    else if (this.bufferIndex > 0) this.buffer[--this.bufferIndex] = chunk;
    else this.buffer.unshift(chunk);
    if (this.needReadable) this.scheduleReadable();
  }

  /** @param {unknown} chunk */
  #emitData(chunk) {
    this.awaitDrainWriters = null;
    this.dataEmitted = true;
    this.#stream.emit('data', chunk);
  }

  #onEOF() {
    if (this.ended) return;
    const rest = this.decoder?.end();
    if (rest) {
      this.buffer.push(rest);
      this.length += this.getChunkSize(rest);
    }
    this.ended = true;
    if (this.sync) {
      this.scheduleReadable();
    } else {
      this.needReadable = false;
      this.emittedReadable = true;
      this.#emitReadable();
    }
  }

  /** Emits 'readable' on the next tick, unless that is already scheduled. */
  scheduleReadable() {
    this.needReadable = false;
    if (this.emittedReadable) return;
    this.emittedReadable = true;
    nextTick(() => this.#emitReadable());
  }

  #emitReadable() {
    if (!this.destroyed && !this.errored && (this.length || this.ended)) {
      this.#stream.emit('readable');
      this.emittedReadable = false;
    }
    this.needReadable ||= !this.flowing && !this.ended && this.length <= this.highWaterMark;
    this.flow();
  }

  flow() {
    while (this.flowing && this.#stream.read() !== null);
  }

  /** Fills the buffer on the next tick, while _read pushes synchronously. */
  #readAhead() {
    if (this.#readAheadScheduled || this.reading || !this.constructed) return;
    this.#readAheadScheduled = true;
    nextTick(() => {
      let previousLength = -1;
      while (previousLength !== this.length && !this.reading && !this.ended && (this.length < this.highWaterMark || (this.flowing && this.length === 0))) {
        previousLength = this.length;
        this.#stream.read(0);
      }
      this.#readAheadScheduled = false;
    });
  }

  /**
   * Returns the size that read(`requestedSize`) would return now. NaN requests any size.
   * @param {number} requestedSize
   */
  #getAvailableSize(requestedSize) {
    if (requestedSize <= 0 || this.length === 0) return 0;
    if (this.objectMode) return 1;
    if (Number.isNaN(requestedSize)) return this.decoder && !this.flowing ? this.length : this.buffer[this.bufferIndex].length;
    if (requestedSize <= this.length) return requestedSize;
    return this.ended ? this.length : 0;
  }

  /** @param {number} requestedSize */
  read(requestedSize) {
    if (requestedSize > this.highWaterMark) {
      if (requestedSize > MAX_READ_SIZE) throw outOfRange('size', '<= 1GiB', requestedSize);
      this.highWaterMark = 2 ** (32 - Math.clz32(requestedSize - 1));
    }
    if (requestedSize !== 0) {
      this.emittedReadable = false;
    } else if (this.needReadable && this.length > 0 && (this.ended || this.length >= this.highWaterMark)) {
      this.scheduleReadable();
      return null;
    }
    let size = this.#getAvailableSize(requestedSize);
    if (size === 0 && this.ended) {
      if (this.length === 0) this.#scheduleEnd();
      return null;
    }
    const needsData = this.needReadable || this.length === 0 || this.length - size < this.highWaterMark;
    if (needsData && this.constructed && !(this.reading || this.ended || this.destroyed || this.errored)) {
      this.#callRead();
      if (!this.reading) size = this.#getAvailableSize(requestedSize);
    }
    const chunk = size > 0 ? this.#takeFromBuffer(size) : null;
    if (chunk === null) this.needReadable ||= this.length <= this.highWaterMark;
    if (this.length === 0) {
      if (!this.ended) this.needReadable = true;
      else if (requestedSize !== size) this.#scheduleEnd();
    }
    if (chunk !== null && !this.errorEmitted && !this.closeEmitted) this.#emitData(chunk);
    return chunk;
  }

  #callRead() {
    this.reading = this.sync = true;
    if (this.length === 0) this.needReadable = true;
    try {
      this.#stream._read(this.highWaterMark);
    } catch (error) {
      errorOrDestroy(this.#stream, error);
    }
    this.sync = false;
  }

  #shiftChunk() {
    const chunk = this.buffer[this.bufferIndex];
    this.buffer[this.bufferIndex++] = null;
    if (this.bufferIndex === this.buffer.length || (this.bufferIndex > MAX_CONSUMED_SLOTS && 2 * this.bufferIndex > this.buffer.length)) {
      this.buffer = this.buffer.slice(this.bufferIndex);
      this.bufferIndex = 0;
    }
    return chunk;
  }

  /** @param {number} size */
  #takeFromBuffer(size) {
    this.length -= size;
    if (this.objectMode || this.buffer[this.bufferIndex].length === size) return this.#shiftChunk();
    const parts = [];
    for (let remaining = size; remaining > 0; remaining -= parts[parts.length - 1].length) {
      const first = this.buffer[this.bufferIndex];
      if (first.length <= remaining) {
        parts.push(this.#shiftChunk());
      } else {
        parts.push(first.slice(0, remaining));
        this.buffer[this.bufferIndex] = first.slice(remaining);
      }
    }
    if (parts.length === 1) return parts[0];
    return this.decoder ? parts.join('') : Buffer.concat(parts, size);
  }

  #scheduleEnd() {
    if (this.endEmitted) return;
    nextTick(() => {
      if (this.errored || this.closeEmitted || this.endEmitted || this.length > 0) return;
      const stream = this.#stream;
      this.endEmitted = true;
      stream.emit('end');
      const writableState = stream._writableState;
      if (stream.writable && stream.allowHalfOpen === false) {
        nextTick(() => { if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end(); });
      } else if (this.autoDestroy && (!writableState || (writableState.autoDestroy && (writableState.finished || writableState.writable === false)))) {
        stream.destroy();
      }
    });
  }
};
