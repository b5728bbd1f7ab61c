const { createError, validateView } = require('internal/errors');
const { defineInterface, kInternal, requireInternal } = require('internal/webidl');
const { Source } = require('./readable-source.js');
const { createInvalidStateError } = require('./support.js');

/**
 * The destination of a pending BYOB read: the standard's pull-into descriptor.
 * @typedef {object} Target
 * @property {Uint8Array<any>} bytes
 * @property {number} filled
 * @property {number} minimumFill the number of bytes that completes the read
 * @property {any} View
 * @property {boolean} [readerReleased] whether its reader has released the lock
 */

/** Detaches the view's buffer, and returns a Uint8Array over the transferred memory. @param {any} view */
function transferView({ buffer, byteOffset, byteLength }) {
  if (byteLength === 0) throw createInvalidStateError('View or Viewed ArrayBuffer is zero-length or detached');
  return new Uint8Array(buffer.transfer(), byteOffset, byteLength);
}

/** @param {Target} target */
const getElementSize = (target) => target.View.BYTES_PER_ELEMENT ?? 1;
/** @param {Target} target */
const getFilledView = (target) => new target.View(target.bytes.buffer, target.bytes.byteOffset, target.filled / getElementSize(target));

/** The state of a byte stream. */
class ByteSource extends Source {
  /** @type {Target[]} */
  targets = [];
  /** @type {ReadableStreamBYOBRequest | null} */
  request = null;
  /** @type {number | undefined} */
  autoAllocateChunkSize;

  start() { return super.start(new ReadableByteStreamController(kInternal, this)); }

  /** @param {Uint8Array} bytes ownership passes to the stream */
  enqueue(bytes) {
    if (!this.open) throw createInvalidStateError('ReadableStream is already closed');
    this.request = null;
    const [first] = this.targets;
    if (first && (first.readerReleased || !this.lock?.byob)) this.#enqueueFilled(this.targets.splice(0, 1)[0], 0);
    this.#enqueueBytes(bytes);
    this.#processRequests();
  }

  /** @param {Uint8Array} bytes */
  #enqueueBytes(bytes) { this.queue.push(bytes, bytes.length); }

  /**
   * Removes and returns up to `maxLength` bytes of the first chunk.
   * @param {number} maxLength @returns {Uint8Array}
   */
  #dequeueBytes(maxLength) {
    const bytes = this.queue.peek();
    if (bytes.length <= maxLength) return this.queue.shift();
    this.queue.replaceFirst(bytes.subarray(maxLength), bytes.length - maxLength);
    return bytes.subarray(0, maxLength);
  }

  /**
   * Moves the bytes of `target` from offset `from` on to the queue.
   * @param {Target} target @param {number} from
   */
  #enqueueFilled(target, from) {
    if (target.filled > from) this.#enqueueBytes(target.bytes.slice(from, target.filled));
    target.filled = from;
  }

  /** Fulfills pending reads from the queue. */
  #processRequests() {
    while (this.waiting && this.queue.length > 0) {
      if (!this.lock?.byob) this.lock?.requests.shift().chunk(this.#dequeueBytes(Infinity));
      else if (this.#fillTarget(this.targets[0])) this.#commitTarget();
    }
    this.pullIfNeeded();
  }

  /** Fills `target` from the queue, and returns whether its read is complete. @param {Target} target */
  #fillTarget(target) {
    const availableSize = Math.min(target.filled + this.queue.size, target.bytes.length);
    const alignedSize = availableSize - (availableSize % getElementSize(target));
    const fillSize = alignedSize >= target.minimumFill ? alignedSize : availableSize;
    while (target.filled < fillSize) {
      const part = this.#dequeueBytes(fillSize - target.filled);
      target.bytes.set(part, target.filled);
      target.filled += part.length;
    }
    return alignedSize >= target.minimumFill;
  }

  #commitTarget() {
    const view = getFilledView(this.targets.splice(0, 1)[0]);
    this.lock?.requests.shift()[this.state === 'closed' ? 'close' : 'chunk'](view);
  }

  /** @param {import('./readable-source.js').ReadRequest} request */
  read(request) {
    if (this.state !== 'readable' || this.queue.length === 0) return super.read(request);
    const bytes = this.#dequeueBytes(Infinity);
    this.disturbed = true;
    this.onDequeued();
    request.chunk(bytes);
  }

  /** @param {import('./readable-source.js').ReadRequest} request */
  wait(request) {
    if (this.autoAllocateChunkSize) this.targets.push({ bytes: new Uint8Array(this.autoAllocateChunkSize), filled: 0, minimumFill: 1, View: Uint8Array });
    super.wait(request);
  }

  /** @param {any} view @param {number} min @param {import('./readable-source.js').ReadRequest} request */
  readInto(view, min, request) {
    this.disturbed = true;
    if (this.state === 'errored') return request.error(this.reason);
    const View = /** @type {any} */ (globalThis)[view[Symbol.toStringTag]];
    const target = { bytes: transferView(view), filled: 0, minimumFill: min * (View.BYTES_PER_ELEMENT ?? 1), View };
    if (this.targets.length === 0) {
      if (this.state === 'closed') return request.close(getFilledView(target));
      if (this.#fillTarget(target)) {
        this.onDequeued();
        return request.chunk(getFilledView(target));
      }
      if (this.closeRequested) {
        this.error(createInvalidStateError('Partial read'));
        return request.error(this.reason);
      }
    }
    this.targets.push(target);
    super.wait(request);
  }

  /** @param {number} written */
  respond(written) {
    const [target] = this.targets;
    if ((written === 0) !== (this.state === 'closed')) throw createError('TypeError', 'ERR_INVALID_ARG_VALUE', `The argument 'bytesWritten' is invalid. Received ${written}`);
    if (!(target.filled + written <= target.bytes.length)) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', `The argument 'bytesWritten' is out of range. Received ${written}`);
    this.request = null;
    target.filled += written;
    if (target.readerReleased) {
      this.#enqueueFilled(this.targets.splice(0, 1)[0], 0);
    } else if (target.filled >= target.minimumFill) {
      this.#enqueueFilled(target, target.filled - (target.filled % getElementSize(target)));
      this.#commitTarget();
    }
    while (this.state === 'closed' && this.waiting) this.#commitTarget();
    this.#processRequests();
  }

  /** Closes the stream and completes any pending BYOB request, for a built-in source. */
  end() {
    this.close();
    if (this.state === 'closed' && this.targets.length > 0) this.respond(0);
  }

  resetQueue() {
    super.resetQueue();
    this.targets = [];
    this.request = null;
  }

  onReleased() {
    this.targets.length = Math.min(this.targets.length, 1);
    if (this.targets[0]) this.targets[0].readerReleased = true;
  }
}

