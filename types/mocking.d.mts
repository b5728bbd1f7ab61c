/** The additions of cloche test to the `jest` and `vi` objects. See docs/guides/mocking.md. */

/** Replaces exports of a loaded module for all its importers, until the returned function is called. */
type PatchModule = (path: string, exports: Record<string, unknown>) => () => void;

declare module 'vitest' {
  interface VitestUtils {
    patchModule: PatchModule;
  }
}

declare module '@jest/environment' {
  interface Jest {
    patchModule: PatchModule;
  }
}

declare global {
  namespace jest {
    const patchModule: PatchModule;
  }
}

export type { PatchModule };
