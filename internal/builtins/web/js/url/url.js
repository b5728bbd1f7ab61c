const { createError, invalidArgType } = require('internal/errors');
const { defineInterface, kInternal, requireArguments } = require('internal/webidl');
const { URLSearchParams, attachParams } = require('./search-params.js');

/** The attributes, in the order of listURLComponents in url.go. */
const componentNames = ['href', 'origin', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'];
const SEARCH_INDEX = componentNames.indexOf('search');

/** @param {unknown} input @param {unknown} [base] @returns {string[] | null} */
const parseComponents = (input, base) => native.parse(`${input}`, base === undefined ? undefined : `${base}`);

/** @param {unknown} input @param {unknown} [base] @returns {never} */
function throwInvalidURL(input, base) {
  const error = createError('TypeError', 'ERR_INVALID_URL', 'Invalid URL');
  error.input = `${input}`;
  if (base !== undefined) error.base = `${base}`;
  throw error;
}

class URL {
  /** @type {string[]} */
  #components;
  /** @type {InstanceType<typeof URLSearchParams> | undefined} */
  #params;
  /** True if searchParams was modified after the components were computed. Updating lazily keeps repeated appends linear. */
  #stale = false;

  /** @param {any} url @param {unknown} [base] */
  constructor(url, base = undefined) {
    requireArguments(arguments.length, 'url');
    this.#components = base === kInternal ? url : (parseComponents(url, base) ?? throwInvalidURL(url, base));
  }

  #getComponents() {
    if (this.#stale) {
      this.#stale = false;
      this.#components = native.setComponent(this.#components[0], 'search', `${this.#params}`);
    }
    return this.#components;
  }

  #syncParams() {
    if (this.#params) attachParams(this.#params, this.#components[SEARCH_INDEX], () => { this.#stale = true; });
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#syncParams();
    }
    return this.#params;
  }

  toString() { return this.#getComponents()[0]; }
  toJSON() { return this.#getComponents()[0]; }

  /** @param {string} url @param {string} [base] */
  static canParse(url, base = undefined) {
    requireArguments(arguments.length, 'url');
    return parseComponents(url, base) !== null;
  }

  /** @param {string} url @param {string} [base] */
  static parse(url, base = undefined) {
    requireArguments(arguments.length, 'url');
    const parsed = parseComponents(url, base);
    return parsed && new URL(parsed, kInternal);
  }

  /** @param {unknown} blob */
  static createObjectURL(blob) {
    const { getBlobBytes, objectURLs } = require('internal/blob');
    if (!getBlobBytes(blob)) throw invalidArgType('obj', 'an instance of Blob', blob);
    const url = `blob:nodedata:${require('crypto').randomUUID()}`;
    objectURLs.set(url, blob);
    return url;
  }

  /** @param {string} url */
  static revokeObjectURL(url) {
    requireArguments(arguments.length, 'url');
    require('internal/blob').objectURLs.delete(`${url}`);
  }

  static {
    componentNames.forEach((name, index) => {
      /** @this {URL} @param {unknown} value */
      function set(value) {
        this.#components = name === 'href' ? (parseComponents(value) ?? throwInvalidURL(value)) : native.setComponent(this.#getComponents()[0], name, `${value}`);
        if (name !== 'href' && name !== 'search') return;
        this.#stale = false;
        this.#syncParams();
      }
      Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#getComponents()[index]; }, set: name === 'origin' ? undefined : set });
    });
  }
}
defineInterface(URL, componentNames.toSpliced(SEARCH_INDEX + 1, 0, 'searchParams'));

/**
 * Node's test for a WHATWG URL of any implementation, as opposed to a legacy Url or request options.
 * @param {any} value
 */
const isURL = (value) => Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);

module.exports = { URL, URLSearchParams, throwInvalidURL, isURL };
