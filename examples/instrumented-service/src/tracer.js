import { AsyncLocalStorage } from 'node:async_hooks';
import { join } from 'node:path';
import { hook } from 'cloche:instrument';

/** @typedef {{ name: string, start: number, duration?: number, error?: unknown, children: Span[] }} Span */

/** @type {AsyncLocalStorage<Span>} */
const currentSpan = new AsyncLocalStorage();

/** @param {string} name @returns {Span} */
function startSpan(name) {
  const span = { name, start: performance.now(), children: [] };
  currentSpan.getStore()?.children.push(span);
  return span;
}

/** @param {Span} span */
function endSpan(span) {
  span.duration = performance.now() - span.start;
  return span;
}

/** @param {string} name @returns {import('cloche:instrument').Callbacks} */
const createSpanCallbacks = (name) => ({
  start(call) {
    call.span = startSpan(name);
    // The store applies to the call and everything that it starts, but not to its caller.
    currentSpan.enterWith(call.span);
  },
  error(call) { call.span.error = call.error; },
  end(call) { endSpan(call.span); },
});

/**
 * Traces each request, until the returned function is called.
 * @param {(request: Span) => void} reportSpan
 */
export function startTracing(reportSpan) {
  const hooks = [
    hook({ builtin: 'http' }, (http) => {
      http.replace('Server.prototype.emit', (emit) => function (event, ...args) {
        if (event !== 'request') return emit.call(this, event, ...args);
        const [request, response] = args;
        const span = startSpan(`${request.method} ${request.url}`);
        response.on('finish', () => reportSpan(endSpan(span)));
        return currentSpan.run(span, () => emit.call(this, event, ...args));
      });
    }),
    // A package is matched as { package: 'pg', versions: '^8' }.
    hook({ file: join(import.meta.dirname, 'orders.js') }, (orders) => orders.wrap('describeOrder', createSpanCallbacks('describeOrder'))),
    hook({ file: join(import.meta.dirname, 'table.js') }, (table) => table.wrap('Table.prototype.find', createSpanCallbacks('Table.find'))),
  ];
  return () => hooks.forEach((registration) => registration.remove());
}
