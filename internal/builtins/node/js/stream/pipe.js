const { nextTick } = require('internal/schedule');
const { errorOrDestroy } = require('./lifecycle.js');

/** Readable.prototype.pipe. @this {any} @param {any} destination @param {{ end?: boolean }} [options] */
exports.pipe = function pipe(destination, options) {
  const source = this;
  const state = source._readableState;
  const detach = () => source.unpipe(destination);
  const onEnd = options?.end === false || destination._isStdio ? detach : () => destination.end();
  let attached = true;
  let hasDrainListener = false;

  function pauseUntilDrain() {
    if (!attached) return;
    (state.awaitDrainWriters ??= new Set()).add(destination);
    source.pause();
    if (!hasDrainListener) destination.on('drain', onDrain);
    hasDrainListener = true;
  }

  function onDrain() {
    state.awaitDrainWriters?.delete(destination);
    if (!state.awaitDrainWriters?.size && state.dataListening) source.resume();
  }

  /** @param {unknown} chunk */
  function onData(chunk) {
    try {
      if (destination.write(chunk) === false) pauseUntilDrain();
    } catch (error) {
      destination.destroy(error);
    }
  }

  /**
   * Re-emits the error if this is its only listener, so that piping does not suppress it.
   * @param {unknown} error
   */
  function onError(error) {
    detach();
    destination.removeListener('error', onError);
    if (destination.listenerCount('error') > 0) return;
    if ((destination._writableState ?? destination._readableState)?.errorEmitted === false) errorOrDestroy(destination, error);
    else destination.emit('error', error);
  }

  /**
   * Each unpipe call removes one pipe, even if the same pair of streams was piped twice.
   * @param {unknown} from @param {{ hasUnpiped: boolean }} [unpipeInfo]
   */
  function onUnpipe(from, unpipeInfo) {
    if (from !== source || unpipeInfo?.hasUnpiped !== false) return;
    unpipeInfo.hasUnpiped = true;
    attached = false;
    for (const [event, listener] of Object.entries({ close: detach, finish: detach, drain: onDrain, error: onError, unpipe: onUnpipe })) {
      destination.removeListener(event, listener);
    }
    source.removeListener('end', onEnd);
    source.removeListener('data', onData);
    if (state.awaitDrainWriters?.has(destination)) onDrain();
  }

  state.pipes.push(destination);
  if (state.endEmitted) nextTick(onEnd);
  else source.once('end', onEnd);
  destination.on('unpipe', onUnpipe);
  source.on('data', onData);
  (destination.prependListener ?? destination.on).call(destination, 'error', onError);
  destination.once('close', detach);
  destination.once('finish', detach);
  destination.emit('pipe', source);
  if (destination.writableNeedDrain === true) pauseUntilDrain();
  else if (!state.flowing) source.resume();
  return destination;
};

/** Readable.prototype.unpipe. @this {any} @param {unknown} [destination] */
exports.unpipe = function unpipe(destination) {
  const { pipes } = this._readableState;
  const index = destination ? pipes.indexOf(destination) : 0;
  if (index < 0 || pipes.length === 0) return this;
  const removed = pipes.splice(index, destination ? 1 : pipes.length);
  if (pipes.length === 0) this.pause();
  for (const target of removed) target.emit('unpipe', this, { hasUnpiped: false });
  return this;
};
