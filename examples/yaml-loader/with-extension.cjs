// An entry in require.extensions applies only to require, which then also probes that extension.
const { readFileSync } = require('node:fs');
const { parse } = require('./parse.cjs');

require.extensions['.yaml'] = (module, filename) => {
  module.exports = parse(readFileSync(filename, 'utf8'));
};

console.log(require('./settings'));
