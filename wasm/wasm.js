// https://webassembly.github.io/spec/js-api/
const { createUnsupportedFunction, unsupported } = require('internal/errors');

/** @typedef {Record<string, any>} Fields */

class CompileError extends Error {}
class LinkError extends Error {}
class RuntimeError extends Error {}

/** @type {Record<string, number | undefined>} */
const valueTypes = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, anyfunc: 0x70, externref: 0x6f };

/** @param {unknown} value */
const isObject = (value) => Object(value) === value;

/** @param {any} value @param {string} name */
function toUint32(value, name) {
  const number = Math.trunc(+value);
  if (!(number >= 0 && number < 2 ** 32)) throw new TypeError(`WebAssembly: ${name} must be convertible to a valid number`);
  return number;
}

/** @param {Fields} descriptor */
const readLimits = ({ initial, maximum }) => [toUint32(initial, 'initial'), maximum === undefined ? -1 : toUint32(maximum, 'maximum')];

class AbstractModuleSource {
  constructor() {
    if (new.target === AbstractModuleSource) throw new TypeError('AbstractModuleSource is not a constructor');
  }
}

class Module extends AbstractModuleSource {
  /** @param {unknown} bytes */
  constructor(bytes) {
    super();
    native.compile(this, bytes);
  }

  /** @param {Module} module @returns {{ module: string, name: string, kind: string }[]} */
  static imports(module) { return native.listImports(module); }
  /** @param {Module} module */
  static exports(module) { return native.listExports(module); }
  /** @param {Module} module @param {string} name */
  static customSections(module, name) { return native.listCustomSections(module, `${name}`); }
}

class Instance {
  #exports;

  /** @param {Module} module @param {Fields} [imports] */
  constructor(module, imports = undefined) {
    const values = Module.imports(module).map(({ module: from, name }, index) => {
      if (!isObject(imports)) throw new TypeError('WebAssembly.Instance(): Imports argument must be present and must be an object');
      const provider = imports?.[from];
      if (!isObject(provider)) throw new TypeError(`WebAssembly.Instance(): Import #${index} "${from}": module is not an object or function`);
      return provider[name];
    });
    this.#exports = Object.freeze(native.instantiate(module, values));
  }

  get exports() { return this.#exports; }
}

class Memory {
  /** @param {Fields} descriptor */
  constructor(descriptor) {
    if (descriptor.shared) throw unsupported('A shared WebAssembly.Memory');
    native.initMemory(this, ...readLimits(descriptor));
  }

  get buffer() { return native.getBuffer(this); }
  /** @param {number} delta */
  grow(delta) { return native.growMemory(this, toUint32(delta, 'delta')); }
}

class Global {
  /** @param {Fields} descriptor @param {unknown} [value] */
  constructor({ mutable, value: type }, value = undefined) {
    if (!Object.hasOwn(valueTypes, type)) throw new TypeError("WebAssembly.Global(): Descriptor property 'value' must be a WebAssembly type");
    const empty = /** @type {Fields} */ ({ i32: 0, i64: 0n, f32: 0, f64: 0, anyfunc: null })[type];
    native.initGlobal(this, valueTypes[type], mutable, value === undefined ? empty : value);
  }

  get value() { return native.getGlobal(this); }
  set value(value) { native.setGlobal(this, value); }
  valueOf() { return native.getGlobal(this); }
}

/** @param {Table} table @param {number} index */
function toElementIndex(table, index) {
  const checked = toUint32(index, 'index');
  if (checked >= table.length) throw new RangeError(`WebAssembly.Table: invalid index ${checked} into a table of size ${table.length}`);
  return checked;
}

class Table {
  /** @param {Fields} descriptor @param {unknown} [value] */
  constructor(descriptor, value = undefined) {
    const type = descriptor.element;
    if (type !== 'anyfunc' && type !== 'externref') {
      throw new TypeError("WebAssembly.Table(): Descriptor property 'element' must be a WebAssembly reference type");
    }
    native.initTable(this, valueTypes[type], ...readLimits(descriptor));
    if (type === 'externref' || value !== undefined) for (let index = 0; index < this.length; index++) this.set(index, value);
  }

  /** @returns {number} */
  get length() { return native.getTableOperations(this).size(); }
  /** @param {number} index */
  get(index) { return native.getTableOperations(this).get(toElementIndex(this, index)); }
  /** @param {number} index @param {unknown} [value] */
  set(index, value = native.getTableOperations(this).empty) { native.getTableOperations(this).set(toElementIndex(this, index), value); }

  /** @param {number} delta @param {unknown} [value] */
  grow(delta, value = native.getTableOperations(this).empty) {
    const previousLength = native.getTableOperations(this).grow(value, toUint32(delta, 'delta'));
    if (previousLength < 0) throw new RangeError(`WebAssembly.Table.grow(): failed to grow table by ${delta}`);
    return previousLength;
  }
}

/** @param {any} pending a Response, or a promise of one */
async function readResponseBytes(pending) {
  const response = await pending;
  if (!response.ok || response.headers.get('content-type') !== 'application/wasm') {
    throw new TypeError("WebAssembly: the response must be ok, and have the type 'application/wasm'");
  }
  return response.arrayBuffer();
}

const WebAssembly = {
  /** @param {unknown} bytes */
  async compile(bytes) { return new Module(bytes); },
  /** @param {unknown} bytes */
  validate(bytes) { return native.compile(undefined, bytes); },

  /** @param {unknown} source @param {Fields} [imports] */
  async instantiate(source, imports = undefined) {
    const module = source instanceof Module ? source : new Module(source);
    // The start function runs asynchronously, after the caller has continued.
    await Promise.resolve();
    const instance = new Instance(module, imports);
    return module === source ? instance : { module, instance };
  },

  /** @param {unknown} response */
  async compileStreaming(response) { return new Module(await readResponseBytes(response)); },
  /** @param {unknown} response @param {Fields} [imports] @returns {Promise<unknown>} */
  async instantiateStreaming(response, imports = undefined) { return WebAssembly.instantiate(await readResponseBytes(response), imports); },
};

/** @param {object} object @param {PropertyKey} key @param {unknown} value */
const defineHidden = (object, key, value) => Object.defineProperty(object, key, { value, writable: key !== Symbol.toStringTag, configurable: true });

const classes = { Module, Instance, Memory, Global, Table };
const errors = { CompileError, LinkError, RuntimeError };
for (const [name, { prototype }] of Object.entries(classes)) defineHidden(prototype, Symbol.toStringTag, `WebAssembly.${name}`);
for (const { prototype } of Object.values(classes)) {
  for (const key of Object.getOwnPropertyNames(prototype)) Object.defineProperty(prototype, key, { enumerable: key !== 'constructor' });
}
for (const [name, { prototype }] of Object.entries(errors)) defineHidden(prototype, 'name', name);
for (const [name, value] of Object.entries({ ...classes, ...errors })) defineHidden(WebAssembly, name, value);
for (const name of ['Tag', 'Exception']) defineHidden(WebAssembly, name, createUnsupportedFunction(`WebAssembly.${name}`));
defineHidden(WebAssembly, Symbol.toStringTag, 'WebAssembly');

module.exports = { WebAssembly, ...classes, ...errors };
