// The variables that a file of an engine.Library has besides the standard globals.

/** The object that the file's Go package passed in. A file declares its type where it destructures it. */
declare const native: any;

// The built-in modules, which are typed where they are written.
declare module '*';
