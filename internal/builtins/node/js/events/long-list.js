// Modifies a long listener array in place, because copying or fully searching it for each change would take quadratic time.
// It modifies only its own copies, so an emit that started while the array was short is unaffected.

/** @typedef {Function & { listener?: Function }} Listener */
/** @typedef {{ counts: Map<Function, number>, length: number, last: Listener | undefined }} Summary */

/**
 * For each array, the number of occurrences of each function, direct or wrapped, among its first `length` elements.
 * @type {WeakMap<Listener[], Summary>}
 */
const summaries = new WeakMap();

/** @param {Summary} summary @param {Function} key @param {number} delta */
function adjustCount({ counts }, key, delta) {
  const count = (counts.get(key) ?? 0) + delta;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}

/**
 * Records that `element` was added to (`delta` is 1) or removed from (-1) `listeners`.
 * @param {Summary} summary @param {Listener[]} listeners @param {Listener} element @param {number} delta
 */
function recordChange(summary, listeners, element, delta) {
  adjustCount(summary, element, delta);
  if (element.listener) adjustCount(summary, element.listener, delta);
  summary.length += delta;
  summary.last = listeners[summary.length - 1];
}

/**
 * Updates and returns the summary of `events[name]`. An array without a valid summary is replaced by a copy.
 * @param {any} events @param {string | symbol} name
 */
function updateSummary(events, name) {
  let listeners = /** @type {Listener[]} */ (events[name]);
  let summary = summaries.get(listeners);
  if (summary === undefined || listeners[summary.length - 1] !== summary.last) {
    listeners = listeners.slice();
    summary = { counts: new Map(), length: 0, last: undefined };
    events[name] = listeners;
    summaries.set(listeners, summary);
  }
  while (summary.length < listeners.length) recordChange(summary, listeners, listeners[summary.length], 1);
  return summary;
}

/**
 * Returns the last index of `listener` or a wrapper of it, or -1. `count` only selects the search strategy.
 * @param {Listener[]} listeners @param {Listener} listener @param {number | undefined} count
 */
function findListener(listeners, listener, count) {
  const matches = (/** @type {Listener} */ element) => element === listener || element.listener === listener;
  if (matches(listeners[listeners.length - 1])) return listeners.length - 1;
  if (count === undefined) return listeners.lastIndexOf(listener);
  if (count === 1) {
    const index = matches(listeners[0]) ? 0 : listeners.indexOf(listener);
    if (index >= 0) return index;
  }
  return listeners.findLastIndex(matches);
}

/** Removes the last occurrence of `listener` from `events[name]`, and returns that element. @param {any} events @param {string | symbol} name @param {Listener} listener @returns {Listener | undefined} */
exports.remove = (events, name, listener) => {
  const summary = updateSummary(events, name);
  const listeners = events[name];
  const index = findListener(listeners, listener, summary.counts.get(listener));
  if (index < 0) return undefined;
  const removed = index === 0 ? listeners.shift() : listeners.splice(index, 1)[0];
  recordChange(summary, listeners, removed, -1);
  return removed;
};

/** @param {any} events @param {string | symbol} name @param {Listener} listener */
exports.prepend = (events, name, listener) => {
  const summary = updateSummary(events, name);
  events[name].unshift(listener);
  recordChange(summary, events[name], listener, 1);
};
