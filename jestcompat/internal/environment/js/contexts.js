// The subset of node:vm that a DOM uses. A context here is only a scope: it shares the realm's built-in objects.

/** @type {import('./native').Native} */
const { nodeGlobals } = native;
/** @type {any} */
const global = globalThis;
const standardGlobals = Object.getOwnPropertyNames(global).filter((key) => !nodeGlobals.includes(key));
const contexts = new WeakSet();
const DONT_CONTEXTIFY = Symbol('vm_context_no_contextify');
const evaluateGlobally = global.eval;
const evaluateInScope = new Function('with (this) return eval(arguments[0]);');

/** Whether the next context will use the realm's global object as its own. */
let isGlobalReserved = false;
/** @type {object | undefined} */
let globalContext;

/** Reserves the realm's global object for the next context. Returns a function that returns that context once it is created. */
exports.reserveGlobalContext = () => {
  isGlobalReserved = true;
  return () => globalContext;
};

/** Creates the global object of a DONT_CONTEXTIFY context. */
function createGlobalObject() {
  const object = {};
  for (const key of standardGlobals) {
    const value = key === 'globalThis' ? object : global[key];
    Object.defineProperty(object, key, { value, writable: true, configurable: true });
  }
  return object;
}

/** @param {any} [object] */
function createContext(object = {}) {
  if (object === DONT_CONTEXTIFY) object = isGlobalReserved ? global : createGlobalObject();
  if (isGlobalReserved) globalContext = object;
  isGlobalReserved = false;
  contexts.add(object);
  return object;
}

/** @type {(code: string, context: object) => unknown} */
function runInContext(code, context) {
  if (code === 'this') return context === globalContext ? global : context;
  // jsdom evaluates the name of each standard global.
  if (/^\w+$/.test(code) && code in global) return global[code];
  return context === globalContext ? evaluateGlobally(code) : evaluateInScope.call(context, code);
}

class Script {
  #code;

  /** @param {string} code */
  constructor(code) { this.#code = code; }

  /** @param {object} context */
  runInContext(context) { return runInContext(this.#code, context); }
}

exports.vm = {
  Script,
  constants: { DONT_CONTEXTIFY },
  createContext,
  isContext: (/** @type {object} */ object) => contexts.has(object),
  runInContext,
};
