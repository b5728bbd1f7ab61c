const { defineConstants, defineHidden, defineInterface, isObject, kClone } = require('internal/webidl');

/** The legacy codes in order from 1, each as its constant and its name. */
const legacyCodes = [
  ['INDEX_SIZE', 'IndexSize'], ['DOMSTRING_SIZE'], ['HIERARCHY_REQUEST', 'HierarchyRequest'], ['WRONG_DOCUMENT', 'WrongDocument'],
  ['INVALID_CHARACTER', 'InvalidCharacter'], ['NO_DATA_ALLOWED'], ['NO_MODIFICATION_ALLOWED', 'NoModificationAllowed'],
  ['NOT_FOUND', 'NotFound'], ['NOT_SUPPORTED', 'NotSupported'], ['INUSE_ATTRIBUTE', 'InUseAttribute'], ['INVALID_STATE', 'InvalidState'],
  ['SYNTAX', 'Syntax'], ['INVALID_MODIFICATION', 'InvalidModification'], ['NAMESPACE', 'Namespace'], ['INVALID_ACCESS', 'InvalidAccess'],
  ['VALIDATION'], ['TYPE_MISMATCH', 'TypeMismatch'], ['SECURITY', 'Security'], ['NETWORK', 'Network'], ['ABORT', 'Abort'],
  ['URL_MISMATCH', 'URLMismatch'], ['QUOTA_EXCEEDED', 'QuotaExceeded'], ['TIMEOUT', 'Timeout'], ['INVALID_NODE_TYPE', 'InvalidNodeType'],
  ['DATA_CLONE', 'DataClone'],
];

class DOMException extends Error {
  #name;
  #message;

  /** @param {unknown} [message] @param {any} [options] a name, or an object with a name and a cause */
  constructor(message = '', options = 'Error') {
    super();
    this.#message = `${message}`;
    this.#name = `${isObject(options) ? (options.name ?? 'Error') : options}`;
    if (isObject(options) && 'cause' in options) defineHidden(this, 'cause', options.cause);
  }

  get name() { return #name in this ? this.#name : 'Error'; }
  get message() { return #message in this ? this.#message : ''; }
  get code() { return legacyCodes.findIndex((entry) => entry[1] && `${entry[1]}Error` === this.name) + 1; }

  [kClone]() {
    const copy = new DOMException(this.#message, this.#name);
    defineHidden(copy, 'stack', this.stack);
    return copy;
  }
}
defineInterface(DOMException);
defineConstants([DOMException, DOMException.prototype], Object.fromEntries(legacyCodes.map(([name], i) => [`${name}_ERR`, i + 1])));

module.exports = { DOMException };
