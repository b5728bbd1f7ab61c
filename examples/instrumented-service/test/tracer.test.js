import { once } from 'node:events';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { describeOrder } from '../src/orders.js';
import { createService } from '../src/service.js';
import { startTracing } from '../src/tracer.js';

const server = createService();
beforeEach(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterEach(() => void server.close());

/** Sends a request for `path`, and returns its trace. */
async function traceRequest(path) {
  const { promise, resolve } = Promise.withResolvers();
  const stop = startTracing(resolve);
  await (await fetch(`http://127.0.0.1:${server.address().port}${path}`)).text();
  return promise.finally(stop);
}

test('nests the spans of a request', async () => {
  expect(await traceRequest('/orders/1')).toMatchObject({
    name: 'GET /orders/1',
    children: [{ name: 'describeOrder', children: [{ name: 'Table.find' }, { name: 'Table.find' }] }],
  });
});

test('records a failure', async () => {
  const { children: [span] } = await traceRequest('/orders/2');
  expect(span.error).toEqual(new RangeError('no row 2'));
});

test('restores the original export for importers', () => {
  const original = describeOrder;
  const stop = startTracing(() => {});
  expect(describeOrder).not.toBe(original);
  stop();
  expect(describeOrder).toBe(original);
});
