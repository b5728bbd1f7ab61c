const EventEmitter = require('events');
const { createAbortError, unsupported, validateAbortSignal } = require('internal/errors');
const { createIdleTimer, nextTick } = require('internal/schedule');
const { Socket } = require('net');
const process = require('process');
const { toDescriptors } = require('./options.js');

class ChildProcess extends EventEmitter {
  connected = false;
  /** @type {string | null} */
  signalCode = null;
  /** @type {number | null} */
  exitCode = null;
  killed = false;
  /** @type {any} */
  #handle;
  /** The number of events that must precede 'close': the exit, and the closing of each output stream. */
  #pendingCloseCount = 1;

  /** @param {any} invocation */
  spawn(invocation) {
    const { timeout, signal, killSignal } = invocation;
    validateAbortSignal(signal, 'options.signal');
    const descriptors = toDescriptors(invocation.stdio);
    const ipcIndex = descriptors.indexOf('ipc');
    if (ipcIndex >= 0 && invocation.serialization === 'advanced') throw unsupported('Advanced serialization');
    const env = ipcIndex < 0 ? invocation.env : [...invocation.env, `NODE_CHANNEL_FD=${ipcIndex}`];
    const stdio = descriptors.map((item) => (typeof item === 'number' || item === 'ignore' ? item : 'pipe'));
    this.spawnfile = invocation.file;
    this.spawnargs = invocation.args;
    try {
      this.#handle = native.spawn({ ...invocation, env, stdio }, (/** @type {number} */ code, /** @type {string} */ name) => this.#onExit(code, name));
      this.pid = this.#handle.pid;
      nextTick(() => this.emit('spawn'));
    } catch (error) {
      nextTick(() => this.#onExit(error.errno, null, error));
    }
    this.stdio = descriptors.map((item, index) => this.#createStdioStream(item, index));
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    if (!this.#handle) return;

    if (timeout > 0) {
      const timer = createIdleTimer(timeout, () => this.kill(killSignal));
      this.once('exit', () => timer.close());
    }
    const abort = () => this.kill(killSignal) && this.emit('error', createAbortError(signal.reason));
    if (signal?.aborted) nextTick(abort);
    signal?.addEventListener('abort', abort, { once: true });
    if (signal) this.once('exit', () => signal.removeEventListener('abort', abort));
  }

  /**
   * Connects the pipe of descriptor `index`, and returns the element of `stdio` for it, which may be null.
   * @param {any} item @param {number} index
   */
  #createStdioStream(item, index) {
    const handle = this.#handle?.pipes[index];
    if (!handle && item !== 'pipe') return null;
    const socket = item === 'ipc' ? require('./channel.js').attachChannel(this, handle).resume()
      : new Socket({ handle, readable: index > 0, writable: index === 0 || index > 2 });
    if (index > 0) {
      this.#pendingCloseCount++;
      socket.once('close', () => this.#maybeEmitClose());
    }
    if (!handle) nextTick(() => (index > 0 ? socket.push(null) : socket.destroy()));
    if (item === 'pipe') return socket;
    if (item === 'ipc') return null;
    const stream = typeof item === 'number' ? process[item === 1 ? 'stdout' : 'stderr'] : item;
    if (index === 0) stream.pipe(socket.on('error', () => {}));
    else socket.pipe(stream, { end: stream instanceof Socket && !stream.readable });
    return null;
  }

  /** @param {number | null} code @param {string | null} signal @param {Error} [error] */
  #onExit(code, signal, error) {
    this.#handle = undefined;
    this.exitCode = code;
    this.signalCode = signal;
    this.stdin?.destroy();
    if (error) this.emit('error', error);
    else this.emit('exit', code, signal);
    // Discard unread output, or 'close' would never be emitted.
    nextTick(() => this.stdio?.forEach((stream) => stream?.readable && stream.listenerCount('readable') === 0 && stream.resume()));
    this.#maybeEmitClose();
  }

  #maybeEmitClose() {
    this.#pendingCloseCount--;
    if (this.#pendingCloseCount === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  /** @param {string | number} [signal] */
  kill(signal = 'SIGTERM') {
    const number = native.getSignalNumber(signal);
    const sent = !!this.#handle?.kill(number);
    this.killed ||= sent;
    return sent;
  }

  ref() { this.#handle?.setRef(true); }
  unref() { this.#handle?.setRef(false); }
  [Symbol.dispose]() { this.kill(); }
}

module.exports = { ChildProcess };
