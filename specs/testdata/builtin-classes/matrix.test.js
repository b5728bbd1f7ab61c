// Compares pairs of built-in objects in every way, and checks the results against those of the real runner on Node 26.
//
// `go generate ./specs` records them again: it runs this file in Jest and in Vitest with RECORD=1 and -u.
const assert = require('node:assert');
const fs = require('node:fs');
const util = require('node:util');
const { classes, clearTimers } = require('./classes.cjs');

const isVitest = typeof vi !== 'undefined';
const isRecording = process.env.RECORD === '1';
const resultsPath = `${__dirname}/${isVitest ? 'vitest' : 'jest'}.json`;
// By class, then by the indexes of the two variants: "+" for each comparison that passes, "-" for each that
// throws an assertion error, and "!" for each that throws another error.
const results = isRecording ? {} : JSON.parse(fs.readFileSync(resultsPath, 'utf8'));

const comparisons = [
  (actual, expected) => expect(actual).toEqual(expected),
  (actual, expected) => expect(actual).toStrictEqual(expected),
  (actual, expected) => expect({ value: actual }).toMatchObject({ value: expected }),
  (actual, expected) => expect([actual]).toContainEqual(expected),
  (actual, expected) => {
    const mock = (isVitest ? vi : jest).fn();
    mock(actual);
    expect(mock).toHaveBeenCalledWith(expected);
  },
  (actual, expected) => expect({ value: actual }).toEqual(expect.objectContaining({ value: expected })),
  (actual, expected) => assert.deepStrictEqual(actual, expected),
  (actual, expected) => assert(util.isDeepStrictEqual(actual, expected)),
  (actual, expected) => assert.deepEqual(actual, expected),
  ...(isVitest ? [(actual, expected) => expect(actual).to.eql(expected)] : []),
];

// Classes of which some instances are unequal in cloche and equal in the real runners.
const stricterClasses = [
  'AbortSignal', 'EventTarget', 'Hash', 'Hmac', 'PerformanceMark', 'PerformanceMeasure', 'Readable', 'ReadableStream',
  'ReadableStreamDefaultReader', 'StringDecoder', 'Timeout', 'WritableStream', 'WritableStreamDefaultWriter',
];
// Classes of which two identically created instances are unequal in Node, because of internals that cloche does not have.
const looserClasses = ['AbortSignal', 'ChildProcess', 'Stats', 'TextDecoder'];
// Classes whose snapshots show Node's internals, or values that change between runs.
const unprintedClasses = [
  'Agent', 'AsyncResource', 'BroadcastChannel', 'Channel', 'ChildProcess', 'Cipheriv', 'EventTarget with a listener', 'FileHandle', 'Gzip', 'Hash',
  'Hmac', 'Immediate', 'IncomingMessage', 'Interface', 'KeyObject', 'MessageChannel', 'MessagePort', 'PassThrough', 'Readable', 'ReadableStream',
  'ReadableStreamDefaultReader', 'SecureContext', 'ServerResponse', 'Sign', 'Socket', 'Stats', 'String', 'StringDecoder', 'Symbol', 'TextDecoder', 'Timeout',
  'TransformStream', 'URLSearchParamsIterator', 'Writable', 'WritableStream', 'WritableStreamDefaultWriter', 'http.Server', 'net.Server',
];
// The number of leading variants that are printed, for the classes whose other variants show Node's internals.
const printedVariantCounts = { AbortSignal: 4, Blob: 4, EventTarget: 1 };

async function compareAll(createActual, createExpected) {
  let row = '';
  for (const compare of comparisons) {
    const actual = await createActual();
    const expected = await createExpected();
    try {
      compare(actual, expected);
      row += '+';
    } catch (error) {
      row += error.name === 'AssertionError' || 'matcherResult' in error ? '-' : '!';
    }
    clearTimers();
  }
  return row;
}

function getExpectedPattern(name, pair, isSameVariant) {
  const passPattern = stricterClasses.includes(name) ? '[-+]' : '[+]';
  const failPattern = looserClasses.includes(name) && isSameVariant ? '[-+]' : '-';
  // Where the real runner crashes in Node's internals, an assertion error is accepted too.
  const patterns = { '+': passPattern, '-': failPattern, '!': `(!|${failPattern})` };
  return new RegExp(`^${pair}: ${Array.from(results[name][pair], (result) => patterns[result]).join('')}$`);
}

for (const [name, variants] of Object.entries(classes)) {
  test(name, async () => {
    for (const [index, create] of variants.entries()) {
      for (const otherIndex of new Set([0, index])) {
        const pair = `${otherIndex},${index}`;
        const row = await compareAll(variants[otherIndex], create);
        if (isRecording) results[name] = { ...results[name], [pair]: row };
        else expect(`${pair}: ${row}`).toMatch(getExpectedPattern(name, pair, otherIndex === index));
      }
      if (unprintedClasses.includes(name) || index >= printedVariantCounts[name]) continue;
      expect(await create()).toMatchSnapshot();
    }
  }, 120_000);
}

afterAll(() => {
  if (!isRecording) return;
  const lines = Object.entries(results).map(([name, rows]) => `  ${JSON.stringify(name)}: ${JSON.stringify(rows)}`);
  fs.writeFileSync(resultsPath, `{\n${lines.join(',\n')}\n}\n`);
});