class ReadableStreamBYOBRequest {
  #source;
  #view;

  /** @param {symbol} key @param {ByteSource} source */
  constructor(key, source) {
    requireInternal(key);
    this.#source = source;
    this.#view = source.targets[0].bytes.subarray(source.targets[0].filled);
  }

  get view() { return this.#source.request === this ? this.#view : null; }

  /** @param {number} bytesWritten */
  respond(bytesWritten) {
    if (!this.view) throw createInvalidStateError('This BYOB request has been invalidated');
    this.#source.respond(bytesWritten);
  }

  /** @param {ArrayBufferView} view the request's memory, which may have been transferred */
  respondWithNewView(view) {
    const { buffer, byteOffset, byteLength } = validateView(view, 'view');
    if (!this.view) throw createInvalidStateError('This BYOB request has been invalidated');
    const [target] = this.#source.targets;
    if (buffer !== target.bytes.buffer) target.bytes = new Uint8Array(buffer, byteOffset - target.filled, Math.max(target.filled + byteLength, target.minimumFill));
    this.#source.respond(byteLength);
  }
}
defineInterface(ReadableStreamBYOBRequest, ['view']);

class ReadableByteStreamController {
  #source;

  /** @param {symbol} key @param {ByteSource} source */
  constructor(key, source) {
    requireInternal(key);
    this.#source = source;
  }

  get byobRequest() {
    const source = this.#source;
    return source.targets.length > 0 ? (source.request ??= new ReadableStreamBYOBRequest(kInternal, source)) : null;
  }

  get desiredSize() { return this.#source.desiredSize; }
  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) { this.#source.enqueue(transferView(validateView(chunk, 'buffer'))); }
  /** @param {unknown} [reason] */
  error(reason = undefined) { this.#source.error(reason); }

  close() {
    const source = this.#source;
    if (!source.open) throw createInvalidStateError('ReadableStream is already closed');
    const [target] = source.targets;
    if (target && target.filled % getElementSize(target)) {
      source.error(createInvalidStateError('Partial read'));
      throw source.reason;
    }
    source.close();
  }
}
defineInterface(ReadableByteStreamController, []);

module.exports = { ByteSource, ReadableByteStreamController, ReadableStreamBYOBRequest };
