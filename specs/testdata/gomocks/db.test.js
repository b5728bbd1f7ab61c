import { describe, expect, test } from 'vitest';
import { count } from './db.js';

describe('a module that Go has mocked', () => {
  test('answers from Go', () => {
    expect(count('users')).toBe(5);
  });
});
