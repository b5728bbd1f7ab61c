const onFinished = require('./finished.js');
const { runPipeline } = require('./pipeline.js');
const { isIterable, isNodeStream, isTransformStream, isWritableStream } = require('./predicates.js');

/** @param {unknown} stream @param {{ cleanup?: boolean }} [options] @returns {Promise<void>} */
exports.finished = function finished(stream, options) {
  return new Promise((resolve, reject) => {
    const cleanup = onFinished(stream, options, (/** @type {unknown} */ error) => {
      if (options?.cleanup) cleanup();
      if (error) reject(error);
      else resolve();
    });
  });
};

/** @param {...any} stages */
exports.pipeline = function pipeline(...stages) {
  const last = stages[stages.length - 1];
  const hasOptions = last && typeof last === 'object' && ![isNodeStream, isIterable, isWritableStream, isTransformStream].some((test) => test(last));
  const options = hasOptions ? stages.pop() : undefined;
  return new Promise((resolve, reject) => { runPipeline(stages, (error, value) => error ? reject(error) : resolve(value), options); });
};
