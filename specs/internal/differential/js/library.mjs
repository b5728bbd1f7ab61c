// What generated ES modules import: a live binding, and a function that changes it.

export let counter = 0;

/** @this {unknown} @param {unknown[]} values */
export function increment(...values) {
  counter += 1 + values.length;
  return typeof this;
}

/** Node evaluates this module once for many programs. */
export function reset() {
  counter = 0;
}
