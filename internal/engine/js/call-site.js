/**
 * An unknown name, file, line or column is empty or 0.
 * @typedef {object} CallSiteFields
 * @property {string} functionName
 * @property {string} typeName
 * @property {string} methodName
 * @property {string} file
 * @property {number} line
 * @property {number} column
 * @property {boolean} isConstructor
 * @property {boolean} isAsync
 * @property {string} text
 */

/** A frame as Error.prepareStackTrace receives it. Like V8's frame of strict code, it has neither receiver nor function. */
module.exports = class CallSite {
  #fields;

  /** @param {CallSiteFields} fields */
  constructor(fields) {
    this.#fields = fields;
  }

  getFunctionName() { return this.#fields.functionName || null; }
  getFileName() { return this.#fields.file || null; }
  getScriptNameOrSourceURL() { return this.#fields.file || null; }
  getLineNumber() { return this.#fields.line || null; }
  getColumnNumber() { return this.#fields.column || null; }
  getThis() { return undefined; }
  getFunction() { return undefined; }
  getEvalOrigin() { return undefined; }
  getTypeName() { return this.#fields.typeName || null; }
  getMethodName() { return this.#fields.methodName || null; }
  getPromiseIndex() { return null; }
  isToplevel() { return !this.#fields.typeName && !this.#fields.isConstructor; }
  isEval() { return this.#fields.file === '<eval>'; }
  isNative() { return false; }
  isConstructor() { return this.#fields.isConstructor; }
  isAsync() { return this.#fields.isAsync; }
  isPromiseAll() { return false; }
  toString() { return this.#fields.text; }
};
