// Prints every key, flag and subcommand of the installed runners, for runners.txt.
//
//   node record.mjs DIRECTORY... > runners.txt
//
// Each DIRECTORY has one version of Jest or Vitest in its node_modules, and the first also has TypeScript.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const directories = process.argv.slice(2).map((directory) => path.resolve(directory));
const ts = createRequire(path.join(directories[0], 'index.js'))('typescript');
const lines = new Set();

// The objects whose keys have rows of their own.
const groups = new Set(`haste sequence sequence.shuffle deps server server.deps expect expect.poll poolOptions poolOptions.forks poolOptions.threads
  experimental coverage coverage.thresholds chaiConfig retry css css.modules testTransformMode`.split(/\s+/));
const viteGroups = new Set(['resolve', 'ssr', 'ssr.resolve', 'json', 'oxc', 'esbuild']);

function recordProperties(checker, type, label, prefix, nested) {
  for (const member of type.isUnion() ? type.types : [type]) {
    const isRecord = member.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && !checker.isArrayLikeType(member);
    for (const property of isRecord ? member.getProperties() : []) {
      const name = prefix + property.name;
      lines.add(`${label} ${name}`);
      if (nested.has(name)) recordProperties(checker, checker.getTypeOfSymbol(property), label, `${name}.`, nested);
    }
  }
}

function recordKeys(directory, label, type, nested) {
  const file = path.join(directory, 'probe.mts');
  const options = { module: ts.ModuleKind.NodeNext, skipLibCheck: true, types: [], lib: ['lib.es5.d.ts'] };
  const host = ts.createCompilerHost(options);
  const getSourceFile = host.getSourceFile;
  host.getSourceFile = (name, version) => (name === file ? ts.createSourceFile(name, `export type T = ${type};`, version) : getSourceFile(name, version));
  const program = ts.createProgram([file], options, host);
  const checker = program.getTypeChecker();
  recordProperties(checker, checker.getTypeAtLocation(program.getSourceFile(file).statements[0]), label, '', nested);
}

function recordJest(directory) {
  recordKeys(directory, 'jest key', "import('@jest/types').Config.InitialOptions", groups);
  const load = createRequire(path.join(directory, 'index.js'));
  const argumentsFile = ['cli/args.js', 'args.js'].map((name) => path.join(directory, 'node_modules/jest-cli/build', name)).find(fs.existsSync);
  for (const [name, { alias = [] }] of Object.entries(argumentsFile ? load(argumentsFile).options : load('jest-cli').yargsOptions)) {
    for (const flag of [name, alias].flat()) lines.add(`jest flag ${flag}`);
  }
}

async function recordVitest(directory) {
  const dist = path.join(directory, 'node_modules/vitest/dist');
  recordKeys(directory, 'vitest key', "NonNullable<import('vitest/config').ViteUserConfig['test']>", groups);
  recordKeys(directory, 'vitest key', "import('vitest').InlineConfig", groups);
  recordKeys(directory, 'vite key', "import('vite').UserConfig", viteGroups);
  const chunk = fs.readdirSync(dist, { recursive: true }).find((name) => /cac\..*\.js$/.test(name));
  const cli = Object.values(await import(path.join(dist, chunk))).find((exported) => exported?.name === 'createCLI')();
  for (const command of [cli.globalCommand, ...cli.commands]) {
    if (/^\w/.test(command.name)) lines.add(`vitest subcommand ${command.name}`);
    for (const flag of command.options.flatMap((option) => option.names)) lines.add(`vitest flag ${flag}`);
  }
}

for (const directory of directories) {
  if (fs.existsSync(path.join(directory, 'node_modules/jest'))) recordJest(directory);
  if (fs.existsSync(path.join(directory, 'node_modules/vitest'))) await recordVitest(directory);
}
console.log([...lines].sort().join('\n'));
