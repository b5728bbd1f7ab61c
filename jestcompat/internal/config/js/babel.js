// Evaluates a Babel configuration for the "test" environment.

/** @typedef {Record<string, any>} Config */

/**
 * Implements api.env for the environment "test".
 * @param {any} [expected] A name, a list of names, or a predicate.
 */
function matchEnv(expected) {
  if (expected === undefined) return 'test';
  return typeof expected === 'function' ? expected('test') : [expected].flat().includes('test');
}

/** @param {() => unknown} callback */
const callNow = (callback) => callback();

/** The argument of a configuration that is a function. */
const api = {
  version: '7.0.0',
  assertVersion() {},
  cache: Object.assign(() => {}, { forever() {}, never() {}, using: callNow, invalidate: callNow }),
  caller: (/** @type {(caller: Config) => unknown} */ callback) => callback({ name: 'babel-jest', supportsStaticESM: false, supportsDynamicImport: false }),
  env: matchEnv,
};

/** @param {any} exported A configuration, or a function that returns one. */
const resolveConfig = (exported) => (typeof exported === 'function' ? exported(api) : exported) ?? {};

/**
 * Lists the presets and plugins of config, including those of env.test and of every override.
 * @param {Config} config
 * @returns {{ name: string, options: Config }[]}
 */
function listPlugins(config) {
  const plugins = [...(config.presets ?? []), ...(config.plugins ?? []), config.extends].filter(Boolean).map((entry) => {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    return { name: typeof name === 'string' ? name : 'an inline plugin', options };
  });
  return [...plugins, ...[config.env?.test, ...(config.overrides ?? [])].filter(Boolean).flatMap(listPlugins)];
}

module.exports = { listPlugins, resolveConfig };
