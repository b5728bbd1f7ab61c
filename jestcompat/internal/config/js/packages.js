// Replacements for the packages that configuration files import.
const { mergeConfig } = require('./merge.js');

/** @typedef {Record<string, any>} Config */

/** @param {unknown} config */
const identity = (config) => config;

/**
 * Replaces $NAME, ${NAME}, ${NAME:-fallback} and ${NAME:+alternative}, also without the colon. \$ is a dollar sign.
 * @param {string} text
 * @param {Record<string, string | undefined>} variables
 * @param {string[]} expandingNames The variables that are being expanded. A circular reference to one expands to "".
 * @returns {string}
 */
function expandVariables(text, variables, expandingNames) {
  const reference = /\\\$|\$([a-z_]\w*)|\$\{(\w+)(?::?([-+])((?:[^{}]|\{[^{}]*\})*))?\}/gi;
  return text.replace(reference, (match, bare, braced, operator, operand) => {
    if (match === '\\$') return '$';
    const name = bare ?? braced;
    const value = require('process').env[name] ?? (expandingNames.includes(name) ? '' : expandVariables(variables[name] ?? '', variables, [...expandingNames, name]));
    return operator === (value ? '+' : '-') ? expandVariables(operand, variables, expandingNames) : value;
  });
}

/**
 * @param {string} path
 * @returns {Record<string, string | undefined>}
 */
function readEnvFile(path) {
  const text = require('fs').readFileSync(path, 'utf8');
  if (text.includes('\0')) throw new Error(`${path} contains NUL bytes, as UTF-16 text does: save it as UTF-8`);
  return require('util').parseEnv(text);
}

/**
 * Reads the variables of .env files, as Vite's function of this name does.
 * @param {string} mode
 * @param {string} dir
 * @param {string | string[]} prefixes
 */
function loadEnv(mode, dir, prefixes = 'VITE_') {
  const fs = require('fs');
  const files = ['.env', '.env.local', `.env.${mode}`, `.env.${mode}.local`]
    .map((name) => require('path').resolve(dir, name))
    .filter((path) => fs.statSync(path, { throwIfNoEntry: false })?.isFile());
  const variables = Object.assign({}, ...files.map(readEnvFile));
  const expanded = Object.keys(variables).map((name) => [name, expandVariables(variables[name], variables, [name])]);
  const all = [...expanded, ...Object.entries(require('process').env)];
  return Object.fromEntries(all.filter(([name]) => [prefixes].flat().some((prefix) => name.startsWith(prefix))));
}

const vite = {
  defineConfig: identity,
  mergeConfig,
  loadEnv,
  normalizePath: (/** @type {string} */ path) => require('path').posix.normalize(path.replaceAll('\\', '/')),
  defaultClientConditions: ['module', 'browser', 'development|production'],
  defaultServerConditions: ['module', 'node', 'development|production'],
};

/**
 * Returns the exports of vitest/config, given the defaults of the project's version.
 * @param {{include: string[], exclude: string[], coverageExclude: ?string[], coverageExtensions: ?string[], listsFakedAPIs: boolean}} defaults
 */
function createVitestConfigModule({ include, exclude, coverageExclude, coverageExtensions, listsFakedAPIs }) {
  const coverage = {
    exclude: coverageExclude ?? [],
    reporter: ['text', 'html', 'clover', 'json'],
    ...(coverageExtensions && { extension: coverageExtensions }),
  };
  const toFake = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'setImmediate', 'clearImmediate', 'Date'];
  return {
    defineConfig: identity,
    defineProject: identity,
    defineWorkspace: identity,
    mergeConfig,
    defaultInclude: include,
    defaultExclude: exclude,
    coverageConfigDefaults: coverage,
    configDefaults: {
      include,
      exclude,
      coverage,
      fakeTimers: listsFakedAPIs ? { toFake } : {},
      forceRerunTriggers: ['**/package.json', '**/{vitest,vite}.config.*'],
      reporters: ['default'],
      watchExclude: ['**/node_modules/**', '**/dist/**'],
    },
  };
}

const jestConfig = {
  defineConfig: identity,
  mergeConfig,
  defaults: {
    coveragePathIgnorePatterns: ['/node_modules/'],
    coverageReporters: ['json', 'text', 'lcov', 'clover'],
    moduleDirectories: ['node_modules'],
    moduleFileExtensions: ['js', 'mjs', 'cjs', 'jsx', 'ts', 'mts', 'cts', 'tsx', 'json', 'node'],
    modulePathIgnorePatterns: [],
    setupFiles: [],
    setupFilesAfterEnv: [],
    testMatch: ['**/__tests__/**/*.?([mc])[jt]s?(x)', '**/?(*.)+(spec|test).?([mc])[jt]s?(x)'],
    testPathIgnorePatterns: ['/node_modules/'],
    transformIgnorePatterns: ['/node_modules/', '\\.pnp\\.[^\\/]+$'],
    watchPathIgnorePatterns: [],
  },
};

