import { createService } from './service.js';

const server = createService().listen(Number(process.env.PORT ?? 3000), 'localhost', () => {
  console.log(`Try http://localhost:${server.address().port}/orders/1`);
});
