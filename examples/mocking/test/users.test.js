// No test cleans up after itself. package.json configures one realm per test;
// with `--isolate=file`, the first test's cache entry and environment variable fail the others.
import { expect, test, vi } from 'vitest';
import { query } from '../src/db.js';
import { findUser, greet } from '../src/users.js';

vi.mock('../src/db.js');

test('greets in the configured language', async () => {
  process.env.GREETING = 'Bonjour';
  query.mockResolvedValue([{ id: 1, name: 'Camille' }]);

  expect(await greet(1)).toBe('Bonjour, Camille!');
});

test('greets in English by default', async () => {
  query.mockResolvedValue([{ id: 1, name: 'Sam' }]);

  expect(await greet(1)).toBe('Hello, Sam!');
});

test('queries the database once for each user', async () => {
  query.mockResolvedValue([{ id: 1, name: 'Sam' }]);

  await findUser(1);
  await findUser(1);

  expect(query).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('FROM users'), [1]);
});

test('rejects an unknown user', async () => {
  query.mockResolvedValue([]);

  await expect(findUser(1)).rejects.toThrow('no user 1');
});
