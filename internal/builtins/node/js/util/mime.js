// https://mimesniff.spec.whatwg.org/#understanding-mime-types

const { createError } = require('internal/errors');

const TOKEN = /^[!#$%&'*+\-.^_`|~\w]+$/;
const VALUE = /^[\t -~\u0080-\u00ff]*$/;
const PARAMETER = /;\s*([^;=]*)(?:=(?:"((?:\\.|[^"\\])*)"?[^;]*|([^;]*)))?/g;

/** @param {string} text @param {string} part @param {string} input */
function validateSyntax(text, part, input = text, pattern = TOKEN) {
  if (!pattern.test(text)) throw createError('TypeError', 'ERR_INVALID_MIME_SYNTAX', `The MIME syntax for a ${part} in "${input}" is invalid`);
  return text;
}

class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {string} name */
  get(name) { return this.#values.get(name) ?? null; }
  /** @param {string} name */
  has(name) { return this.#values.has(name); }
  /** @param {string} name */
  delete(name) { this.#values.delete(name); }
  /** @param {string} name @param {string} value */
  set(name, value) { this.#values.set(validateSyntax(`${name}`, 'parameter name'), validateSyntax(`${value}`, 'parameter value', value, VALUE)); }
  entries() { return this.#values.entries(); }
  keys() { return this.#values.keys(); }
  values() { return this.#values.values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return [...this].map(([name, value]) => `${name}=${TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`}`).join(';'); }
  toJSON() { return this.toString(); }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  /** @param {string} input */
  constructor(input) {
    const text = `${input}`.trim();
    const [, type = '', subtype = '', rest = ''] = /^([^/]*)\/([^;]*)(.*)$/s.exec(text) ?? [];
    this.#type = validateSyntax(type, 'type', text).toLowerCase();
    this.#subtype = validateSyntax(subtype.trimEnd(), 'subtype', text).toLowerCase();
    for (const [, key, quoted, unquoted] of rest.matchAll(PARAMETER)) {
      const name = key.toLowerCase();
      const value = quoted?.replace(/\\(.)/g, '$1') ?? (unquoted?.trimEnd() || undefined);
      if (value !== undefined && TOKEN.test(name) && VALUE.test(value) && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type() { return this.#type; }
  set type(value) { this.#type = validateSyntax(`${value}`, 'type').toLowerCase(); }
  get subtype() { return this.#subtype; }
  set subtype(value) { this.#subtype = validateSyntax(`${value}`, 'subtype').toLowerCase(); }
  get essence() { return `${this.#type}/${this.#subtype}`; }
  get params() { return this.#params; }
  toString() { return [this.essence, `${this.#params}`].filter(Boolean).join(';'); }
  toJSON() { return this.toString(); }
}

module.exports = { MIMEParams, MIMEType };
