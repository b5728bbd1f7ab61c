// Start with `cloche dev server.js`, open the address that it prints, and edit any file here.
import { createServer } from 'node:http';
import { routes } from './routes.js';

const server = createServer(async (request, response) => {
  const route = routes.get(request.url);
  response.writeHead(route ? 200 : 404, { 'content-type': 'text/plain; charset=utf-8' });
  response.end(route ? await route() : 'Not found\n');
});

server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
