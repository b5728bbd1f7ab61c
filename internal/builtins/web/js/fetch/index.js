const defineLazy = require('internal/lazy');

/** @param {unknown} input @param {object} [init] */
exports.fetch = function fetch(input, init = undefined) { return require('./fetch.js').fetch(input, init); };

defineLazy(exports, ['Headers', 'Request', 'Response'], (/** @type {string} */ name) => require(`./${name.toLowerCase()}.js`)[name]);
