/** Realms created from JavaScript. Each has its own globals, built-in modules, module registry and timers. */
declare module 'cloche:realm' {
  /** The subset of AbortSignal that is used, so that this file needs neither the DOM's types nor Node's. */
  interface Signal {
    readonly aborted: boolean;
    readonly reason: unknown;
    addEventListener(type: 'abort', listener: () => void): void;
    removeEventListener(type: 'abort', listener: () => void): void;
  }

  export interface RealmOptions {
    /** Closes the realm. Its unfinished imports reject with an AbortError. */
    signal?: Signal;
    /** `cwd`, `env` and `argv` default to those of the parent realm. */
    cwd?: string;
    env?: Record<string, string | undefined>;
    argv?: string[];
    /** Export conditions to add. */
    conditions?: string[];
    /** Properties for the realm's global object. */
    globals?: Record<string, unknown>;
    /** Modules by bare specifier. They take precedence over packages. */
    modules?: Record<string, object>;
    hooks?: Hooks;
    /** Adds properties to a module's import.meta when it is first read. */
    importMeta?(meta: { url: string; [field: string]: unknown }): void;
    /** Receives the exceptions and rejections that the realm does not handle. By default they are uncaught in the parent realm. */
    onError?(error: unknown): void;
  }

  export interface ResolveContext {
    parentURL?: string;
    conditions: string[];
    /** Absent for require. */
    importAttributes?: Record<string, string>;
  }

  export interface LoadContext {
    format?: string;
    conditions: string[];
    importAttributes?: Record<string, string>;
  }

  export interface Resolved { url: string; format?: string; shortCircuit?: boolean }
  export interface Loaded { format?: string; source?: string | ArrayBuffer | ArrayBufferView | null; shortCircuit?: boolean }

  /**
   * The hooks of module.registerHooks. They are synchronous, and serve import, require and both resolve
   * functions. A hook calls `next`, which ends in the default loader, or sets `shortCircuit`.
   */
  export interface Hooks {
    resolve?(specifier: string, context: ResolveContext, next: (specifier: string, context?: Partial<ResolveContext>) => Resolved): Resolved;
    /** `exports` creates a module from an object whose keys need not be known in advance. */
    load?(url: string, context: LoadContext, next: (url: string, context?: Partial<LoadContext>) => Loaded): Loaded | { exports: object };
  }

  export interface Limits {
    /** Milliseconds, after which the call fails with ERR_SCRIPT_EXECUTION_TIMEOUT. The realm stays open. */
    timeout?: number;
    /** Aborts the call with an AbortError. The realm stays open. */
    signal?: Signal;
  }

  export interface From {
    /** The file that the specifier is relative to, as an absolute path or a URL. The default is the working directory. */
    parent?: string | { href: string };
  }

  export class Realm {
    constructor(options?: RealmOptions);
    readonly globalThis: Record<string, any>;
    readonly closed: boolean;
    /** Set if the realm has closed itself with process.exit. */
    readonly exitCode: number | undefined;

    import(specifier: string, options?: From & Limits & { with?: Record<string, string> }): Promise<any>;
    require(specifier: string, options?: From): any;
    /** Runs a global script, and returns its completion value. */
    evaluate(code: string, options?: Limits & { filename?: string }): any;
    /** The hooks registered last run first. */
    registerHooks(hooks: Hooks): { deregister(): void } & Disposable;
    /** Makes the next request for each module whose URL satisfies `filter`, by default all, load it again. */
    clearCache(filter?: (url: string) => boolean): void;
    /** Gives the realm an empty module registry until `restore` is called. Calls nest. */
    isolateModules(): { restore(): void } & Disposable;
    /** Stops the realm's timers, sockets, subprocesses, promise jobs, imports and child realms. Its values stay readable. */
    close(): void;
    [Symbol.dispose](): void;
  }

  /** Lines and columns start at 1; line 0 means unknown. */
  export interface Position { file: string; line: number; column: number }

  export interface Explanation {
    phase: 'parse' | 'load' | 'link' | 'evaluate';
    fault: 'module' | 'loader' | 'caller';
    /** Node's code, or ''. */
    code: string;
    message: string;
    position: Position;
    codeFrame: string;
    /** From the failing module's importer to the entry. */
    importChain: Position[];
  }

  /** Describes a value that an import or require threw. Each realm and context records its last eight errors; any other value gives undefined. */
  export function explain(thrown: unknown): Explanation | undefined;
}
