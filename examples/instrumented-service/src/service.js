import { createServer } from 'node:http';
import { describeOrder } from './orders.js';

export function createService() {
  return createServer(async (request, response) => {
    try {
      const order = await describeOrder(request.url.replace('/orders/', ''));
      response.setHeader('content-type', 'application/json').end(JSON.stringify(order));
    } catch (error) {
      response.writeHead(error instanceof RangeError ? 404 : 500).end();
    }
  });
}
