// v8.serialize and v8.deserialize, in version 15 of V8's wire format.
// Each value starts with a one-character tag, as defined in V8's value-serializer.cc.
const { Buffer } = require('buffer');
const { types } = require('util');

const header = [0xff, 15];
const constants = new Map(Object.entries({ _: undefined, 0: null, T: true, F: false }));
/** @type {Record<string, ErrorConstructor>} */
const errorClasses = { E: EvalError, R: RangeError, F: ReferenceError, S: SyntaxError, T: TypeError, U: URIError };
/** The flags of a regular expression, from the lowest bit. */
const flagBits = [...'gimyusldv'];
/**
 * Node writes a view as a host object, with its index in this list.
 * @type {any[]}
 */
const viewClasses = [
  Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array,
  DataView, Buffer, BigInt64Array, BigUint64Array, Float16Array,
];
const uncloneableTests = [types.isProxy, types.isPromise, types.isWeakMap, types.isWeakSet, types.isGeneratorObject, types.isSymbolObject];

class Writer {
  /** @type {number[]} */
  bytes = [...header];
  /** @type {Map<object, number>} */
  ids = new Map();

  /** @param {string} tag @param {number[]} counts */
  writeTag(tag, ...counts) {
    this.bytes.push(tag.charCodeAt(0));
    for (let count of counts) {
      for (; count > 0x7f; count >>>= 7) this.bytes.push((count & 0x7f) | 0x80);
      this.bytes.push(count);
    }
  }

  /** @param {Uint8Array} bytes */
  writeBytes(bytes) {
    for (const byte of bytes) this.bytes.push(byte);
  }

  /** @param {string} tag @param {number} value */
  writeDouble(tag, value) {
    this.writeTag(tag);
    this.writeBytes(new Uint8Array(Float64Array.of(value).buffer));
  }

  /** @param {string} tag @param {bigint} value */
  writeBigInt(tag, value) {
    const digits = value ? (value < 0 ? -value : value).toString(16) : '';
    const bytes = Buffer.from(digits.padStart(Math.ceil(digits.length / 16) * 16, '0'), 'hex').reverse();
    this.writeTag(tag, bytes.length * 2 + Number(value < 0));
    this.writeBytes(bytes);
  }

  /** @param {string} text */
  writeString(text) {
    const isTwoByte = /[\u0100-\uffff]/.test(text);
    const bytes = Buffer.from(text, isTwoByte ? 'utf16le' : 'latin1');
    const start = this.bytes.length;
    this.writeTag(isTwoByte ? 'c' : '"', bytes.length);
    // Pad so that two-byte characters start at an even offset.
    if (isTwoByte && this.bytes.length % 2) this.bytes.splice(start, 0, 0);
    this.writeBytes(bytes);
  }

  /** @param {any} value */
  writeValue(value) {
    if (typeof value === 'string') this.writeString(value);
    else if (typeof value === 'bigint') this.writeBigInt('Z', value);
    else if (typeof value === 'number' && Object.is(value, value | 0)) this.writeTag('I', ((value << 1) ^ (value >> 31)) >>> 0);
    else if (typeof value === 'number') this.writeDouble('N', value);
    else if (typeof value === 'function' || typeof value === 'symbol') throw new Error(`${String(value)} could not be cloned.`);
    else if (value === true || !value) this.writeTag([...constants].filter((entry) => entry[1] === value)[0][0]);
    else if (this.ids.has(value)) this.writeTag('^', Number(this.ids.get(value)));
    else this.writeObject(value);
  }

