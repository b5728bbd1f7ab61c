// The classes of Intl. Each instance delegates to a Go formatter.

/** @typedef {(method: string, ...args: unknown[]) => any} Instance */

/**
 * @type {{
 *   create: (service: string, locales: unknown, options: unknown) => Instance,
 *   canonicalLocales: (locales: unknown) => string[],
 *   supportedLocales: (locales: unknown, needsTables: boolean) => string[],
 *   supportedValues: (key: string) => string[],
 *   describeLocale: (tag: string, options: unknown) => Record<string, any>,
 * }}
 */
const { create, canonicalLocales, supportedLocales, supportedValues, describeLocale } = native;

/**
 * Adds properties that are not enumerable.
 * @param {object} target
 * @param {object} members
 */
function defineHidden(target, members) {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
}

/**
 * @param {string} name
 * @param {object} options
 * @param {string[]} options.methods
 * @param {string} [options.bound] The method that is read as a bound function. A class that has one can be called without new.
 * @param {boolean} [options.needsTables]
 * @param {(instance: Instance, text: unknown) => unknown} [options.segment]
 */
function createServiceClass(name, { methods, bound, needsTables = false, segment }) {
  /** @type {WeakMap<object, { instance: Instance, bound?: Function }>} */
  const states = new WeakMap();
  const getState = (/** @type {object} */ receiver) => {
    const state = states.get(receiver);
    if (!state) throw new TypeError(`Method of Intl.${name} called on incompatible receiver`);
    return state;
  };

  /** @param {unknown[]} args */
  function Service(...args) {
    if (!new.target && !bound) throw new TypeError(`Constructor Intl.${name} requires 'new'`);
    const object = Object.create((new.target ?? Service).prototype);
    states.set(object, { instance: create(name, args[0], args[1]) });
    return object;
  }
  Object.defineProperty(Service, 'name', { value: name });
  defineHidden(Service, { supportedLocalesOf: (/** @type {unknown} */ locales) => supportedLocales(locales, needsTables) });
  defineHidden(Service.prototype, { [Symbol.toStringTag]: `Intl.${name}` });
  for (const method of [...methods, 'resolvedOptions']) {
    defineHidden(Service.prototype, { [method](/** @type {unknown[]} */ ...args) { return getState(this).instance(method, ...args); } });
  }
  if (bound) {
    defineHidden(Service.prototype, {
      get [bound]() {
        const state = getState(this);
        return (state.bound ??= state.instance.bind(undefined, bound));
      },
    });
  }
  if (segment) defineHidden(Service.prototype, { segment(/** @type {unknown} */ text) { return segment(getState(this).instance, text); } });
  return Service;
}

/** @type {(instance: Instance, text: unknown) => unknown} */
function createSegments(instance, text) {
  const input = `${text}`;
  const isWordGranularity = instance('resolvedOptions').granularity === 'word';
  /** @type {number[]} */
  const lengths = instance('lengths', input);
  function* generateSegments() {
    let index = 0;
    for (const length of lengths) {
      const data = { segment: input.slice(index, index + length), index, input };
      yield isWordGranularity ? { ...data, isWordLike: /[\p{L}\p{N}]/u.test(data.segment) } : data;
      index += length;
    }
  }
  const result = {};
  defineHidden(result, {
    [Symbol.iterator]: generateSegments,
    containing(offset = 0) {
      for (const data of generateSegments()) if (data.index <= offset && offset < data.index + data.segment.length) return data;
      return undefined;
    },
  });
  return result;
}

class Locale {
  #properties;

  /**
   * @param {unknown} tag
   * @param {unknown} [options]
   */
  constructor(tag, options = undefined) {
    if (typeof tag !== 'string' && Object(tag) !== tag) throw new TypeError('First argument to Intl.Locale constructor must be a string or Intl.Locale object');
    this.#properties = describeLocale(`${tag}`, options);
  }

  maximize() { return new Locale(this.#properties.maximized); }
  minimize() { return new Locale(this.#properties.minimized); }
  toString() { return this.#properties.name; }

  static {
    const names = 'baseName calendar caseFirst collation firstDayOfWeek hourCycle language numberingSystem numeric region script variants';
    for (const name of names.split(' ')) {
      Object.defineProperty(this.prototype, name, { get() { return this.#properties[name]; }, configurable: true });
    }
    defineHidden(this.prototype, { [Symbol.toStringTag]: 'Intl.Locale' });
  }
}

const formatMethods = ['formatToParts', 'formatRange', 'formatRangeToParts'];

module.exports = {};
defineHidden(module.exports, {
  Collator: createServiceClass('Collator', { methods: [], bound: 'compare' }),
  DateTimeFormat: createServiceClass('DateTimeFormat', { methods: formatMethods, bound: 'format', needsTables: true }),
  ListFormat: createServiceClass('ListFormat', { methods: ['format', 'formatToParts'], needsTables: true }),
  Locale,
  NumberFormat: createServiceClass('NumberFormat', { methods: formatMethods, bound: 'format', needsTables: true }),
  PluralRules: createServiceClass('PluralRules', { methods: ['select', 'selectRange'] }),
  RelativeTimeFormat: createServiceClass('RelativeTimeFormat', { methods: ['format', 'formatToParts'], needsTables: true }),
  Segmenter: createServiceClass('Segmenter', { methods: [], segment: createSegments }),
  getCanonicalLocales: canonicalLocales,
  supportedValuesOf: supportedValues,
  [Symbol.toStringTag]: 'Intl',
});
