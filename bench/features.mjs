// Small projects that each exercise one feature of a runner.

export const FILES = 40;
const TESTS_PER_FILE = 10;
const MODULES = 60;
export const TESTS = FILES * TESTS_PER_FILE;

/** @type {(count: number, line: (index: number) => string) => string} */
const generateLines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

/** @type {(count: number, name: (index: number) => string, text: (index: number) => string) => Record<string, string>} */
const generateFiles = (count, name, text) => Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), text(index)]));

/** @type {(extension: string, header: string, body: (file: number, test: number) => string) => Record<string, string>} */
const generateTests = (extension, header, body) => generateFiles(FILES, (file) => `test/t${file}.test.${extension}`,
  (file) => `${header}\n${generateLines(TESTS_PER_FILE, (test) => `test('case ${test}', () => { ${body(file, test)} });`)}\n`);

/** @type {(test: object) => Record<string, string>} */
const createVitestConfig = (test) => ({ 'package.json': '{"type":"module"}', 'vitest.config.js': `export default ${JSON.stringify({ test: { globals: true, ...test } })};` });

const jest = { 'package.json': '{"jest":{"transform":{}}}' };

/** @type {(index: number, annotation?: string) => string} */
const generateStepSource = (index, annotation = '') => `class Step {
  constructor(size${annotation}) { this.size = size; }
  apply(value${annotation}) { return value < 0 ? 0 : value + this.size; }
}
function step${index}(value${annotation}) { return new Step(${index}).apply(value); }
`;

export const commonJS = {
  ...generateFiles(MODULES, (i) => `src/m${i}.js`, (i) => `${generateStepSource(i)}module.exports = { Step, step${i} };\n`),
  'src/index.js': generateLines(MODULES, (i) => `exports.step${i} = require('./m${i}').step${i};`),
};

/** @type {(file: number, test: number) => string} */
const callStep = (file, test) => `expect(steps.step${file}(${test})).toBe(${file + test});`;

/** @type {(file: number, test: number) => string} */
const renderList = (file, test) => `document.body.innerHTML = '<ul>${'<li class="row">a</li>'.repeat(test + 1)}</ul>';
  document.querySelector('li').addEventListener('click', (event) => { event.target.textContent = '${file}'; });
  document.querySelector('.row').click();
  expect(document.querySelectorAll('ul > li')[0].textContent).toBe('${file}');`;

const createDOMProject = (/** @type {string} */ environment) => ({ ...createVitestConfig({ environment }), ...generateTests('js', '', renderList) });

/** @type {{ name: string, peer: 'Jest' | 'Vitest', project: Record<string, string>, flags?: string[], clocheFlags?: string[] }[]} */
export const features = [
  {
    name: 'TypeScript',
    peer: 'Vitest',
    project: {
      ...createVitestConfig({}),
      ...generateFiles(MODULES, (i) => `src/m${i}.ts`, (i) => `export interface Shape${i} { size: number }\n${generateStepSource(i, ': number')}export { step${i} };\n`),
      'src/index.ts': generateLines(MODULES, (i) => `export * from './m${i}';`),
      ...generateTests('ts', "import * as steps from '../src';", callStep),
    },
  },
  { name: 'CommonJS', peer: 'Jest', project: { ...jest, ...commonJS, ...generateTests('js', "const steps = require('../src');", callStep) } },
  { name: 'The same with coverage', peer: 'Jest', flags: ['--coverage'], project: { ...jest, ...commonJS, ...generateTests('js', "const steps = require('../src');", callStep) } },
  {
    name: 'Automock',
    peer: 'Jest',
    project: {
      ...jest,
      ...commonJS,
      ...generateTests('js', "jest.mock('../src');\nconst steps = require('../src');",
        (file, test) => `steps.step${file}.mockReturnValueOnce(${file + test}); ${callStep(file, test)}`),
    },
  },
  {
    name: 'Snapshots',
    peer: 'Jest',
    project: {
      ...jest,
      ...generateTests('js', '', (file, test) => `expect(Array.from({ length: 50 }, (_, id) => ({ id, tags: ['${file}', '${test}'] }))).toMatchSnapshot();`),
    },
  },
  { name: 'happy-dom for each file', peer: 'Vitest', project: createDOMProject('happy-dom') },
  { name: 'jsdom for each file', peer: 'Vitest', project: createDOMProject('jsdom') },
  { name: 'happy-dom for each test, where the peer has one per file', peer: 'Vitest', clocheFlags: ['--isolate=test'], project: createDOMProject('happy-dom') },
];
