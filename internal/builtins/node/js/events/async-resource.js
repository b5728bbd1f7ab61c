const { AsyncResource } = require('async_hooks');
const EventEmitter = require('./events.js');

/** An emitter whose listeners run in the async context in which it was created. */
module.exports = class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  /** @param {any} [options] */
  constructor(options) {
    super(options);
    this.#resource = new AsyncResource(typeof options === 'string' ? options : options?.name ?? new.target.name);
    this.#resource.eventEmitter = this;
  }

  /** @param {...unknown} args */
  emit(...args) { return this.#resource.runInAsyncScope(super.emit, this, ...args); }
  emitDestroy() { this.#resource.emitDestroy(); }
  get asyncId() { return this.#resource.asyncId(); }
  get triggerAsyncId() { return this.#resource.triggerAsyncId(); }
  get asyncResource() { return this.#resource; }
};
