declare module 'node:module' {
  /** Makes the next import or require of a module load it again. Does nothing if the module is not found or not loaded. */
  export function clearCache(
    specifier: string | { href: string },
    options: { parentURL: string | { href: string }; resolver: 'import' | 'require'; importAttributes?: Record<string, string> },
  ): void;
}

declare module 'cloche:clearcache' {
  export interface Options {
    /** Also clears every module that imports a cleared one, directly or transitively. */
    importers?: boolean;
    /** Also clears the modules that only cleared ones import. */
    dependencies?: boolean;
  }

  export interface Holder {
    /** The URL of the cleared module. */
    url: string;
    kind: 'importer' | 'timer' | 'listener' | 'socket' | 'handle' | 'reference';
    /** An importer's URL, a listener's event and emitter, or Node's name for a handle. */
    detail: string;
  }

  export interface HeldError extends Error {
    code: 'ERR_MODULE_STILL_HELD';
    holders: Holder[];
  }

  export interface Report {
    /** The URLs of the cleared modules. */
    cleared: string[];
    /** Resolves once every cleared module has been garbage-collected. Rejects with a {@link HeldError} after `timeout`, 1,000 ms by default. */
    released(options?: { timeout?: number }): Promise<void>;
  }

  /** Clears a module. By default `specifier` is resolved like a request of the calling module. */
  export function clear(
    specifier: string | { href: string },
    options?: Options & { parentURL?: string | { href: string }; resolver?: 'import' | 'require' },
  ): Report;

  /** Clears the files whose paths match a glob relative to the working directory, or the modules whose URLs match a RegExp. */
  export function clearMatching(pattern: string | RegExp, options?: Options): Report;
}
