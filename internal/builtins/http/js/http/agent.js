const EventEmitter = require('events');
const { invalidArgValue } = require('internal/errors');
const net = require('net');

const kOptions = Symbol('options');

/** A client closes an idle connection this many milliseconds before the server's timeout, to avoid a race. */
const KEEP_ALIVE_MARGIN = 1000;

/** @type {any} */
const Agent = /** @this {any} @param {any} options */ function (options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  this.options = { __proto__: null, ...options, path: null };
  this.options.noDelay ??= true;
  const { defaultPort, protocol, keepAliveMsecs, keepAlive, maxSockets, maxFreeSockets, scheduling, maxTotalSockets } = this.options;
  this.defaultPort = defaultPort || 80;
  this.protocol = protocol || 'http:';
  this.requests = Object.create(null);
  this.sockets = Object.create(null);
  this.freeSockets = Object.create(null);
  this.keepAliveMsecs = keepAliveMsecs || 1000;
  this.keepAlive = keepAlive || false;
  this.maxSockets = maxSockets || Agent.defaultMaxSockets;
  this.maxFreeSockets = maxFreeSockets || 256;
  this.scheduling = scheduling || 'lifo';
  this.maxTotalSockets = maxTotalSockets ?? Infinity;
  this.totalSocketCount = 0;
  if (this.scheduling !== 'lifo' && this.scheduling !== 'fifo') throw invalidArgValue('scheduling', scheduling, "must be one of: 'fifo', 'lifo'");
  // Node's listener is also one function per agent, so an agent is deeply equal only to itself.
  this.on('free', onFree.bind(this));
};
Object.setPrototypeOf(Agent, EventEmitter);
Agent.defaultMaxSockets = Infinity;

/** @param {Record<string, unknown[]>} lists @param {string} name @param {unknown} item */
function removeFromList(lists, name, item) {
  const index = lists[name]?.indexOf(item) ?? -1;
  if (index >= 0) lists[name].splice(index, 1);
  if (lists[name]?.length === 0) delete lists[name];
}

/** @param {any} agent @param {any} request @param {any} socket */
function assignSocket(agent, request, socket) {
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0)) socket.setTimeout(request.timeout);
}

/** @param {any} agent @param {any} request @param {any} options */
function createSocketFor(agent, request, options) {
  agent.createSocket(request, options, (/** @type {unknown} */ error, /** @type {unknown} */ socket) => (
    error ? request.onSocket(socket, error) : assignSocket(agent, request, socket)));
}

/** @this {any} @param {Error} _error */
function onIdleError(_error) {
  this.destroy();
  this.emit('agentRemove');
}

/**
 * Assigns a released socket to the next queued request, or adds it to the pool, or destroys it.
 * @this {any} @param {any} socket @param {any} options
 */
function onFree(socket, options) {
  if (!socket.writable) return socket.destroy();
  const name = this.getName(options);
  const pendingRequest = this.requests[name]?.[0];
  if (pendingRequest) {
    removeFromList(this.requests, name, pendingRequest);
    return assignSocket(this, pendingRequest, socket);
  }
  const freeSockets = this.freeSockets[name] ?? [];
  const isPoolFull = freeSockets.length >= this.maxFreeSockets || freeSockets.length + (this.sockets[name]?.length ?? 0) > this.maxSockets
    || (this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0);
  if (!this.keepAlive || !socket._httpMessage?.shouldKeepAlive || isPoolFull || !this.keepSocketAlive(socket)) return socket.destroy();
  socket._httpMessage = null;
  removeFromList(this.sockets, name, socket);
  socket.once('error', onIdleError);
  freeSockets.push(socket);
  this.freeSockets[name] = freeSockets;
}

/** @param {any} agent @param {any} socket @param {any} options */
function installSocketListeners(agent, socket, options) {
  /** @type {Record<string, () => void>} */
  const listeners = {
    free: () => agent.emit('free', socket, options),
    timeout: () => agent.freeSockets[agent.getName(options)]?.includes(socket) && socket.destroy(),
    close() {
      for (const name in listeners) socket.removeListener(name, listeners[name]);
      agent.totalSocketCount--;
      agent.removeSocket(socket, options);
    },
  };
  listeners.agentRemove = listeners.close;
  for (const name in listeners) socket.on(name, listeners[name]);
}

