import { query } from './db.js';

/** @typedef {{ id: number, name: string }} User */

/**
 * This module state leaks between tests that share a realm.
 * @type {Map<number, User>}
 */
const cache = new Map();

/**
 * @param {number} id
 * @returns {Promise<User>}
 */
export async function findUser(id) {
  if (!cache.has(id)) {
    const [user] = await query('SELECT id, name FROM users WHERE id = ?', [id]);
    if (!user) throw new Error(`no user ${id}`);
    cache.set(id, user);
  }
  return cache.get(id);
}

/** @param {number} id */
export async function greet(id) {
  const { name } = await findUser(id);
  return `${process.env.GREETING ?? 'Hello'}, ${name}!`;
}
