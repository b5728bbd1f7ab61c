/**
 * Runs a query against the production database, which tests must never reach.
 * @param {string} sql
 * @param {unknown[]} parameters
 * @returns {Promise<any[]>}
 */
export async function query(sql, parameters) {
  throw new Error(`no database is configured for ${sql} with ${JSON.stringify(parameters)}`);
}
