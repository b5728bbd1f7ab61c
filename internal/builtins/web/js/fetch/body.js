const { decodeUTF8, encodeUTF8 } = require('internal/encoding');
const { concatBytes, isObject, viewBytes } = require('internal/webidl');

const loadStreams = () => require('internal/webstreams');

/** The body of a request or response. If its bytes are in memory, its stream is created only on access. */
class Body {
  /** @type {any} */
  #stream;
  #consumed = false;

  /** @param {Uint8Array | undefined} bytes must not be modified @param {unknown} [stream] */
  constructor(bytes, stream) {
    this.bytes = bytes;
    this.#stream = stream;
  }

  get stream() {
    if (!this.#stream) {
      this.#stream = loadStreams().createStreamFromBytes(this.bytes);
      if (this.#consumed) this.#stream.getReader().cancel();
    }
    return this.#stream;
  }

  get used() { return this.#stream ? loadStreams().getSource(this.#stream).disturbed : this.#consumed; }
  get unusable() { return this.used || !!this.#stream?.locked; }

  clone() {
    if (this.bytes) return new Body(this.bytes);
    const [ownBranch, clonedBranch] = this.#stream.tee();
    this.#stream = ownBranch;
    return new Body(undefined, clonedBranch);
  }

  /** Moves the content to a new Body, and marks this one as used. */
  take() {
    this.#consumed = true;
    if (!this.bytes) return new Body(undefined, this.#stream.pipeThrough(new (require('stream/web').TransformStream)()));
    this.#stream?.getReader().cancel();
    return new Body(this.bytes);
  }

  async read() {
    if (this.bytes) return this.take().bytes;
    const chunks = [];
    const reader = this.#stream.getReader();
    for (let result = await reader.read(); !result.done; result = await reader.read()) {
      if (!(result.value instanceof Uint8Array)) throw new TypeError('Received non-Uint8Array chunk');
      chunks.push(result.value);
    }
    return chunks.length === 1 ? chunks[0] : concatBytes(chunks);
  }
}

/** @param {string} text @param {string} type */
const extractText = (text, type) => ({ body: new Body(encodeUTF8(text)), type: `${type};charset=UTF-8` });

/** @param {AsyncIterable<any>} iterable */
function createStreamFromChunks(iterable) {
  const iterator = iterable[Symbol.asyncIterator]();
  return loadStreams().createByteStream({
    async pull(/** @type {any} */ source) {
      for (let result = await iterator.next(); !result.done; result = await iterator.next()) {
        const bytes = viewBytes(result.value)?.slice() ?? encodeUTF8(`${result.value}`);
        if (bytes.length > 0) return source.open && source.enqueue(bytes);
      }
      source.end();
    },
    cancel: () => iterator.return?.(),
  });
}

/**
 * https://fetch.spec.whatwg.org/#concept-bodyinit-extract. FormData and URLSearchParams are detected by Symbol.toStringTag, so that
 * the classes of a DOM environment also work.
 * @param {any} init @returns {{ body: Body, type?: string }}
 */
function extractBody(init) {
  if (!isObject(init)) return extractText(`${init}`, 'text/plain');
  const bytes = viewBytes(init);
  if (bytes) return { body: new Body(bytes.slice()) };
  const tag = init[Symbol.toStringTag];
  if (tag === 'URLSearchParams') return extractText(`${init}`, 'application/x-www-form-urlencoded');
  if (tag === 'FormData') {
    const form = require('./form.js').encodeMultipart(/** @type {any} */ (init));
    return { body: new Body(form.bytes), type: form.type };
  }
  if (tag === 'Blob' || tag === 'File') {
    const content = require('internal/blob').getBlobBytes(init);
    if (content || init.stream) return { body: new Body(content, content ? undefined : createStreamFromChunks(init.stream())), type: init.type };
  }
  if (loadStreams().getSource(init)) {
    const body = new Body(undefined, init);
    if (body.unusable) throw new TypeError('Response body object should not be disturbed or locked');
    return { body };
  }
  return init[Symbol.asyncIterator] ? { body: new Body(undefined, createStreamFromChunks(/** @type {any} */ (init))) } : extractText(`${init}`, 'text/plain');
}

/**
 * Adds the members of the Body mixin.
 * @param {Function} Class @param {(self: any) => { body: Body | null, headers: { get(name: string): string | null } }} getState
 */
function mixInBody(Class, getState) {
  /** @param {unknown} self @param {(bytes: Uint8Array, type: string) => unknown} convert */
  async function consumeBody(self, convert) {
    const { body, headers } = getState(self);
    if (body?.unusable) throw new TypeError('Body is unusable: Body has already been read');
    return convert((await body?.read()) ?? new Uint8Array(), headers.get('content-type') ?? '');
  }
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors({
    get body() { return getState(this).body?.stream ?? null; },
    get bodyUsed() { return getState(this).body?.used ?? false; },
    arrayBuffer() { return consumeBody(this, (bytes) => new Uint8Array(bytes).buffer); },
    blob() { return consumeBody(this, (bytes, type) => new (require('internal/blob').Blob)([bytes], { type: type.replace(/\s*;\s*/g, ';') })); },
    bytes() { return consumeBody(this, (bytes) => new Uint8Array(bytes)); },
    formData() { return consumeBody(this, require('./form.js').parseForm); },
    json() { return consumeBody(this, (bytes) => JSON.parse(decodeUTF8(bytes))); },
    text() { return consumeBody(this, decodeUTF8); },
    textStream() { return (getState(this).body ?? new Body(new Uint8Array())).stream.pipeThrough(new (require('stream/web').TextDecoderStream)()); },
  }));
}

module.exports = { Body, extractBody, mixInBody };
