import { startTracing } from './tracer.js';

/** @param {import('./tracer.js').Span} span */
function printSpan(span, indent = '') {
  console.log(`${indent}${span.name} ${span.duration.toFixed(1)} ms${span.error ? ` (${span.error})` : ''}`);
  for (const child of span.children) printSpan(child, `${indent}  `);
}

startTracing(printSpan);
