const { defineHidden, defineToStringTag } = require('./define.js');

/**
 * @param {unknown} error
 * @param {unknown} suppressed
 * @param {string} [message]
 * @returns {Error}
 */
function SuppressedError(error, suppressed, message) {
  const instance = Reflect.construct(Error, [message], new.target ?? SuppressedError);
  defineHidden(instance, { error, suppressed });
  return instance;
}
Object.setPrototypeOf(SuppressedError, Error);
Object.setPrototypeOf(SuppressedError.prototype, Error.prototype);
defineHidden(SuppressedError.prototype, { name: 'SuppressedError', message: '' });
exports.SuppressedError = SuppressedError;

/** The state that DisposableStack and AsyncDisposableStack share. */
class Resources {
  /** @type {(() => unknown)[]} */
  disposers = [];
  disposed = false;
  /** @type {{ error: unknown } | undefined} */
  failure;

  /**
   * @param {string} owner
   * @param {symbol[]} methods The symbols under which a resource may have its method.
   */
  constructor(owner, ...methods) {
    this.owner = owner;
    this.methods = methods;
  }

  /** @param {string} method */
  checkOpen(method) {
    if (this.disposed) throw new ReferenceError(`Cannot call ${this.owner}.prototype.${method} on an already-disposed DisposableStack`);
  }

  /**
   * @param {string} method
   * @param {unknown} dispose
   * @param {unknown} receiver
   * @param {unknown[]} args
   */
  add(method, dispose, receiver, ...args) {
    this.checkOpen(method);
    if (typeof dispose !== 'function') throw new TypeError(`${String(dispose)} is not a function`);
    this.disposers.push(() => dispose.apply(receiver, args));
  }

  /** @param {any} value */
  use(value) {
    this.checkOpen('use');
    if (value == null) return value;
    if (Object(value) !== value) throw new TypeError('An object is expected with `using` declarations');
    this.add('use', this.methods.reduce((/** @type {unknown} */ found, key) => found ?? value[key], undefined), value);
    return value;
  }

  /** @param {Resources} destination */
  moveTo(destination) {
    this.checkOpen('move');
    destination.disposers = this.drainDisposers().reverse();
  }

  /** Ends the stack, and returns its disposers in the order in which they run. */
  drainDisposers() {
    this.disposed = true;
    return this.disposers.splice(0).reverse();
  }

  /** @param {unknown} error */
  recordError(error) {
    this.failure = { error: this.failure ? SuppressedError(error, this.failure.error, 'An error was suppressed during disposal') : error };
  }

  throwRecordedError() {
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure.error;
  }
}

class DisposableStack {
  #resources = new Resources('DisposableStack', Symbol.dispose);

  get disposed() { return this.#resources.disposed; }

  /** @param {unknown} value */
  use(value) { return this.#resources.use(value); }

  /** @type {(value: unknown, dispose: unknown) => unknown} */
  adopt(value, dispose) {
    this.#resources.add('adopt', dispose, undefined, value);
    return value;
  }

  /** @param {unknown} dispose */
  defer(dispose) { this.#resources.add('defer', dispose, undefined); }

  move() {
    const destination = new DisposableStack();
    this.#resources.moveTo(destination.#resources);
    return destination;
  }

  dispose() {
    if (this.#resources.disposed) return;
    for (const dispose of this.#resources.drainDisposers()) {
      try { dispose(); } catch (error) { this.#resources.recordError(error); }
    }
    this.#resources.throwRecordedError();
  }
}
defineHidden(DisposableStack.prototype, { [Symbol.dispose]: DisposableStack.prototype.dispose });
exports.DisposableStack = defineToStringTag(DisposableStack);

class AsyncDisposableStack {
  #resources = new Resources('AsyncDisposableStack', Symbol.asyncDispose, Symbol.dispose);

  get disposed() { return this.#resources.disposed; }

  /** @param {unknown} value */
  use(value) { return this.#resources.use(value); }

  /** @type {(value: unknown, dispose: unknown) => unknown} */
  adopt(value, dispose) {
    this.#resources.add('adopt', dispose, undefined, value);
    return value;
  }

  /** @param {unknown} dispose */
  defer(dispose) { this.#resources.add('defer', dispose, undefined); }

  move() {
    const destination = new AsyncDisposableStack();
    this.#resources.moveTo(destination.#resources);
    return destination;
  }

  async disposeAsync() {
    if (this.#resources.disposed) return;
    for (const dispose of this.#resources.drainDisposers()) {
      try { await dispose(); } catch (error) { this.#resources.recordError(error); }
    }
    this.#resources.throwRecordedError();
  }
}
defineHidden(AsyncDisposableStack.prototype, { [Symbol.asyncDispose]: AsyncDisposableStack.prototype.disposeAsync });
exports.AsyncDisposableStack = defineToStringTag(AsyncDisposableStack);
