// Makes Node compile TypeScript and JSX with tsc, whose output is the reference for cloche's compiler.
import { createRequire, registerHooks } from 'node:module';
import { readFileSync } from 'node:fs';

const require = createRequire(import.meta.url);

registerHooks({
  load(url, context, nextLoad) {
    if (!/\.(mts|cts|tsx)$/.test(url)) return nextLoad(url, context);
    const typescript = require('typescript');
    const isCommonJS = url.endsWith('.cts');
    const { outputText } = typescript.transpileModule(readFileSync(new URL(url), 'utf8'), {
      fileName: url,
      // Node has no decorators, and this target makes tsc lower them.
      compilerOptions: { target: 'es2024', module: isCommonJS ? 'commonjs' : 'esnext', moduleDetection: 'legacy', jsx: 'react' },
    });
    return { format: isCommonJS ? 'commonjs' : 'module', source: outputText, shortCircuit: true };
  },
});
