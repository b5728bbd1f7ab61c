/** Reversible patches of modules, and load timings. See docs/reference/instrumentation.md. */
declare module 'cloche:instrument' {
  /** A package's entry or files, a file of the application, or a built-in. */
  export type Match =
    | {
        /** The package name, with a subpath as in `react-dom/server` if the package has several entries. */
        package: string;
        /** An npm version range. */
        versions?: string;
        /** Makes `versions` also match prereleases that it does not name. */
        prerelease?: boolean;
        /** A path or a glob within the package. Without it, the package's entry matches. */
        file?: string;
      }
    | {
        /** A path, absolute or relative to the working directory. */
        file: string;
      }
    | { builtin: string };

  /** One copy of a module. Every change made through it is undone when the hook is removed. */
  export interface Module {
    /** The package's or the built-in's name. */
    readonly name?: string;
    readonly version?: string;
    /** The package's directory. */
    readonly baseDir?: string;
    /** The module's path in its package, with forward slashes. */
    readonly file?: string;
    readonly url: string;
    readonly format: 'module' | 'commonjs' | 'builtin';
    /** The exports as importers see them. Assigning to an export replaces it. */
    readonly exports: Record<string, any>;
    /**
     * Reports each call of the function at `path` to `callbacks`.
     * @param path An export name, or a property path such as `Client.prototype.query`.
     * In CommonJS, `default` is `module.exports`.
     */
    wrap(path: string, callbacks: Callbacks): void;
    /** Replaces the value at `path` with the result of `replace`. */
    replace<T = any>(path: string, replace: (original: T) => T): void;
  }

  /** An exception from a callback becomes a process warning, and the call continues. */
  export interface Callbacks {
    start?(call: Call): void;
    /** Called before `end` if the call failed. */
    error?(call: Call): void;
    /** Called once: when the function returns or throws, its promise settles, or it invokes its callback. */
    end?(call: Call): void;
    /** The index of a Node-style callback among the arguments; a negative one counts from the end. */
    callback?: number;
    /** The name of a tracing channel of `node:diagnostics_channel` to publish calls on. */
    channel?: string;
  }

  /** The same object for every callback of one call. Callbacks and subscribers may add properties. */
  export interface Call {
    readonly path: string;
    readonly self: any;
    /** `start` may change the arguments. */
    arguments: any[];
    readonly moduleName?: string;
    readonly moduleVersion?: string;
    readonly result?: any;
    readonly error?: any;
    [own: string | symbol]: any;
  }

  export interface Removable extends Disposable {
    /** A second call does nothing. */
    remove(): void;
  }

  /**
   * Calls `patch` for every copy of a matching module: after the module is evaluated and before its
   * importers are, or immediately if it is already loaded. `patch` may return a function that undoes
   * its other changes. If it throws, its changes are undone and a warning is emitted.
   */
  export function hook(match: Match, patch: (module: Module) => void | (() => void)): Removable;

  /** A completed loading step. Times are in milliseconds. */
  export interface ModuleEvent {
    step: 'resolve' | 'load' | 'compile' | 'link' | 'evaluate';
    /** Absent after a failed resolution. */
    url?: string;
    format?: string;
    /** Relative to the Unix epoch, like `Date.now()`. */
    start: number;
    duration: number;
    /** `duration` minus nested steps. */
    self: number;
    error?: unknown;
    /** For `load`: the source's length in bytes. */
    size?: number;
    /** This and the following fields are set only for `resolve`. */
    specifier?: string;
    parentURL?: string;
    route?: 'import' | 'import()' | 'require' | 'resolve';
    /** The line of the request in the importer, or 0 if unknown. */
    line?: number;
  }

  export function onModuleEvent(listener: (event: ModuleEvent) => void): Removable;
}
