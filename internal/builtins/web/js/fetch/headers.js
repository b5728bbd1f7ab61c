const { defineInterface, defineIterable, inspectAs, isObject, kInspect, requireArguments } = require('internal/webidl');

/** The Fetch Standard's header list. Built-ins use it directly, because user code may patch the methods of Headers. */
class HeaderList {
  /** The headers by lowercase name. @type {Map<string, { name: string, values: string[] }>} */
  fields = new Map();
  immutable = false;
  /** @type {string[][] | undefined} */
  #sorted;

  /** @param {string} name @param {string} value */
  append(name, value) {
    const key = name.toLowerCase();
    const field = this.fields.get(key);
    if (field) field.values.push(value);
    else this.fields.set(key, { name, values: [value] });
    this.#sorted = undefined;
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    this.fields.set(name.toLowerCase(), { name, values: [value] });
    this.#sorted = undefined;
  }

  /** @param {string} name in lower case @param {string | undefined} value */
  setDefault(name, value) {
    if (value && !this.fields.has(name)) this.set(name, value);
  }

  /** @param {string} key */
  delete(key) {
    this.fields.delete(key);
    this.#sorted = undefined;
  }

  /** @param {string} key */
  get(key) { return this.fields.get(key)?.values.join(key === 'cookie' ? '; ' : ', ') ?? null; }

  getSortedPairs() {
    return (this.#sorted ??= [...this.fields.keys()].sort().flatMap((key) => (
      key === 'set-cookie' ? this.getCookies().map((value) => [key, value]) : [[key, `${this.get(key)}`]])));
  }

  getCookies() { return [...(this.fields.get('set-cookie')?.values ?? [])]; }

  clone() {
    const copy = new HeaderList();
    this.fields.forEach(({ name, values }, key) => copy.fields.set(key, { name, values: [...values] }));
    return copy;
  }
}

/** @param {unknown} name @param {string} method */
function toName(name, method) {
  const text = `${name}`;
  if (!native.isToken(text)) throw new TypeError(`Headers.${method}: "${text}" is an invalid header name.`);
  return text;
}

/** @param {unknown} value @param {string} method @returns {string} */
function toValue(value, method) {
  const text = `${value}`;
  const normalized = native.normalizeValue(text);
  if (normalized !== undefined) return normalized;
  const index = text.search(/[\u0100-\uffff]/);
  throw new TypeError(index < 0 ? `Headers.${method}: "${text}" is an invalid header value.`
    : `Cannot convert argument to a ByteString because the character at index ${index} has a value of ${text.charCodeAt(index)} which is greater than 255.`);
}

/** Converts a HeadersInit to a new list. @param {any} init @returns {HeaderList} */
function toHeaderList(init) {
  if (init === undefined) return new HeaderList();
  if (!isObject(init)) throw new TypeError('Headers constructor: Argument 1 could not be converted to one of: sequence<sequence<ByteString>>, record<ByteString, ByteString>.');
  const list = getHeaderList(init)?.clone();
  if (list) return list;
  const result = new HeaderList();
  for (const pair of typeof init[Symbol.iterator] === 'function' ? /** @type {any} */ (init) : Object.entries(init)) {
    const items = isObject(pair) ? [.../** @type {any} */ (pair)] : [pair];
    if (items.length !== 2) throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${items.length}.`);
    result.append(toName(items[0], 'append'), toValue(items[1], 'append'));
  }
  return result;
}

/** @type {(headers: object) => HeaderList | undefined} */
let getHeaderList;

class Headers {
  #list;

  /** @param {unknown} [init] */
  constructor(init = undefined) { this.#list = init instanceof HeaderList ? init : toHeaderList(init); }

  #getMutableList() {
    if (this.#list.immutable) throw new TypeError('immutable');
    return this.#list;
  }

  /** @param {string} name @param {string} value */
  append(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    this.#getMutableList().append(toName(name, 'append'), toValue(value, 'append'));
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    this.#getMutableList().set(toName(name, 'set'), toValue(value, 'set'));
  }

  /** @param {string} name */
  delete(name) { this.#getMutableList().delete(toName(name, 'delete').toLowerCase()); }
  /** @param {string} name */
  get(name) { return this.#list.get(toName(name, 'get').toLowerCase()); }
  /** @param {string} name */
  has(name) { return this.#list.fields.has(toName(name, 'has').toLowerCase()); }
  getSetCookie() { return this.#list.getCookies(); }

  /** @param {number} depth @param {object} options */
  [kInspect](depth, options) {
    return inspectAs('Headers', Object.fromEntries(Array.from(this.#list.fields, ([key, { name }]) => [name, this.#list.get(key)])), depth, options);
  }

  static {
    getHeaderList = (headers) => (#list in headers ? headers.#list : undefined);
    defineIterable(this, (/** @type {Headers} */ headers) => headers.#list.getSortedPairs());
  }
}
defineInterface(Headers);

module.exports = { HeaderList, Headers, toHeaderList };
