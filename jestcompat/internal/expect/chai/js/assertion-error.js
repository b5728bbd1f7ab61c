class AssertionError extends Error {
  /**
   * @param {string} [message]
   * @param {object} [properties]
   */
  constructor(message = 'Unspecified AssertionError', properties = undefined) {
    super(message);
    Object.defineProperty(this, 'message', { enumerable: true });
    Object.assign(this, properties);
  }

  get ok() {
    return false;
  }

  toJSON() {
    return { ...this, name: this.name, ok: false, stack: this.stack };
  }
}

Object.defineProperty(AssertionError.prototype, 'name', { value: 'AssertionError', writable: true, configurable: true });

module.exports = AssertionError;
