const { createUnsupportedFunction, validateInteger } = require('internal/errors');
const defineLazy = require('internal/lazy');
const agents = require('./agent.js');
const { ClientRequest } = require('./client.js');
const { methods, validateHeaderName, validateHeaderValue } = require('./common.js');
const { IncomingMessage } = require('./incoming.js');
const { OutgoingMessage } = require('./outgoing.js');
const { STATUS_CODES, Server, ServerResponse, _connectionListener } = require('./server.js');

/** @param {unknown} url @param {unknown} [options] @param {unknown} [callback] */
function request(url, options, callback) { return new ClientRequest(url, options, callback); }
/** @param {unknown} url @param {unknown} [options] @param {unknown} [callback] */
function get(url, options, callback) { return request(url, options, callback).end(); }
/** @param {unknown} [options] @param {unknown} [listener] */
function createServer(options, listener) { return new Server(options, listener); }

module.exports = {
  _connectionListener, METHODS: methods.toSorted(), STATUS_CODES, Agent: agents.Agent, ClientRequest, IncomingMessage, OutgoingMessage,
  Server, ServerResponse, createServer, validateHeaderName, validateHeaderValue, get, request,
  maxHeaderSize: 16 * 1024,
  // Parsers are not pooled, so the limit has no effect.
  setMaxIdleHTTPParsers(/** @type {unknown} */ max) { validateInteger(max, 'max', 1); },
  setGlobalProxyFromEnv: createUnsupportedFunction('http.setGlobalProxyFromEnv'),
  get globalAgent() { return agents.globalAgent; },
  set globalAgent(agent) { agents.globalAgent = agent; },
};
defineLazy(module.exports, ['CloseEvent', 'MessageEvent'], (/** @type {string} */ name) => require('internal/event')[name]);
defineLazy(module.exports, ['WebSocket'], () => require('internal/websocket').WebSocket);
