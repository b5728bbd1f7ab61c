const { Agent: HttpAgent } = require('_http_agent');
const { ClientRequest, normalizeArgs } = require('_http_client');
const { serveHTTP, serverMethods } = require('_http_server');
const tls = require('tls');

/** @type {any} */
const Server = /** @this {any} @param {any} options @param {Function | undefined} listener */ function (options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === 'function') [options, listener] = [undefined, options];
  tls.Server.call(this, { ALPNProtocols: ['http/1.1'], ...options, allowHalfOpen: true });
  serveHTTP(this, options ?? {}, 'secureConnection', listener);
  this.on('tlsClientError', (/** @type {unknown} */ error, /** @type {unknown} */ socket) => this.emit('clientError', error, socket));
};
Object.setPrototypeOf(Server, tls.Server);
Server.prototype = { __proto__: tls.Server.prototype, constructor: Server, ...serverMethods };

/** @type {any} */
const Agent = /** @this {any} @param {any} options */ function (options) {
  if (!(this instanceof Agent)) return new Agent(options);
  HttpAgent.call(this, { defaultPort: 443, protocol: 'https:', ...options });
  this.maxCachedSessions = options?.maxCachedSessions ?? 100;
};
Object.setPrototypeOf(Agent, HttpAgent);

/** A connection is reused only by requests with the same values of these options. */
const connectionKeyOptions = ['ca', 'cert', 'key', 'rejectUnauthorized', 'servername', 'minVersion', 'maxVersion'];

/** @type {WeakMap<object, number>} */
const objectIds = new WeakMap();
let lastObjectId = 0;

/** Returns a unique number for an option value that has no meaningful string form. @param {object} object */
function getObjectId(object) {
  if (!objectIds.has(object)) objectIds.set(object, ++lastObjectId);
  return objectIds.get(object);
}

Agent.prototype = {
  __proto__: HttpAgent.prototype,
  constructor: Agent,

  /** @param {any} options */
  createConnection(options) { return tls.connect(options); },

  /** @param {any} [options] */
  getName(options = {}) {
    const objects = [options.secureContext, options.checkServerIdentity].map((object) => object && getObjectId(object));
    return [HttpAgent.prototype.getName.call(this, options), ...connectionKeyOptions.map((name) => options[name]), ...objects].join(':');
  },
};

/** @param {...unknown} args */
function request(...args) {
  const [options, callback] = normalizeArgs(args);
  return new ClientRequest({ ...options, _defaultAgent: module.exports.globalAgent }, callback);
}

/** @param {...unknown} args */
function get(...args) { return request(...args).end(); }
/** @param {unknown} [options] @param {unknown} [listener] */
function createServer(options, listener) { return new Server(options, listener); }

module.exports = { Agent, globalAgent: new Agent({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }), Server, createServer, get, request };
