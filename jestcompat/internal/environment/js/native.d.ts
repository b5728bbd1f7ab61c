/** The values and functions that native.go passes to the files in this directory. */
export interface Native {
  name: string;
  /** The environment's options, as JSON. */
  settings: string;
  /** The values of each pragma in the test file's docblock, as JSON. */
  docblockPragmas: string;
  /** Whether the dialect has the features of these names. */
  features: Record<'environmentsTakeProjectConfig' | 'jsdomKeepsNodeClasses' | 'jsdomCancelsErrorEvents' | 'globalsWriteThroughToWindow', boolean>;
  root: string;
  testPath: string;
  /** The names of the globals that Node adds to the language's. */
  nodeGlobals: string[];
  /** Imports name, resolved from the first installed package among dependents, or else from the project. */
  importModule(name: string, ...dependents: string[]): Promise<any>;
  /** The synchronous form of importModule. */
  requireModule(name: string, ...dependents: string[]): any;
  /** Fails the running test as an uncaught exception does. */
  reportUncaught(error: unknown): void;
  /** Replaces the export conditions with which the test resolves packages. */
  setExportConditions(conditions: string[]): void;
  onTeardown(teardown: () => unknown): void;
}
