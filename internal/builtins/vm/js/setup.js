// This file runs inside a context, where no built-in module can be required.

/** As in V8, a context has a console that prints nothing. */
function createSilentConsole() {
  const names = `assert clear context count countReset createTask debug dir dirxml error group groupCollapsed groupEnd
    info log profile profileEnd table time timeEnd timeLog timeStamp trace warn`;
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, () => {}]));
}

/** Replaces eval and the function constructors with functions that throw. */
function disableCodeGeneration() {
  const throwEvalError = () => {
    throw new EvalError('Code generation from strings disallowed for this context');
  };
  for (const sample of [function () {}, function* () {}, async function () {}, async function* () {}]) {
    const prototype = Object.getPrototypeOf(sample);
    const constructor = function () { throwEvalError(); };
    Object.defineProperties(constructor, { name: { value: prototype.constructor.name }, prototype: { value: prototype } });
    Object.defineProperty(prototype, 'constructor', { value: constructor });
  }
  Object.assign(globalThis, {
    Function: Function.prototype.constructor,
    eval: throwEvalError,
  });
}

module.exports = { createSilentConsole, disableCodeGeneration };