/**
 * @param {string} name A ts-jest preset, such as "js-with-ts-esm" or "JsWithBabelLegacy".
 * @param {Config} options
 */
function createTSJestPreset(name, options = {}) {
  const esm = /esm/i.test(name);
  const sources = /with-?ts/i.test(name) ? '^.+\\.m?[tj]sx?$' : '^.+\\.m?tsx?$';
  return {
    ...(esm && { extensionsToTreatAsEsm: ['.ts', '.tsx', '.mts'] }),
    transform: {
      ...(/babel/i.test(name) && { '^.+\\.m?jsx?$': 'babel-jest' }),
      [sources]: ['ts-jest', { ...options, ...(esm && { useESM: true }) }],
    },
  };
}

/**
 * @param {Record<string, string[]>} paths
 * @param {{prefix?: string, useESM?: boolean}} options
 */
function pathsToModuleNameMapper(paths, { prefix = '', useESM = false } = {}) {
  /** @type {Record<string, string[] | string>} */
  const mapper = {};
  const base = prefix === '' || prefix.endsWith('/') ? prefix : `${prefix}/`;
  for (const [name, targets] of Object.entries(paths)) {
    const source = name.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace('*', '(.*)');
    const mapped = targets.map((target) => base + target.replace('*', () => '$1'));
    if (useESM && name.includes('*')) mapper[`^${source}\\.js$`] = mapped;
    mapper[`^${source}$`] = mapped;
  }
  if (useESM) mapper['^(\\.{1,2}/.*)\\.js$'] = '$1';
  return mapper;
}

/** @type {Config} */
const tsJest = { pathsToModuleNameMapper };
/** @type {Config} */
const tsJestPresets = {};
for (const [kind, key] of [['Default', 'defaults'], ['JsWithTs', 'jsWithTs'], ['JsWithBabel', 'jsWithBabel']]) {
  for (const variant of ['', 'Legacy', 'Esm', 'EsmLegacy']) {
    tsJest[`create${kind}${variant}Preset`] = (/** @type {Config} */ options) => createTSJestPreset(kind + variant, options);
    tsJestPresets[key + variant.replace('Esm', 'ESM')] = createTSJestPreset(kind + variant);
  }
}

/**
 * Creates the exports of a plugin package whose only effect is to add the result of configure to the configuration.
 * @param {(options: Config) => Config} configure
 * @param {string[]} names The named exports of the plugin function, besides default.
 */
function createPluginPackage(configure, ...names) {
  const createPlugin = (options = {}) => ({ name: 'cloche', config: () => configure(options) });
  return Object.assign(createPlugin, Object.fromEntries(['default', ...names].map((name) => [name, createPlugin])));
}

/** @param {string} importSource */
const configureJSX = (importSource) => (/** @type {Config} */ options) => ({
  oxc: { jsx: { runtime: options.jsxRuntime ?? 'automatic', importSource: options.jsxImportSource ?? importSource } },
});

const preactAliases = {
  'react-dom/test-utils': 'preact/test-utils', 'react-dom': 'preact/compat', 'react/jsx-runtime': 'preact/jsx-runtime', react: 'preact/compat',
};

/**
 * Creates the exports of a plugin package that has no effect on tests.
 * @param {string[]} names
 */
const createNoOpPluginPackage = (...names) => createPluginPackage(() => ({}), ...names);

module.exports = {
  createVitestConfigModule,
  loadEnv,
  createTSJestPreset,
  packages: {
    vite,
    jest: jestConfig,
    'jest-config': jestConfig,
    'ts-jest': tsJest,
    'ts-jest/presets': tsJestPresets,
    'vite-tsconfig-paths': createPluginPackage(() => ({ resolve: { tsconfigPaths: true } })),
    '@vitejs/plugin-react': createPluginPackage(configureJSX('react')),
    '@vitejs/plugin-react-oxc': createPluginPackage(configureJSX('react')),
    '@vitejs/plugin-react-swc': createPluginPackage(configureJSX('react')),
    // It transforms only .vue files, and importing one of those is an error.
    '@vitejs/plugin-vue': createNoOpPluginPackage(),
    '@preact/preset-vite': createPluginPackage((options) => ({
      ...configureJSX('preact')(options),
      resolve: { alias: options.reactAliasesEnabled === false ? {} : preactAliases },
    }), 'preact'),
    '@codecov/vite-plugin': createNoOpPluginPackage('codecovVitePlugin'),
    '@tailwindcss/vite': createNoOpPluginPackage(),
    'rollup-plugin-visualizer': createNoOpPluginPackage('visualizer'),
    'unplugin-dts/vite': createNoOpPluginPackage(),
    'unplugin-swc': createPluginPackage(() => ({ esbuild: false, oxc: false }), 'vite'),
    'vite-plugin-checker': createNoOpPluginPackage('checker'),
    'vite-plugin-dts': createNoOpPluginPackage(),
    'vite-plugin-externalize-deps': createNoOpPluginPackage('externalizeDeps'),
  },
};
