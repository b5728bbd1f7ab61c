/** The prototype methods of a constructor function, whose instances can have arbitrary properties. */
type PrototypeMethods = Record<PropertyKey, any> & ThisType<any>;