/**
 * Returns the TLS server name: the host in the Host header, or '' if that is an IP address.
 * @param {any} request @param {any} options
 */
function getServerName(request, options) {
  const name = `${request.getHeader('host') ?? options.host}`.replace(/^\[(.*)\].*|:\d*$/, '$1');
  return net.isIP(name) ? '' : name;
}

/** @param {any} agent @param {any} request @param {any} requestOptions */
function mergeConnectionOptions(agent, request, requestOptions) {
  const options = { ...requestOptions, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  options.servername ??= getServerName(request, options);
  return options;
}

/** @type {any} */
const methods = {
  __proto__: EventEmitter.prototype,
  constructor: Agent,

  /** @param {...unknown} args */
  createConnection(...args) { return net.createConnection(...args); },

  /** @param {any} [options] */
  getName({ host, port, localAddress, family, socketPath } = {}) {
    return `${host || 'localhost'}:${port || ''}:${localAddress || ''}${family === 4 || family === 6 ? `:${family}` : ''}${socketPath ? `:${socketPath}` : ''}`;
  },

  /** @param {any} request @param {any} requestOptions */
  addRequest(request, requestOptions) {
    const options = mergeConnectionOptions(this, request, requestOptions);
    const name = this.getName(options);
    const usable = this.freeSockets[name]?.filter((/** @type {any} */ candidate) => candidate.writable) ?? [];
    const socket = usable.at(this.scheduling === 'fifo' ? 0 : -1);
    if (socket) {
      removeFromList(this.freeSockets, name, socket);
      (this.sockets[name] ??= []).push(socket);
      this.reuseSocket(socket, request);
      assignSocket(this, request, socket);
    } else if ((this.sockets[name]?.length ?? 0) < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      createSocketFor(this, request, options);
    } else {
      request[kOptions] = options;
      (this.requests[name] ??= []).push(request);
    }
  },

  /** @param {any} request @param {any} requestOptions @param {Function} callback */
  createSocket(request, requestOptions, callback) {
    const options = { ...mergeConnectionOptions(this, request, requestOptions), encoding: null };
    const name = this.getName(options);
    if (this.keepAlive) Object.assign(options, { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs });
    let settled = false;
    const onCreate = (/** @type {unknown} */ error, /** @type {unknown} */ socket) => {
      if (settled) return;
      settled = true;
      if (error) return callback(error);
      (this.sockets[name] ??= []).push(socket);
      this.totalSocketCount++;
      installSocketListeners(this, socket, options);
      callback(null, socket);
    };
    const socket = this.createConnection(options, onCreate);
    if (socket) onCreate(null, socket);
  },

  /**
   * Removes `socket` from the agent, and creates a connection for the next queued request.
   * @param {any} socket @param {any} options
   */
  removeSocket(socket, options) {
    const name = this.getName(options);
    removeFromList(this.sockets, name, socket);
    if (!socket.writable) removeFromList(this.freeSockets, name, socket);
    const next = [name, ...Object.keys(this.requests)].find((key) => this.requests[key] && (this.sockets[key]?.length ?? 0) < this.maxSockets);
    if (next === undefined) return;
    const [request] = this.requests[next];
    removeFromList(this.requests, next, request);
    createSocketFor(this, request, request[kOptions] ?? options);
  },

  /** @param {any} socket */
  keepSocketAlive(socket) {
    socket.setKeepAlive(true, this.keepAliveMsecs);
    socket.unref();
    const hint = /^timeout=(\d+)/.exec(socket._httpMessage?.res?.headers['keep-alive']);
    const serverTimeout = hint ? Math.max(+hint[1] * 1000 - KEEP_ALIVE_MARGIN, 0) : Infinity;
    const timeout = Math.min(this.options.timeout || 0, serverTimeout);
    if (socket.timeout !== timeout) socket.setTimeout(timeout);
    return serverTimeout > 0;
  },

  /** @param {any} socket @param {any} request */
  reuseSocket(socket, request) {
    socket.removeListener('error', onIdleError);
    request.reusedSocket = true;
    socket.ref();
  },

  destroy() {
    for (const socket of [this.freeSockets, this.sockets].flatMap((lists) => Object.values(lists).flat())) socket.destroy();
  },
};
Agent.prototype = methods;

module.exports = { Agent, globalAgent: new Agent({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }) };
