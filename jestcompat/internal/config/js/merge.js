// Merges configurations: Vite's mergeConfig and the config hooks of its plugins, and Jest's presets.

/** @typedef {Record<string, any>} Config */

/**
 * Returns the argument of a configuration that is a function.
 * @param {string} mode
 */
const createConfigEnv = (mode) => ({ command: 'serve', mode, isSsrBuild: false, isPreview: false });

/** @param {any} value */
const isObject = (value) => Object.prototype.toString.call(value) === '[object Object]';

/** @param {any} alias */
const toAliasList = (alias) =>
  Array.isArray(alias) ? alias : Object.entries(alias).map(([find, replacement]) => ({ find, replacement }));

/**
 * Implements Vite's mergeConfig: objects are merged recursively, arrays are concatenated, and the aliases of overrides come first.
 * @param {Config} defaults
 * @param {Config} overrides
 * @returns {Config}
 */
function mergeConfig(defaults, overrides) {
  if (typeof defaults === 'function' || typeof overrides === 'function') {
    throw new Error('Cannot merge config in form of callback');
  }
  const merged = { ...defaults };
  for (const [key, value] of Object.entries(overrides ?? {})) {
    const existing = merged[key];
    if (value === undefined || value === null) continue;
    if (existing === undefined || existing === null) merged[key] = value;
    else if (key === 'alias') merged[key] = [...toAliasList(value), ...toAliasList(existing)];
    else if (Array.isArray(existing) || Array.isArray(value)) merged[key] = [existing, value].flat();
    else merged[key] = isObject(existing) && isObject(value) ? mergeConfig(existing, value) : value;
  }
  return merged;
}

/**
 * @param {any} exported A configuration, a promise of one, or a function that returns either.
 * @param {string} mode
 */
async function resolveConfig(exported, mode) {
  const value = await exported;
  return typeof value === 'function' ? value(createConfigEnv(mode)) : value;
}

/**
 * Merges an inline project over the configuration that it extends, without that configuration's name and list of projects.
 * @param {Config} base
 * @param {Config} project
 */
function extendProject(base, project) {
  const test = { ...base.test, projects: undefined, workspace: undefined, name: undefined };
  return mergeConfig({ ...base, test }, project);
}

/**
 * Awaits and flattens a nested list of plugins, and drops its falsy entries.
 * @param {any} plugins
 * @returns {Promise<Config[]>}
 */
async function flattenPlugins(plugins) {
  const value = await plugins;
  if (!Array.isArray(value)) return value ? [value] : [];
  return (await Promise.all(value.map(flattenPlugins))).flat();
}

/**
 * Runs the plugins' config hooks, and lists the names of those that would resolve, load or transform modules.
 * @param {Config} config
 * @param {string} mode
 */
async function applyPlugins(config, mode) {
  let result = { ...config };
  const unsupported = [];
  for (const plugin of await flattenPlugins(result.plugins)) {
    const { apply = 'serve' } = plugin;
    if (typeof apply === 'function' ? !apply(result, createConfigEnv(mode)) : apply !== 'serve') continue;
    if (plugin.transform || plugin.load || plugin.resolveId) {
      unsupported.push(String(plugin.name));
    } else if (plugin.config) {
      result = mergeConfig(result, await (plugin.config.handler ?? plugin.config).call({}, result, createConfigEnv(mode)));
    }
  }
  return { config: result, unsupported };
}

/**
 * Merges options over a Jest preset.
 * @param {Config} preset
 * @param {Config} options
 */
function applyPreset(preset, options) {
  const merged = { ...preset, ...options };
  for (const key of ['setupFiles', 'setupFilesAfterEnv', 'modulePathIgnorePatterns']) {
    if (preset[key] && options[key]) merged[key] = [...preset[key], ...options[key]];
  }
  // The project's own patterns are tried first, and keep their own values.
  for (const key of ['moduleNameMapper', 'transform']) {
    if (preset[key] && options[key]) merged[key] = Object.assign({}, options[key], preset[key], options[key]);
  }
  if (preset.globals && options.globals) merged.globals = mergeConfig(preset.globals, options.globals);
  return merged;
}

/**
 * Returns a copy of options with a value at a path of keys. The objects along the path are copied too.
 * @param {unknown} options
 * @param {string[]} path
 * @param {unknown} value
 * @returns {unknown}
 */
function assignAtPath(options, [key, ...rest], value) {
  if (key === undefined) return value;
  const object = /** @type {Config} */ (isObject(options) ? options : {});
  return { ...object, [key]: assignAtPath(object[key], rest, value) };
}

module.exports = { applyPlugins, applyPreset, assignAtPath, extendProject, mergeConfig, resolveConfig };
