import { setTimeout as sleep } from 'node:timers/promises';

/** A fake database client. */
export class Table {
  #rows;

  /** @param {Record<string, any>} rows */
  constructor(rows) {
    this.#rows = new Map(Object.entries(rows));
  }

  /** @param {string} id */
  async find(id) {
    await sleep(5);
    if (!this.#rows.has(id)) throw new RangeError(`no row ${id}`);
    return this.#rows.get(id);
  }
}
