module.exports = require('./hook.js')(native.hookRequires);