  /** @param {any} value */
  writeObject(value) {
    this.ids.set(value, this.ids.size);
    if (uncloneableTests.some((isType) => isType(value))) throw new Error(`#<${value.constructor?.name ?? 'Object'}> could not be cloned.`);
    if (Array.isArray(value)) this.writeArray(value);
    else if (types.isDate(value)) this.writeDouble('D', Date.prototype.getTime.call(value));
    else if (types.isBooleanObject(value)) this.writeTag(value.valueOf() ? 'y' : 'x');
    else if (types.isNumberObject(value)) this.writeDouble('n', value.valueOf());
    else if (types.isBigIntObject(value)) this.writeBigInt('z', value.valueOf());
    else if (types.isMap(value)) this.writeList(';', [...Map.prototype.entries.call(value)].flat(), ':');
    else if (types.isSet(value)) this.writeList("'", [...Set.prototype.values.call(value)], ',');
    else if (types.isNativeError(value)) this.writeError(value);
    else if (types.isStringObject(value)) {
      this.writeTag('s');
      this.writeString(value.valueOf());
    } else if (types.isRegExp(value)) {
      this.writeTag('R');
      this.writeString(value.source);
      const flags = flagBits.reduce((bits, flag, bit) => bits | (Number(value.flags.includes(flag)) << bit), 0);
      this.bytes.push(...(flags > 0x7f ? [(flags & 0x7f) | 0x80, flags >> 7] : [flags]));
    } else if (types.isAnyArrayBuffer(value)) {
      this.writeTag('B', value.byteLength);
      this.writeBytes(new Uint8Array(value));
    } else if (ArrayBuffer.isView(value)) {
      this.writeTag('\\', viewClasses.findLastIndex((kind) => value instanceof kind), value.byteLength);
      this.writeBytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    } else {
      this.writeTag('o');
      this.writeTag('{', this.writeProperties(value, Object.keys(value)));
    }
  }

  /** @param {string} open @param {unknown[]} items @param {string} close */
  writeList(open, items, close) {
    this.writeTag(open);
    for (const item of items) this.writeValue(item);
    this.writeTag(close, items.length);
  }

  /** @param {any} object @param {string[]} keys */
  writeProperties(object, keys) {
    for (const key of keys) {
      this.writeValue(String(Number(key) >>> 0) === key ? Number(key) : key);
      this.writeValue(object[key]);
    }
    return keys.length;
  }

  /** @param {unknown[]} array */
  writeArray(array) {
    const keys = Object.keys(array);
    const { length } = array;
    const dense = length === 0 || keys[length - 1] === String(length - 1);
    this.writeTag(dense ? 'A' : 'a', length);
    if (dense) for (let i = 0; i < length; i++) this.writeValue(array[i]);
    this.writeTag(dense ? '$' : '@', this.writeProperties(array, dense ? keys.slice(length) : keys), length);
  }

  /** @param {Error} error */
  writeError(error) {
    this.writeTag('r');
    for (const [tag, { name }] of Object.entries(errorClasses)) if (name === error.name) this.writeTag(tag);
    const writeField = (/** @type {string} */ tag, /** @type {unknown} */ value) => {
      this.writeTag(tag);
      this.writeValue(value);
    };
    if (Object.hasOwn(error, 'message')) writeField('m', String(error.message));
    if (typeof error.stack === 'string') writeField('s', error.stack);
    if (Object.hasOwn(error, 'cause')) writeField('c', error.cause);
    this.writeTag('.');
  }
}

const createMalformedError = () => new Error('Unable to deserialize cloned data.');

class Reader {
  offset = header.length;
  /** @type {unknown[]} */
  objects = [];

  /** @param {any} bytes A Buffer. */
  constructor(bytes) {
    this.bytes = bytes;
    if (bytes[0] !== header[0] || !(bytes[1] >= 13 && bytes[1] <= header[1])) {
      throw new Error('Unable to deserialize cloned data due to invalid or unsupported version.');
    }
  }

