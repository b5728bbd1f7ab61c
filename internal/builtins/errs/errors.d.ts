// Node's errors, for embedded JavaScript. Each validator throws or returns its first argument.
declare module 'internal/errors' {
  type CodedError = Error & { code: string; [detail: string]: any };

  export function createError(base: 'Error' | 'TypeError' | 'RangeError' | 'SyntaxError', code: string, message: string): CodedError;
  /** `expected` completes "must be", as in "of type string or an instance of Buffer". */
  export function invalidArgType(name: string, expected: string, actual: unknown): CodedError;
  export function invalidArgValue(name: string, actual: unknown, reason?: string): CodedError;
  /** `bounds` completes "It must be". */
  export function outOfRange(name: string, bounds: string, actual: unknown): CodedError;
  /** Creates ERR_NOT_SUPPORTED, for a Node feature that cloche does not implement, such as "fs.statfs". */
  export function unsupported(feature: string): CodedError;
  /** Returns a function that throws `unsupported(feature)` when it is called or constructed. */
  export function createUnsupportedFunction(feature: string): any;
  /** Creates Node's AbortError. */
  export function createAbortError(cause?: unknown): CodedError;
  /** Describes a value of the wrong type, as in "type number (1)". */
  export function describeReceived(value: unknown): string;

  export function validateString(value: unknown, name: string): string;
  export function validateNumber(value: unknown, name: string): number;
  export function validateInteger(value: unknown, name: string, minimum?: number, maximum?: number): number;
  export function validateBoolean(value: unknown, name: string): boolean;
  export function validateFunction<T>(value: T, name: string): T;
  export function validateObject<T>(value: T, name: string): T;
  export function validateArray<T>(value: T, name: string): T;
  export function validateView<T>(value: T, name: string): T;
  export function validateAbortSignal<T>(value: T, name: string): T;
}
