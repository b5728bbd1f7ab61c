// https://w3c.github.io/user-timing/ and https://w3c.github.io/performance-timeline/

const { createError, createUnsupportedFunction, validateFunction, validateNumber } = require('internal/errors');
const { now } = require('internal/schedule');

const { timeOrigin } = native;
const MAX_RESOURCES = 250;
let resourceCount = 0;
/** The entries that have not been cleared. @type {PerformanceEntry[]} */
let timeline = [];
/** The callback of each connected observer. @type {Set<(entry: PerformanceEntry) => void>} */
const listeners = new Set();

class PerformanceEntry {
  /** @param {string} name @param {string} entryType @param {number} startTime @param {number} duration @param {unknown} detail */
  constructor(name, entryType, startTime, duration, detail) {
    this.name = `${name}`;
    this.entryType = entryType;
    this.startTime = startTime;
    this.duration = duration;
    this.detail = detail ?? null;
  }

  toJSON() { return { ...this }; }
}

class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  constructor(name, options) { super(name, 'mark', validateNumber(options?.startTime ?? now(), 'startTime'), 0, options?.detail); }
}

class PerformanceMeasure extends PerformanceEntry {}

/** @param {PerformanceEntry[]} entries @param {string} [name] @param {string} [type] */
const selectEntries = (entries, name, type) => entries
  .filter((entry) => (name ?? entry.name) === entry.name && (type ?? entry.entryType) === entry.entryType)
  .sort((a, b) => a.startTime - b.startTime);

class PerformanceObserverEntryList {
  #entries;

  /** @param {PerformanceEntry[]} entries */
  constructor(entries) { this.#entries = entries; }
  getEntries() { return selectEntries(this.#entries); }
  /** @param {string} type */
  getEntriesByType(type) { return selectEntries(this.#entries, undefined, type); }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) { return selectEntries(this.#entries, name, type); }
}

class PerformanceObserver {
  static supportedEntryTypes = Object.freeze(['function', 'mark', 'measure', 'resource']);
  #callback;
  /** @type {string[]} */
  #types = [];
  /** @type {PerformanceEntry[]} */
  #pending = [];

  /** @param {Function} callback */
  constructor(callback) { this.#callback = validateFunction(callback, 'callback'); }

  /** @param {PerformanceEntry} entry */
  #onEntry = (entry) => {
    if (!this.#types.includes(entry.entryType)) return;
    this.#pending.push(entry);
    if (this.#pending.length > 1) return;
    require('timers').setImmediate(() => {
      if (this.#pending.length > 0) this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this);
    });
  };

  /** @param {{ entryTypes?: string[], type?: string, buffered?: boolean }} options */
  observe({ entryTypes, type = '', buffered } = {}) {
    if (!entryTypes && !type) throw createError('TypeError', 'ERR_MISSING_ARGS', 'The "options.entryTypes" and "options.type" arguments must be specified');
    this.#types = entryTypes ?? [...this.#types, type];
    listeners.add(this.#onEntry);
    if (buffered) selectEntries(timeline, undefined, type).forEach(this.#onEntry);
  }

  takeRecords() { return this.#pending.splice(0); }

  disconnect() {
    listeners.delete(this.#onEntry);
    this.#types = [];
    this.#pending = [];
  }
}

/** @param {PerformanceEntry} entry */
function recordEntry(entry) {
  const { entryType } = entry;
  if (entryType === 'resource') resourceCount++;
  if (entryType === 'resource' ? resourceCount <= MAX_RESOURCES : entryType !== 'function') timeline.push(entry);
  for (const listener of listeners) listener(entry);
  return entry;
}

/** @param {string | number | undefined} mark */
function getMarkTime(mark) {
  if (mark === undefined || typeof mark === 'number') return mark;
  const entry = timeline.findLast(({ name, entryType }) => name === mark && entryType === 'mark');
  if (!entry) throw new (require('internal/domexception').DOMException)(`The "${mark}" performance mark has not been set`, 'SyntaxError');
  return entry.startTime;
}

/** @param {string} type @param {string} [name] */
function clearEntries(type, name) {
  timeline = timeline.filter((entry) => entry.entryType !== type || (name ?? entry.name) !== entry.name);
}

/** @param {Function} original */
function timerify(original) {
  return new Proxy(validateFunction(original, 'fn'), {
    apply(target, receiver, args) {
      const start = now();
      const finish = () => recordEntry(new PerformanceEntry(target.name, 'function', start, now() - start, args));
      const result = target.apply(receiver, args);
      if (typeof result?.finally === 'function') return result.finally(finish);
      finish();
      return result;
    },
  });
}

/** @typedef {{ idle: number, active: number }} Utilization @param {Utilization} [later] @param {Utilization} [earlier] */
function eventLoopUtilization(later, earlier) {
  if (!earlier) [later, earlier] = [{ idle: native.getIdleTime(), active: now() - native.getIdleTime() }, later];
  const [idle, active] = [(later?.idle ?? 0) - (earlier?.idle ?? 0), (later?.active ?? 0) - (earlier?.active ?? 0)];
  return { idle, active, utilization: active / (idle + active) };
}

class Performance {
  get timeOrigin() { return timeOrigin; }
  get [Symbol.toStringTag]() { return 'Performance'; }

  /** @param {string} name @param {object} [options] */
  mark(name, options) { return recordEntry(new PerformanceMark(name, options)); }

  /** @param {string} name @param {any} [from] a mark, or options @param {string} [to] */
  measure(name, from, to) {
    const { start, end = to, duration, detail } = typeof from === 'object' ? { ...from } : /** @type {any} */ ({ start: from });
    const measureEnd = getMarkTime(end) ?? (duration === undefined || start === undefined ? now() : getMarkTime(start) + duration);
    const measureStart = getMarkTime(start) ?? (duration === undefined ? 0 : measureEnd - duration);
    return recordEntry(new PerformanceMeasure(name, 'measure', measureStart, measureEnd - measureStart, detail));
  }

  /**
   * Records a resource entry. undici calls this for each request.
   * @param {{ startTime: number, endTime: number }} timing @param {string} url @param {string} initiatorType
   */
  markResourceTiming({ startTime, endTime }, url, initiatorType) {
    return recordEntry(Object.assign(new PerformanceEntry(url, 'resource', startTime, endTime - startTime, null), { initiatorType }));
  }

  clearResourceTimings() {
    resourceCount = 0;
    clearEntries('resource');
  }

  /** @param {string} [name] */
  clearMarks(name) { clearEntries('mark', name); }
  /** @param {string} [name] */
  clearMeasures(name) { clearEntries('measure', name); }
  getEntries() { return selectEntries(timeline); }
  /** @param {string} type */
  getEntriesByType(type) { return selectEntries(timeline, undefined, type); }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) { return selectEntries(timeline, name, type); }
  toJSON() { return { timeOrigin }; }
}
Object.assign(Performance.prototype, { now, timerify, eventLoopUtilization });

module.exports = {
  performance: new Performance(),
  Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver, PerformanceObserverEntryList,
  timerify, eventLoopUtilization,
  createHistogram: createUnsupportedFunction('perf_hooks.createHistogram'),
  monitorEventLoopDelay: createUnsupportedFunction('perf_hooks.monitorEventLoopDelay'),
  constants: { NODE_PERFORMANCE_GC_MINOR: 1, NODE_PERFORMANCE_GC_MAJOR: 4, NODE_PERFORMANCE_GC_INCREMENTAL: 8, NODE_PERFORMANCE_GC_WEAKCB: 16 },
};
