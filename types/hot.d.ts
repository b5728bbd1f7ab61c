/** `import.meta.hot`, which is defined under `cloche dev` and package hotreload. */

type HotNamespace = Record<string, any>;

interface HotEvents {
  'vite:beforeUpdate': HotUpdate;
  'vite:afterUpdate': HotUpdate;
  'vite:beforePrune': { type: 'prune'; paths: string[] };
  'vite:invalidate': { path: string; message?: string };
  'vite:error': { type: 'error'; err: { message: string; stack: string; frame: string } };
}

interface HotUpdate {
  type: 'update';
  /** Each path is a module's URL. */
  updates: { type: 'js-update'; path: string; acceptedPath: string; timestamp: number }[];
}

interface HotContext {
  /** The same object for every version of the module. */
  readonly data: Record<string, any>;

  /** Accepts updates of this module: its importers are not re-evaluated, and see the new bindings. */
  accept(callback?: (module: HotNamespace) => void): void;
  /** Accepts updates of `dependency`: this module is not re-evaluated. */
  accept(dependency: string, callback?: (module: HotNamespace) => void): void;
  /** In `modules`, the entry of each dependency that was not updated is undefined. */
  accept(dependencies: readonly string[], callback?: (modules: (HotNamespace | undefined)[]) => void): void;
  /** Like `accept(callback)` if `names` covers every export. Otherwise the importers are re-evaluated. */
  acceptExports(names: string | readonly string[], callback?: (module: HotNamespace) => void): void;

  /** Runs `callback` after the next version is linked and before it is evaluated. A returned promise is awaited. A second call replaces the callback. */
  dispose(callback: (data: Record<string, any>) => unknown): void;
  /** Runs `callback` after `dispose` when the module has no importers left. */
  prune(callback: (data: Record<string, any>) => unknown): void;
  /** Propagates the update in progress to the importers of a self-accepting module. */
  invalidate(message?: string): void;

  on<Name extends keyof HotEvents>(event: Name, listener: (payload: HotEvents[Name]) => void): void;
  off<Name extends keyof HotEvents>(event: Name, listener: (payload: HotEvents[Name]) => void): void;
}

interface ImportMeta {
  readonly hot?: HotContext;
}
