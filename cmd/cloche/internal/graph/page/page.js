// Draws the graph that page.go embeds. Module names are inserted only as text nodes.

/**
 * @typedef {{ module: number, specifier: string, route: string, line?: number }} Import
 * @typedef {{ name: string, format: string, package?: string, version?: string, size: number, error?: string,
 *   self: number, total: number, steps: Record<string, number>, imports: Import[], missing?: string[], parent: number,
 *   spans: { step: string, start: number, duration: number }[] }} Module
 * @typedef {{ head: number, members: number[], children: Box[], parent?: Box, column: number, row: number }} Box
 */

const { document } = /** @type {any} */ (globalThis);
const getElement = (/** @type {string} */ id) => document.getElementById(id);

/** @type {{ modules: Module[], roots: number[], cycles: number[][], total: number }} */
const { modules, roots, cycles, total } = JSON.parse(getElement('data').textContent);
const steps = ['resolve', 'load', 'compile', 'link', 'evaluate'];
const cycleOf = new Map(cycles.flatMap((members, cycle) => members.map((member) => [member, cycle])));
const importers = modules.map(() => /** @type {(Import & { from: number })[]} */ ([]));
const children = modules.map(() => /** @type {number[]} */ ([]));
for (const [from, { imports, parent }] of modules.entries()) {
  for (const edge of imports) importers[edge.module].push({ ...edge, from });
  children[parent]?.push(from);
}

let selected = roots.at(-1) ?? -1;
/** The elements of each view, with the indexes of the modules that they represent. @type {Record<string, { element: any, members: number[] }[]>} */
const elementsByView = {};

const formatTime = (/** @type {number} */ milliseconds) => `${milliseconds.toFixed(2)} ms`;
const formatSize = (/** @type {number} */ bytes) => `${(bytes / 1000).toFixed(1)} kB`;
const formatCount = (/** @type {number} */ n, /** @type {string} */ noun) => `${n} ${noun}${n === 1 ? '' : 's'}`;

/** @param {any} element @param {Record<string, string | number>} attributes @param {unknown[]} content */
function populateElement(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const part of content.flat()) element.append(part);
  return element;
}

/** @typedef {(tag: string, attributes?: Record<string, string | number>, ...content: unknown[]) => any} ElementFactory */
/** @type {ElementFactory} */
const createHTML = (tag, attributes = {}, ...content) => populateElement(document.createElement(tag), attributes, content);
/** @type {ElementFactory} */
const createSVG = (tag, attributes = {}, ...content) => populateElement(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);

const createLink = (/** @type {number} */ index) => createHTML('button', { class: 'link', 'data-module': index, title: modules[index].name }, modules[index].name);

/** Assigns a column to each level of the tree, and a row to each leaf. A folded box holds the files of one package. */
function computeLayout() {
  const fold = getElement('fold').checked;
  /** @type {Box[]} */
  const boxOf = [];
  /** @type {(head: number, parent?: Box) => Box} */
  const createBox = (head, parent) => ({ head, members: [head], children: [], parent, column: (parent?.column ?? -1) + 1, row: 0 });
  const boxes = [];
  let rows = 0;
  for (const pending = roots.map((root) => createBox(root)).toReversed(); pending.length > 0;) {
    const box = /** @type {Box} */ (pending.pop());
    const { package: name, version } = modules[box.head];
    for (const member of box.members) {
      boxOf[member] = box;
      for (const child of children[member]) {
        if (fold && name && modules[child].package === name && modules[child].version === version) box.members.push(child);
        else box.children.push(createBox(child, box));
      }
    }
    box.row = rows;
    if (box.children.length === 0) rows++;
    boxes.push(box);
    for (const child of box.children.toSorted((a, b) => modules[a.head].total - modules[b.head].total)) pending.push(child);
  }
  return { boxes, boxOf, rows, fold };
}

