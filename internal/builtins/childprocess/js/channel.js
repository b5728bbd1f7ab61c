const { createError, invalidArgType, unsupported } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { Socket } = require('net');

/**
 * Adds send, disconnect and the 'message' event to a ChildProcess, or to the process object of a forked program. As in Node, each
 * message is one line of JSON.
 * @param {any} target @param {unknown} handle
 */
function attachChannel(target, handle) {
  const socket = new Socket({ handle, pauseOnCreate: true }).setEncoding('utf8');
  let partialLine = '';
  socket.on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    for (const line of lines) nextTick(() => target.emit('message', JSON.parse(line), undefined));
  });
  socket.on('error', () => {}).on('close', () => {
    target.connected = false;
    target.channel = null;
    target.emit('disconnect');
  });

  target.connected = true;
  target.channel = { ref: () => socket.ref(), unref: () => socket.unref() };
  target.send = (/** @type {unknown} */ message, /** @type {any[]} */ ...rest) => {
    const callback = rest.find((arg) => typeof arg === 'function');
    const text = JSON.stringify(message);
    if (text === undefined) throw invalidArgType('message', 'one of type string, object, number, or boolean', message);
    if (rest[0] && rest[0] !== callback) throw unsupported('Sending a handle to another process');
    if (target.connected) return socket.write(`${text}\n`, callback);
    nextTick(callback ?? ((/** @type {Error} */ error) => target.emit('error', error)), createError('Error', 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'));
    return false;
  };
  target.disconnect = () => {
    if (!target.connected) return target.emit('error', createError('Error', 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
    target.connected = false;
    socket.destroySoon();
  };
  return socket;
}

/**
 * Attaches the IPC channel to `process`. The channel is read, and keeps the loop alive, only while `process` has a listener for it.
 * @param {unknown} handle
 */
function adoptChannel(handle) {
  const process = require('process');
  const socket = attachChannel(process, handle);
  const events = ['message', 'disconnect'];
  process.on('newListener', (/** @type {string} */ name) => events.includes(name) && socket.ref().resume());
  process.on('removeListener', (/** @type {string} */ name) => events.includes(name) && !events.some((event) => process.listenerCount(event)) && socket.unref());
}

module.exports = { adoptChannel, attachChannel };