  /** @param {number} length */
  readBytes(length) {
    if (!(this.offset + length <= this.bytes.length)) throw createMalformedError();
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  /** @param {number} length */
  readArrayBuffer(length) {
    return new Uint8Array(this.readBytes(length)).buffer;
  }

  readByte() {
    if (this.offset >= this.bytes.length) throw createMalformedError();
    return this.bytes[this.offset++];
  }

  readVarint() {
    for (let count = 0, scale = 1; ; scale *= 0x80) {
      const byte = this.readByte();
      count += (byte & 0x7f) * scale;
      if (byte < 0x80) return count;
    }
  }

  /** Consumes the next byte if it is `tag`, and returns whether it was. @param {string} tag */
  consumeTag(tag) {
    const found = this.bytes[this.offset] === tag.charCodeAt(0);
    if (found) this.offset++;
    return found;
  }

  readBigInt() {
    const bits = this.readVarint();
    const magnitude = BigInt(`0x0${Buffer.from(this.readBytes(bits >>> 1)).reverse().toString('hex')}`);
    return bits & 1 ? -magnitude : magnitude;
  }

  /** Assigns the next ID to `object`, for back references. @param {any} object */
  addObject(object) {
    this.objects.push(object);
    return object;
  }

  /** @returns {any} */
  readValue() {
    while (this.consumeTag('\0'));
    const tag = String.fromCharCode(this.readByte());
    switch (tag) {
      case 'I': {
        const zigzag = this.readVarint();
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
      case 'U': return this.readVarint();
      case 'N': return this.readBytes(8).readDoubleLE();
      case 'Z': return this.readBigInt();
      case '"': return this.readBytes(this.readVarint()).toString('latin1');
      case 'c': return this.readBytes(this.readVarint()).toString('utf16le');
      case 'S': return this.readBytes(this.readVarint()).toString();
      case '^': return this.objects[this.readVarint()];
      case 'D': return this.addObject(new Date(this.readBytes(8).readDoubleLE()));
      case 'y': case 'x': return this.addObject(Object(tag === 'y'));
      case 'n': return this.addObject(Object(this.readBytes(8).readDoubleLE()));
      case 'z': return this.addObject(Object(this.readBigInt()));
      case 's': return this.addObject(Object(this.readValue()));
      case 'B': return this.addObject(this.readArrayBuffer(this.readVarint()));
      case 'o': return this.readProperties(this.addObject({}), '{');
      case 'A': case 'a': return this.readArray(tag === 'A');
      case ';': return this.readCollection(new Map(), ':', (map) => map.set(this.readValue(), this.readValue()));
      case "'": return this.readCollection(new Set(), ',', (set) => set.add(this.readValue()));
      case 'r': return this.readError();
      case 'R': {
        const source = this.readValue();
        const bits = this.readVarint();
        return this.addObject(new RegExp(source, flagBits.filter((_, bit) => bits & (1 << bit)).join('')));
      }
      case '\\': {
        const View = viewClasses[this.readVarint()];
        const buffer = this.readArrayBuffer(this.readVarint());
        if (!View) throw createMalformedError();
        return this.addObject(View === Buffer ? Buffer.from(buffer) : new View(buffer));
      }
      default:
        if (!constants.has(tag)) throw createMalformedError();
        return constants.get(tag);
    }
  }

  /** @param {object} object @param {string} close */
  readProperties(object, close) {
    while (!this.consumeTag(close)) {
      Object.defineProperty(object, this.readValue(), { value: this.readValue(), writable: true, enumerable: true, configurable: true });
    }
    this.readVarint();
    return object;
  }

  /** @param {boolean} dense */
  readArray(dense) {
    const length = this.readVarint();
    const array = this.addObject([]);
    for (let i = 0; dense && i < length; i++) if (!this.consumeTag('-')) array[i] = this.readValue();
    this.readProperties(array, dense ? '$' : '@');
    array.length = this.readVarint();
    return array;
  }

  /** @param {object} collection @param {string} close @param {(collection: any) => void} readItem */
  readCollection(collection, close, readItem) {
    this.addObject(collection);
    while (!this.consumeTag(close)) readItem(collection);
    this.readVarint();
    return collection;
  }

  readError() {
    const kind = Object.keys(errorClasses).find((tag) => this.consumeTag(tag));
    const error = this.addObject(new (kind ? errorClasses[kind] : Error)());
    while (!this.consumeTag('.')) {
      const key = { m: 'message', s: 'stack', c: 'cause' }[String.fromCharCode(this.readByte())];
      if (!key) throw createMalformedError();
      Object.defineProperty(error, key, { value: this.readValue(), writable: true, configurable: true });
    }
    return error;
  }
}

/** @param {unknown} value */
function serialize(value) {
  const writer = new Writer();
  writer.writeValue(value);
  return Buffer.from(writer.bytes);
}

/** @param {ArrayBufferView} view */
function deserialize(view) {
  if (!ArrayBuffer.isView(view)) {
    throw Object.assign(new TypeError('buffer must be a TypedArray or a DataView'), { code: 'ERR_INVALID_ARG_TYPE' });
  }
  return new Reader(Buffer.from(view.buffer, view.byteOffset, view.byteLength)).readValue();
}

module.exports = { deserialize, serialize };
