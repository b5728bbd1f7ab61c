// Writes ../data from the CLDR data in the Node that runs it. It derives each
// pattern by formatting samples, so the tables hold resolved patterns, not CLDR's rules.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { buildDateTables, buildZoneTables } from './dates.mjs';
import { buildNumberTables, buildRelativeTimeTables } from './numbers.mjs';

const locales = `ar bg cs da de de-AT de-CH el en en-AU en-CA en-GB en-IE en-IN en-NZ en-SG en-ZA es es-419 es-AR es-CL
  es-CO es-MX es-US fi fr fr-BE fr-CA fr-CH he hi hr hu id it ja ko nb nl nl-BE pl pt pt-PT ro ru sk sv tr uk vi zh zh-HK zh-TW`.split(/\s+/);

/** @type {(name: string, value: unknown) => void} */
const writeTable = (name, value) => writeFileSync(new URL(`../data/${name}.json.gz`, import.meta.url), gzipSync(JSON.stringify(value), { level: 9 }));

/** @param {string} locale */
function buildListTables(locale) {
  // Hebrew joins other scripts with a hyphen.
  const item = locale === 'he' ? 'א' : 'x';
  /** @type {Record<string, string[][]>} */
  const table = {};
  for (const type of /** @type {const} */ (['conjunction', 'disjunction', 'unit'])) {
    for (const style of /** @type {const} */ (['long', 'short', 'narrow'])) {
      const format = new Intl.ListFormat(locale, { type, style });
      table[`${type} ${style}`] = [2, 4].map((count) => format.format(Array(count).fill(`${item}\0`)).split(`${item}\0`));
    }
  }
  return table;
}

/** The locales for which ICU has data of their own, among all languages and the regions of the tabulated languages. */
function listKnownLocales() {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const pairs = letters.flatMap((a) => letters.map((b) => a + b));
  const languages = Intl.NumberFormat.supportedLocalesOf([...pairs, ...pairs.flatMap((pair) => letters.map((c) => pair + c))]);
  const regions = [...pairs.map((pair) => pair.toUpperCase()), '001', '150', '419'];
  const regional = locales.filter((locale) => !locale.includes('-')).flatMap((language) => regions.map((region) => `${language}-${region}`));
  return [...languages, ...regional.filter((locale) => new Intl.NumberFormat(locale).resolvedOptions().locale === locale)];
}

const getCurrencyDigits = (/** @type {string} */ currency) => new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits;

writeTable('index', {
  cldr: process.versions.cldr,
  tabulated: locales,
  known: listKnownLocales(),
  currencyDigits: Object.fromEntries(Intl.supportedValuesOf('currency').map((code) => [code, getCurrencyDigits(code)])),
  units: Intl.supportedValuesOf('unit'),
  zones: Intl.supportedValuesOf('timeZone'),
});
for (const locale of locales) {
  writeTable(`${locale}.dates`, buildDateTables(locale));
  writeTable(`${locale}.zones`, buildZoneTables(locale));
  writeTable(`${locale}.numbers`, buildNumberTables(locale));
  writeTable(`${locale}.phrases`, { lists: buildListTables(locale), relativeTimes: buildRelativeTimeTables(locale) });
}
