// Jest's environments, in which the global object is the window itself.

/** @type {import('./native').Native} */
const { name, settings, docblockPragmas, features, root, testPath, nodeGlobals, importModule, requireModule, onTeardown, setExportConditions } = native;
const { reserveGlobalContext } = require('./contexts.js');
const { createForwardingConsole, openHappyDOM, reportErrors, getUserAgentOptions } = require('./window.js');

/** @type {any} */
const global = globalThis;

/** The globals from before the window and any fake timers were installed. */
const originalGlobals = Object.create(null);
for (const key of [...nodeGlobals, 'Date']) {
  const descriptor = Object.getOwnPropertyDescriptor(global, key);
  if (descriptor) Object.defineProperty(originalGlobals, key, descriptor);
}
exports.originalGlobals = originalGlobals;

/** The Node globals that Jest keeps in a window. */
const retainedGlobals = ['Buffer', 'WebAssembly', 'console', 'global', 'process'];

/**
 * Copies the properties and the prototype of jsdom's window to the global object.
 * @param {any} window
 */
function copyWindowToGlobal(window) {
  for (const key of Reflect.ownKeys(window)) {
    if (typeof key === 'string' && retainedGlobals.includes(key)) continue;
    // jsdom keeps updating its private fields, through either object.
    /** @type {PropertyDescriptor | undefined} */
    const descriptor = typeof key === 'string' && key.startsWith('_')
      ? { get: () => window[key], set: (/** @type {unknown} */ value) => { window[key] = value; }, configurable: true }
      : Object.getOwnPropertyDescriptor(window, key);
    // The global object of a Node context ignores an assignment to a getter, also in strict code.
    if (descriptor?.get) descriptor.set ??= () => {};
    Reflect.defineProperty(global, key, descriptor ?? {});
  }
  Object.setPrototypeOf(global, Object.getPrototypeOf(window));
}

/** @param {any} options */
function openJSDOM({ html = '<!DOCTYPE html>', userAgent, ...options }) {
  const jsdom = requireModule('jsdom', 'jest-environment-jsdom');
  const { console } = global;
  const virtualConsole = createForwardingConsole(jsdom, { omitJSDOMErrors: true, jsdomErrors: 'none' });
  virtualConsole.on('jsdomError', (/** @type {unknown} */ error) => console.error(error));
  for (const key of nodeGlobals) if (!retainedGlobals.includes(key)) delete global[key];
  delete global[Symbol.toStringTag];
  const getContext = reserveGlobalContext();
  const dom = new jsdom.JSDOM(html, {
    pretendToBeVisual: true, runScripts: 'dangerously', url: 'http://localhost/', virtualConsole,
    ...getUserAgentOptions(jsdom, userAgent), ...options,
    beforeParse(/** @type {any} */ createdWindow) {
      // Without runScripts, jsdom creates no context.
      const window = getContext() ?? createdWindow;
      if (window !== global) copyWindowToGlobal(window);
      global.console = console;
    },
  });
  reportErrors(global);
  return dom;
}

/** @type {(config: any) => any} */
const getOptions = (config) => (config?.projectConfig ?? config)?.testEnvironmentOptions ?? {};

class NodeEnvironment {
  global = global;

  /** @param {any} config */
  constructor(config) {
    this.configuredExportConditions = getOptions(config).customExportConditions;
    this.customExportConditions = ['node', 'node-addons'];
  }

  async setup() {}
  async teardown() {}
  exportConditions() { return this.configuredExportConditions ?? this.customExportConditions; }
  getVmContext() { return global; }
}

class JSDOMEnvironment extends NodeEnvironment {
  /** @param {any} config */
  constructor(config) {
    super(config);
    this.customExportConditions = ['browser'];
    this.dom = openJSDOM(getOptions(config));
  }
}

/**
 * Returns the exports of an environment's package. Before Jest 28, that is the class itself.
 * @param {Function} Class
 */
const createPackageExports = (Class) => (features.environmentsTakeProjectConfig ? { __esModule: true, default: Class, TestEnvironment: Class } : Class);

exports.nodePackage = createPackageExports(NodeEnvironment);
exports.jsdomPackage = createPackageExports(JSDOMEnvironment);

/** @param {object} options */
async function setUpCustomEnvironment(options) {
  const exported = await importModule(name.replace('<rootDir>', root));
  const Environment = exported.default?.default ?? exported.default;
  if (typeof Environment !== 'function') throw new TypeError(`The test environment ${name} does not export a class.`);
  const projectConfig = { rootDir: root, globals: {}, testEnvironmentOptions: options };
  const config = features.environmentsTakeProjectConfig ? { globalConfig: { rootDir: root }, projectConfig } : projectConfig;
  const pragmas = Object.entries(JSON.parse(docblockPragmas) ?? {}).map(([key, values]) => [key, values.length > 1 ? values : values[0]]);
  const environment = new Environment(config, { console: global.console, docblockPragmas: Object.fromEntries(pragmas), testPath });
  if (environment.global !== global) {
    throw new Error(`The test environment ${name} is not supported: it must extend jest-environment-node or jest-environment-jsdom.`);
  }
  if (environment.handleTestEvent) throw new Error(`The test environment ${name} is not supported: it has a handleTestEvent method.`);
  setExportConditions(environment.exportConditions());
  await environment.setup();
  onTeardown(() => environment.teardown());
}

exports.setUp = async () => {
  const options = JSON.parse(settings) ?? {};
  if (name === 'jsdom') openJSDOM(options);
  else if (name === 'happy-dom') openHappyDOM(await importModule('happy-dom', '@happy-dom/jest-environment'), options, 'http://localhost/');
  else await setUpCustomEnvironment(options);
};
