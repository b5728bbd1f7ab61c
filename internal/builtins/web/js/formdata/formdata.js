const { File, getBlobBytes } = require('internal/blob');
const { defineInterface, defineIterable, inspectAs, kInspect, requireArguments, setPair, toUSVString } = require('internal/webidl');

/** @param {any} value @param {unknown} filename @param {string} method */
function toEntryValue(value, filename, method) {
  if (!getBlobBytes(value)) {
    if (filename !== undefined) throw new TypeError(`Failed to execute '${method}' on 'FormData': parameter 2 is not of type 'Blob'`);
    return toUSVString(value);
  }
  if (value instanceof File && filename === undefined) return value;
  return new File([value], filename ?? 'blob', { type: value.type, lastModified: value.lastModified });
}

class FormData {
  /** @type {[string, any][]} */
  #pairs = [];

  /** @param {undefined} [form] */
  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError('FormData constructor: Argument 1 could not be converted to: undefined.');
  }

  /** @param {string} name @param {unknown} value @param {string} [filename] */
  append(name, value, filename = undefined) {
    requireArguments(arguments.length, 'name', 'value');
    this.#pairs.push([toUSVString(name), toEntryValue(value, filename, 'append')]);
  }

  /** @param {string} name @param {unknown} value @param {string} [filename] */
  set(name, value, filename = undefined) {
    requireArguments(arguments.length, 'name', 'value');
    this.#pairs = setPair(this.#pairs, toUSVString(name), toEntryValue(value, filename, 'set'));
  }

  /** @param {string} name */
  delete(name) {
    const key = toUSVString(name);
    this.#pairs = this.#pairs.filter((pair) => pair[0] !== key);
  }

  /** @param {string} name */
  get(name) { return this.#getValues(name)[0] ?? null; }
  /** @param {string} name */
  getAll(name) { return this.#getValues(name); }
  /** @param {string} name */
  has(name) { return this.#getValues(name).length > 0; }

  /** @param {string} name */
  #getValues(name) {
    const key = toUSVString(name);
    return this.#pairs.filter((pair) => pair[0] === key).map((pair) => pair[1]);
  }

  /** @param {number} depth @param {object} options */
  [kInspect](depth, options) {
    const fields = this.#pairs.map(([name]) => {
      const values = this.#getValues(name);
      return [name, values.length > 1 ? values : values[0]];
    });
    return inspectAs('FormData', Object.fromEntries(fields), depth, options);
  }

  static {
    defineIterable(this, (/** @type {FormData} */ form) => form.#pairs);
  }
}
defineInterface(FormData);

module.exports = { FormData };
