// A load hook applies to both import and require.
import { readFileSync } from 'node:fs';
import { createRequire, registerHooks } from 'node:module';
import { parse } from './parse.cjs';

registerHooks({
  load(url, context, next) {
    if (!url.endsWith('.yaml')) return next(url, context);
    const settings = parse(readFileSync(new URL(url), 'utf8'));
    return { format: 'json', source: JSON.stringify(settings), shortCircuit: true };
  },
});

const { default: settings } = await import('./settings.yaml', { with: { type: 'json' } });
console.log(settings, settings === createRequire(import.meta.url)('./settings.yaml'));
