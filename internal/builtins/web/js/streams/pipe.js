const { Lock } = require('./readable-source.js');
const { createInvalidStateError, noop } = require('./support.js');
const { WriteLock } = require('./writable.js');

/**
 * https://streams.spec.whatwg.org/#readable-stream-pipe-to
 * @param {any} source @param {any} sink @param {Record<string, any>} options
 * @returns {Promise<void>}
 */
function pipe(source, sink, { preventAbort, preventCancel, preventClose, signal }) {
  const reader = new Lock(source);
  const writer = new WriteLock(sink);
  const result = Promise.withResolvers();
  let lastWrite = Promise.resolve();
  let isShuttingDown = false;
  source.disturbed = true;

  /** @param {false | (() => Promise<unknown>)} action @param {{ reason: unknown }} [failure] */
  async function shutDown(action, failure) {
    if (isShuttingDown) return;
    isShuttingDown = true;
    let awaitedWrite;
    while (awaitedWrite !== lastWrite && sink.state === 'writable' && !sink.closing) {
      awaitedWrite = lastWrite;
      await awaitedWrite;
    }
    try {
      if (action) await action();
    } catch (reason) {
      failure = { reason };
    }
    writer.release();
    reader.release();
    signal?.removeEventListener('abort', onAbort);
    if (failure) result.reject(failure.reason);
    else result.resolve(undefined);
  }

  function onAbort() {
    const { reason } = signal;
    shutDown(() => Promise.all([
      !preventAbort && sink.state === 'writable' && sink.abort(reason),
      !preventCancel && source.state === 'readable' && source.cancel(reason),
    ]), { reason });
  }
  const onSourceError = (/** @type {unknown} */ reason) => shutDown(!preventAbort && (() => sink.abort(reason)), { reason });
  const onSinkError = (/** @type {unknown} */ reason) => shutDown(!preventCancel && (() => source.cancel(reason)), { reason });
  const closeSink = async () => (sink.state === 'errored' ? Promise.reject(sink.reason) : sink.closing || sink.close());

  const request = {
    // Write in a promise job, so that the sink does not run synchronously inside the source's enqueue call.
    chunk(/** @type {unknown} */ chunk) {
      lastWrite = Promise.resolve().then(() => {
        const written = writer.sink?.write(chunk);
        readNext();
        return written;
      }).catch(noop);
    },
    close: noop,
    error: noop,
  };
  const readNext = () => writer.ready.promise.then(() => isShuttingDown || source.read(request), noop);

  if (signal?.aborted) onAbort();
  else signal?.addEventListener('abort', onAbort, { once: true });
  if (source.state === 'errored') onSourceError(source.reason);
  else if (sink.state === 'errored') onSinkError(sink.reason);
  else if (sink.closing && source.state === 'readable') onSinkError(createInvalidStateError('Destination WritableStream is closed'));
  reader.closed.promise.then(() => shutDown(!preventClose && closeSink), onSourceError);
  writer.closed.promise.catch(onSinkError);
  readNext();
  return result.promise;
}

module.exports = { pipe };