function drawGraph() {
  const [width, height, columnPitch, rowPitch] = [260, 24, 310, 30];
  const { boxes, boxOf, rows, fold } = computeLayout();
  const edges = [];
  for (const from of boxes) {
    /** @type {Map<Box, boolean>} */
    const targets = new Map();
    for (const member of from.members) {
      for (const { module } of modules[member].imports) {
        const cyclic = cycleOf.has(member) && cycleOf.get(member) === cycleOf.get(module);
        if (boxOf[module] !== from) targets.set(boxOf[module], cyclic || Boolean(targets.get(boxOf[module])));
      }
    }
    for (const [to, cyclic] of targets) {
      const [x1, y1, x2, y2] = [from.column * columnPitch + width, from.row * rowPitch + height / 2, to.column * columnPitch, to.row * rowPitch + height / 2];
      const bend = to.column > from.column ? 0 : rowPitch;
      const d = `M${x1},${y1} C${x1 + 35},${y1 + bend} ${x2 - 35},${y2 + bend} ${x2},${y2}`;
      const element = createSVG('path', { d, class: `edge ${to.parent === from ? '' : 'extra'} ${cyclic ? 'cyclic' : ''}` });
      edges.push({ element, members: [from.head, to.head] });
    }
  }
  const nodes = boxes.map(({ head, members, column, row }) => {
    const module = modules[head];
    const name = fold && module.package ? `${module.package} (${members.length})` : module.name.replace(/^.*node_modules\//, '');
    const classes = `${members.some((member) => cycleOf.has(member)) ? 'cyclic' : ''} ${members.some((member) => modules[member].error) ? 'failed' : ''}`;
    const element = createSVG('g', { class: `node ${classes}`, 'data-module': head, transform: `translate(${column * columnPitch},${row * rowPitch})` },
      createSVG('title', {}, module.name),
      createSVG('rect', { class: 'box', width, height, rx: 3 }),
      createSVG('rect', { class: 'share', y: height - 3, height: 3, width: total && width * module.total / total }),
      createSVG('text', { x: 6, y: 15 }, name.length > 24 ? `…${name.slice(-23)}` : name),
      createSVG('text', { class: 'time', x: width - 6, y: 15 }, formatTime(module.total)));
    return { element, members };
  });
  elementsByView.graph = [...edges, ...nodes];
  const extent = [boxes.reduce((maximum, box) => Math.max(maximum, box.column + 1), 0) * columnPitch + 20, (rows + 1) * rowPitch];
  getElement('graph').replaceChildren(createSVG('svg', { width: extent[0], height: extent[1], viewBox: `-20 -2 ${extent.join(' ')}` }, elementsByView.graph.map(({ element }) => element)));
}

function drawTimeline() {
  const end = modules.flatMap((module) => module.spans).reduce((latest, span) => Math.max(latest, span.start + span.duration), 0);
  elementsByView.timeline = modules.map((module, index) => {
    const spans = module.spans.map(({ step, start, duration }) => {
      const span = createHTML('span', { class: `span step-${step}`, title: `${step}: ${formatTime(duration)}` });
      Object.assign(span.style, { left: `${100 * start / end}%`, width: `${100 * duration / end}%` });
      return span;
    });
    return { element: createHTML('div', { class: 'row', 'data-module': index }, createLink(index), createHTML('div', { class: 'track' }, spans)), members: [index] };
  });
  getElement('timeline').replaceChildren(
    createHTML('div', { class: 'legend' },
      createHTML('p', {}, steps.flatMap((step) => [createHTML('span', { class: `key step-${step}` }), step])),
      createHTML('div', { class: 'row' }, createHTML('span'), createHTML('div', { class: 'axis' }, [0, 1, 2, 3, 4].map((quarter) => createHTML('span', {}, formatTime(end * quarter / 4)))))),
    createHTML('div', {}, elementsByView.timeline.map(({ element }) => element)));
}

function drawCycles() {
  const lists = cycles.flatMap((members) => [
    createHTML('h3', {}, `A cycle of ${formatCount(members.length, 'module')}`),
    createHTML('ul', {}, members.map((member) => createHTML('li', {}, createLink(member), ' → ',
      modules[member].imports.filter((edge) => cycleOf.get(edge.module) === cycleOf.get(member)).map((edge) => edge.specifier).join(', ')))),
  ]);
  getElement('cycles').replaceChildren(createHTML('div', {}, lists.length > 0 ? lists : createHTML('p', {}, 'There are no cycles.')));
}

function drawDetails() {
  const module = modules[selected];
  if (!module) return;
  const chain = [];
  for (let index = selected; index >= 0; index = modules[index].parent) chain.push(index);
  /** @type {(title: string, items: unknown[][], tag?: string) => unknown[]} */
  const createList = (title, items, tag = 'ul') => (items.length > 0 ? [createHTML('h3', {}, title), createHTML(tag, {}, items.map((item) => createHTML('li', {}, item)))] : []);
  const formatImport = (/** @type {Import} */ edge) => ` ${edge.route}${edge.line ? `, line ${edge.line}` : ''}`;
  const costs = { ...Object.fromEntries(steps.map((step) => [step, module.steps[step] ?? 0])), self: module.self, 'with descendants': module.total };
  getElement('details').replaceChildren(createHTML('div', {},
    createHTML('h2', {}, module.name),
    createHTML('p', {}, [module.package && `${module.package} ${module.version ?? ''}`, module.format, formatSize(module.size)].filter(Boolean).join(' · ')),
    module.error ? createHTML('p', { class: 'failure' }, module.error) : [],
    createHTML('h3', {}, 'Cost'),
    createHTML('table', {}, Object.entries(costs).map(([name, duration]) => createHTML('tr', {}, createHTML('td', {}, name), createHTML('td', {}, formatTime(duration))))),
    createList('Why it is loaded', chain.toReversed().map((index) => [createLink(index)]), 'ol'),
    createList('Imported by', importers[selected].map((edge) => [createLink(edge.from), formatImport(edge)])),
    createList('Imports', module.imports.map((edge) => [createLink(edge.module), formatImport(edge)])),
    createList('Not found', (module.missing ?? []).map((specifier) => [specifier]))));
}

/** Marks the selected module, and dims those that do not match the search. Returns whether each module matches, by index. */
function updateHighlights() {
  const query = getElement('search').value.toLowerCase();
  const matches = modules.map((module) => module.name.toLowerCase().includes(query));
  for (const { element, members } of Object.values(elementsByView).flat()) {
    element.classList.toggle('selected', members.includes(selected));
    element.classList.toggle('dim', !members.some((member) => matches[member]));
  }
  return matches;
}

/** @param {number} index */
function selectModule(index) {
  selected = index;
  drawDetails();
  updateHighlights();
  document.querySelector('section:not([hidden]) .selected[data-module]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

const views = { graph: drawGraph, timeline: drawTimeline, cycles: drawCycles };
for (const [name, draw] of Object.entries(views)) {
  getElement(`show-${name}`).addEventListener('click', () => {
    for (const other of Object.keys(views)) {
      getElement(other).hidden = other !== name;
      getElement(`show-${other}`).setAttribute('aria-pressed', other === name);
    }
    if (!getElement(name).hasChildNodes()) draw();
    selectModule(selected);
  });
}
getElement('fold').addEventListener('change', () => {
  drawGraph();
  selectModule(selected);
});
getElement('search').addEventListener('input', () => {
  const first = updateHighlights().indexOf(true);
  if (first >= 0 && getElement('search').value) selectModule(first);
});
document.addEventListener('click', (/** @type {any} */ event) => {
  const target = event.target.closest('[data-module]');
  if (target) selectModule(Number(target.dataset.module));
});

getElement('summary').textContent = [
  formatCount(modules.length, 'module'), formatSize(modules.reduce((sum, module) => sum + module.size, 0)), formatTime(total), formatCount(cycles.length, 'cycle'),
].join(' · ');
drawGraph();
selectModule(selected);
