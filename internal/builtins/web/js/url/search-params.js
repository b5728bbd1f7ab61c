const { createError } = require('internal/errors');
const { defineInterface, defineIterable, isObject, kInspect, requireArguments, setPair, toUSVString } = require('internal/webidl');

/**
 * Replaces the pairs of `params` with those in `query`, and registers `onChange` for later modifications.
 * @type {(params: URLSearchParams, query: string, onChange: () => void) => void}
 */
let attachParams;

/** @param {any} pair @returns {[string, string]} */
function toPair(pair) {
  const items = isObject(pair) && Symbol.iterator in pair ? [.../** @type {any} */ (pair)] : [];
  if (items.length !== 2) throw createError('TypeError', 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  return [toUSVString(items[0]), toUSVString(items[1])];
}

/** @param {string} query @returns {[string, string][]} */
const parseQuery = (query) => native.parseForm(query[0] === '?' ? query.slice(1) : query);

class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs;
  /** @type {(() => void) | undefined} */
  #onChange;

  /** @param {any} [init] */
  constructor(init = undefined) {
    if (!isObject(init)) this.#pairs = init === undefined ? [] : parseQuery(`${init}`);
    else this.#pairs = Array.from(init[Symbol.iterator] == null ? Object.entries(init) : /** @type {any} */ (init), toPair);
  }

  get size() { return this.#pairs.length; }

  /** @param {string} name @param {string} value */
  append(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    this.#pairs.push([toUSVString(name), toUSVString(value)]);
    this.#onChange?.();
  }

  /** @param {string} name @param {string} [value] */
  delete(name, value = undefined) {
    requireArguments(arguments.length, 'name');
    const matches = createPairMatcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  /** @param {string} name */
  get(name) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.find(createPairMatcher(name))?.[1] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.filter(createPairMatcher(name)).map((pair) => pair[1]);
  }

  /** @param {string} name @param {string} [value] */
  has(name, value = undefined) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.some(createPairMatcher(name, value));
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    this.#pairs = setPair(this.#pairs, toUSVString(name), toUSVString(value));
    this.#onChange?.();
  }

  sort() {
    this.#pairs.sort((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0));
    this.#onChange?.();
  }

  /** @returns {string} */
  toString() { return native.serializeForm(this.#pairs); }

  /** @param {number} depth @param {any} options */
  [kInspect](depth, options) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    const { inspect } = require('util');
    const items = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(' => '));
    const line = items.join(', ');
    const { name } = this.constructor;
    if (line.length > options.breakLength) return `${name} {\n  ${items.join(',\n  ')} }`;
    return line ? `${name} { ${line} }` : `${name} {}`;
  }

  static {
    defineIterable(this, (/** @type {URLSearchParams} */ params) => params.#pairs);
    attachParams = (params, query, onChange) => {
      params.#pairs = parseQuery(query);
      params.#onChange = onChange;
    };
  }
}
defineInterface(URLSearchParams);

/** @param {unknown} name @param {unknown} [value] @returns {(pair: string[]) => boolean} */
function createPairMatcher(name, value) {
  const key = toUSVString(name);
  const expectedValue = value === undefined ? undefined : toUSVString(value);
  return (pair) => pair[0] === key && (expectedValue === undefined || pair[1] === expectedValue);
}

module.exports = { URLSearchParams, attachParams };
