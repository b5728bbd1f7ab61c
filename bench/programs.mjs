// Programs that run unchanged under cloche and Node, and throw if the measured work was skipped.
import { commonJS } from './features.mjs';

/** @type {{ name: string, args: string[], project: Record<string, string> }[]} */
export const programs = [
  { name: 'An empty program', args: ['main.mjs'], project: { 'main.mjs': '' } },
  {
    name: 'Importing lodash-es with a hook on one export',
    args: ['--import', './tracing.mjs', 'main.mjs'],
    project: {
      'tracing.mjs': `import { Hook } from 'import-in-the-middle';
        import { register } from 'import-in-the-middle/register-hooks.mjs';
        register({ include: ['lodash-es'] });
        new Hook(['lodash-es'], (exports) => { exports.chunk = () => 'hooked'; });`,
      'main.mjs': `import { chunk } from 'lodash-es';
        if (chunk([]) !== 'hooked') throw new Error('the hook did not run');`,
    },
  },
  {
    // Node cannot clear an ES module.
    name: 'Clearing and loading 61 CommonJS modules, 200 times',
    args: ['main.cjs'],
    project: {
      ...commonJS,
      'package.json': '{}',
      'main.cjs': `for (let round = 0, last; round < 200; round++) {
          const { step1 } = require('./src');
          if (step1 === last || step1(1) !== 2) throw new Error('the module was not loaded again');
          last = step1;
          for (const path of Object.keys(require.cache)) if (path !== __filename) delete require.cache[path];
        }`,
    },
  },
];

const listen = ".listen(0, '127.0.0.1', function () { console.log(`port ${this.address().port}`); });";

/** Each prints its port, and responds to /world with {"hello":"world"}. @type {Record<string, string>} */
export const servers = {
  '`node:http`': `import { createServer } from 'node:http';
    createServer((request, response) => {
      response.setHeader('Content-Type', 'application/json');
      response.end(JSON.stringify({ hello: request.url.slice(1) }));
    })${listen}`,
  Express: `import express from 'express';
    express().get('/:name', (request, response) => response.json({ hello: request.params.name }))${listen}`,
};
