/** @typedef {{ type: string, value?: string }} Part */

const namedCurrencies = `AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KRW KWD MXN MYR
  NGN NOK NZD PHP PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR`.split(/\s+/);
const compoundUnits = ['kilometer-per-hour', 'mile-per-hour', 'meter-per-second', 'mile-per-gallon', 'liter-per-kilometer',
  ...['byte', 'kilobyte', 'megabyte', 'gigabyte', 'bit', 'kilobit', 'megabit', 'gigabit'].map((unit) => `${unit}-per-second`)];
const widths = ['long', 'short', 'narrow'];

/**
 * Replaces the parts of the digits with one placeholder.
 * @param {Part[]} parts
 */
const toPattern = (parts) => parts
  .map(({ type, value }) => (['integer', 'group', 'decimal', 'fraction'].includes(type) ? { type: 'number' } : { type, value }))
  .filter((part, index, all) => part.type !== 'number' || all[index - 1]?.type !== 'number');

/**
 * Creates a value for each plural category, and omits those that equal the one for "other".
 * @param {string} locale
 * @param {(sample: number) => unknown} create
 */
function mapPluralCategories(locale, create, samples = [5, 1, 2, 3, 0, 11, 21, 100, 1e6, 1.5]) {
  const rules = new Intl.PluralRules(locale);
  /** @type {Record<string, unknown>} */
  const table = {};
  for (const sample of samples) table[rules.select(sample)] ??= create(sample);
  table.other ??= Object.values(table)[0];
  return Object.fromEntries(Object.entries(table).filter(([category, value]) => category === 'other' || JSON.stringify(value) !== JSON.stringify(table.other)));
}

/** @param {string} locale */
export function buildNumberTables(locale) {
  const createFormatter = (/** @type {any} */ options) => new Intl.NumberFormat(locale, options);
  /** @type {(options: object, number: number, type: string) => string | undefined} */
  const findPart = (options, number, type) => createFormatter(options).formatToParts(number).find((part) => part.type === type)?.value;

  /** @param {object} options */
  const buildStyle = (options) => ({
    group: findPart(options, 1e9, 'group'),
    decimal: findPart({ ...options, minimumFractionDigits: 1 }, 1.5, 'decimal'),
    secondaryGroup: createFormatter(options).formatToParts(1e9).filter((part) => part.type === 'integer').at(-2)?.value.length,
    unsigned: toPattern(createFormatter(options).formatToParts(5)),
    negative: toPattern(createFormatter(options).formatToParts(-5)),
    positive: toPattern(createFormatter({ ...options, signDisplay: 'always' }).formatToParts(5)),
  });
  const currencyOptions = { style: 'currency', currency: 'GBP', currencyDisplay: 'narrowSymbol' };

  /** @param {string} compactDisplay */
  function buildCompactForms(compactDisplay) {
    const format = createFormatter({ notation: 'compact', compactDisplay, maximumFractionDigits: 1, useGrouping: false });
    return Array.from({ length: 15 }, (_, magnitude) => {
      const digitCount = format.formatToParts(5 * 10 ** magnitude).find((part) => part.type === 'integer')?.value.length ?? 1;
      const shift = magnitude + 1 - digitCount;
      const minimum = 10 ** (digitCount - 1);
      const getPattern = (/** @type {number} */ sample) => toPattern(format.formatToParts(sample * 10 ** shift));
      const samples = [4, 2, 1, 3, 5, 11, 21, 0.5].map((step) => minimum + step).filter((sample) => sample < minimum * 10);
      const patterns = mapPluralCategories(locale, getPattern, minimum === 1 ? [5, 2, 3, 1.5] : samples);
      return { shift, patterns, exactlyOne: minimum === 1 ? getPattern(1) : undefined };
    });
  }

  /** @param {string} currencyDisplay */
  const buildSymbols = (currencyDisplay) => Object.fromEntries(Intl.supportedValuesOf('currency')
    .map((currency) => [currency, findPart({ style: 'currency', currency, currencyDisplay }, 5, 'currency')])
    .filter(([currency, symbol]) => currency !== symbol));

  /** @param {object} options */
  function buildPluralPatterns(options) {
    const format = createFormatter({ ...options, minimumFractionDigits: 0, maximumFractionDigits: 1 });
    return mapPluralCategories(locale, (sample) => toPattern(format.formatToParts(sample)));
  }

  return {
    styles: {
      decimal: buildStyle({}),
      percent: buildStyle({ style: 'percent' }),
      standard: buildStyle(currencyOptions),
      accounting: buildStyle({ ...currencyOptions, currencySign: 'accounting' }),
    },
    minimumGrouping: findPart({}, 1000, 'group') ? 1 : 2,
    nan: findPart({}, NaN, 'nan'),
    exponent: findPart({ notation: 'scientific' }, 0.5, 'exponentSeparator'),
    exponentMinus: findPart({ notation: 'scientific' }, 0.5, 'exponentMinusSign'),
    compact: { short: buildCompactForms('short'), long: buildCompactForms('long') },
    symbols: { symbol: buildSymbols('symbol'), narrowSymbol: buildSymbols('narrowSymbol') },
    measures: Object.fromEntries([
      ['percent compact', { other: toPattern(createFormatter({ style: 'percent', notation: 'compact' }).formatToParts(0.05)) }],
      ...namedCurrencies.map((currency) => [currency, buildPluralPatterns({ style: 'currency', currency, currencyDisplay: 'name' })]),
      ...[...Intl.supportedValuesOf('unit'), ...compoundUnits].flatMap((unit) =>
        widths.map((unitDisplay) => [`${unit} ${unitDisplay}`, buildPluralPatterns({ style: 'unit', unit, unitDisplay })])),
    ]),
  };
}

/** @param {string} locale */
export function buildRelativeTimeTables(locale) {
  const units = /** @type {const} */ (['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second']);
  return Object.fromEntries(widths.flatMap((/** @type {any} */ style) => {
    const always = new Intl.RelativeTimeFormat(locale, { style });
    const auto = new Intl.RelativeTimeFormat(locale, { style, numeric: 'auto' });
    return units.map((unit) => [`${unit} ${style}`, {
      future: mapPluralCategories(locale, (sample) => toPattern(always.formatToParts(sample, unit))),
      past: mapPluralCategories(locale, (sample) => toPattern(always.formatToParts(-sample, unit))),
      words: Object.fromEntries([-2, -1, 0, 1, 2].map((offset) => [offset, auto.format(offset, unit)])
        .filter(([offset, words]) => words !== always.format(Number(offset), unit))),
    }]);
  }));
}
