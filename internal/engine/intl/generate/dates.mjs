/** @typedef {{ type: string, value?: string, names?: number, width?: number }} Part */
/** @typedef {Record<string, any>} Options */

const createSampleDate = (month = 1, day = 4, hour = 5, minute = 6, second = 7, year = 2003) => new Date(Date.UTC(year, month, day, hour, minute, second));
const createDates = (/** @type {number} */ count, /** @type {(index: number) => Date} */ create) => Array.from({ length: count }, (_, index) => create(index));

/** For each field that is looked up in a list, the dates that show its values in turn. */
const samplesByField = /** @type {Record<string, Date[]>} */ ({
  era: [createSampleDate(1, 4, 5, 6, 7, -2003), createSampleDate()],
  month: createDates(12, (month) => createSampleDate(month)),
  weekday: createDates(7, (day) => createSampleDate(1, 2 + day)),
  hour: createDates(24, (hour) => createSampleDate(1, 4, hour)),
  dayPeriod: [...createDates(24, (hour) => createSampleDate(1, 4, hour)), createSampleDate(1, 4, 12, 0, 0)],
});

const textWidths = ['', 'narrow', 'short', 'long'];
const digitWidths = ['', 'numeric', '2-digit'];
const styles = ['', 'full', 'long', 'medium', 'short'];
const cycles = ['', 'h11', 'h12', 'h23', 'h24', 'true', 'false'];

/** @type {(choices: Record<string, string[]>) => Options[]} */
const listCombinations = (choices) => Object.entries(choices).reduce(
  (all, [name, values]) => all.flatMap((options) => values.map((value) => ({ ...options, [name]: value }))),
  /** @type {Options[]} */ ([{}]),
);

/** Assigns consecutive indexes to distinct values. */
function createPool() {
  const indexes = new Map();
  /** @type {unknown[]} */
  const values = [];
  const add = (/** @type {unknown} */ value) => {
    const key = JSON.stringify(value);
    if (!indexes.has(key)) indexes.set(key, values.push(value) - 1);
    return indexes.get(key);
  };
  return { values, add };
}

/** @param {string} locale */
export function buildDateTables(locale) {
  const names = createPool();
  const patterns = createPool();
  const partsBySignature = new Map();

  /** @param {Options} choices */
  function createFormatter({ cycle, ...choices }) {
    const options = Object.fromEntries(Object.entries(choices).filter(([, value]) => value));
    if (cycle) Object.assign(options, cycle.startsWith('h') ? { hourCycle: cycle } : { hour12: cycle === 'true' });
    return new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
  }

  /** @type {(format: Intl.DateTimeFormat) => (Part & { value: string })[]} */
  function getParts(format) {
    // A few of CLDR's patterns show the year of the week by mistake, on which formatToParts crashes.
    if (format.format(createSampleDate(11, 31, 5, 6, 7, 2007)).includes('08')) return [];
    const signature = [createSampleDate(), createSampleDate(8, 7, 0), createSampleDate(4, 1, 12), createSampleDate(10, 2, 17), createSampleDate(0, 1), createSampleDate(2, 7), createSampleDate(5, 7), createSampleDate(6, 7)].map((date) => JSON.stringify(format.formatToParts(date))).join();
    if (!partsBySignature.has(signature)) {
      partsBySignature.set(signature, format.formatToParts(createSampleDate()).map(({ type, value }) => {
        const formatField = (/** @type {Date} */ date) => format.formatToParts(date).find((part) => part.type === type)?.value;
        return { type, value, names: samplesByField[type] && names.add(samplesByField[type].map(formatField)) };
      }));
    }
    return partsBySignature.get(signature);
  }

  /** @type {(parts: Part[]) => number} */
  const addPattern = (parts) => (parts.length === 0 ? -1 : patterns.add(parts.map(({ type, value, names }) => {
    if (type === 'literal') return { type, value };
    return ['year', 'day', 'minute', 'second'].includes(type) ? { type, width: value?.length } : { type, names };
  })));

  const timeOptions = { hour: 'numeric', minute: 'numeric', second: 'numeric' };
  const timeText = createFormatter(timeOptions).format(createSampleDate());

  /** The pattern of a date with a time, in which one part is a placeholder for the time. */
  function addPatternWithTime(/** @type {Options} */ options) {
    const parts = getParts(createFormatter({ ...options, ...timeOptions }));
    const start = parts.map((part) => part.value).join('').indexOf(timeText);
    if (start < 0) return undefined;
    const [before, after] = /** @type {Part[][]} */ ([[], []]);
    let offset = 0;
    for (const part of parts) {
      const head = part.value.slice(0, Math.max(start - offset, 0));
      const tail = part.value.slice(Math.max(start + timeText.length - offset, 0));
      if (head) before.push({ ...part, value: head });
      if (tail) after.push({ ...part, value: tail });
      offset += part.value.length;
    }
    return addPattern([...before, { type: 'time' }, ...after]);
  }

  const addPlainPattern = (/** @type {Options} */ options) => addPattern(getParts(createFormatter(options)));
  /** @type {(choices: Record<string, string[]>, create: (options: Options) => number | undefined) => number[]} */
  const buildTable = (choices, create) => listCombinations(choices).map((options) => create(options) ?? -1);
  const dateChoices = { weekday: textWidths, era: textWidths, year: digitWidths, month: [...digitWidths, ...textWidths.slice(1)], day: digitWidths };

  return {
    dates: buildTable(dateChoices, addPlainPattern),
    datesWithTime: buildTable(dateChoices, addPatternWithTime),
    times: buildTable(
      { dayPeriod: textWidths, hour: digitWidths, minute: digitWidths, second: digitWidths, timeZoneName: ['', 'short', 'long'], cycle: cycles },
      (options) => (options.dayPeriod || options.hour || options.minute || options.second ? addPlainPattern(options) : undefined),
    ),
    styles: buildTable({ dateStyle: styles, timeStyle: styles, cycle: cycles }, addPlainPattern),
    fractionSeparator: createFormatter({ second: 'numeric', fractionalSecondDigits: 1 }).formatToParts(createSampleDate())[1].value,
    patterns: patterns.values,
    names: names.values,
  };
}

/** @param {string} locale */
export function buildZoneTables(locale) {
  /** @type {(timeZone: string, timeZoneName: any, language?: string) => (date: number) => string} */
  const createNameFormatter = (timeZone, timeZoneName, language = locale) => {
    const format = new Intl.DateTimeFormat(language, { timeZone, timeZoneName });
    return (date) => format.formatToParts(date).find((part) => part.type === 'timeZoneName')?.value ?? '';
  };
  const seasons = [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)];
  const names = createPool();
  /** @type {Record<string, number>} */
  const zones = {};
  for (const zone of ['UTC', ...Intl.supportedValuesOf('timeZone')]) {
    const [short, long, offset] = [createNameFormatter(zone, 'short'), createNameFormatter(zone, 'long'), createNameFormatter(zone, 'shortOffset')];
    const getOffsetMinutes = (/** @type {number} */ date) => {
      const [, sign, hours = 0, rest = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(createNameFormatter(zone, 'longOffset', 'en')(date)) ?? [];
      return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(rest));
    };
    zones[zone] = names.add(Object.fromEntries(seasons.map((date) => [getOffsetMinutes(date), [short(date) === offset(date) ? '' : short(date), long(date)]])));
  }
  // Samples of +5:30, -9:30, +5, -5 and 0, whose digits are replaced by placeholders.
  const samples = ['Asia/Calcutta', 'Pacific/Marquesas', 'Etc/GMT-5', 'Etc/GMT+5', 'UTC'];
  const getOffsetPatterns = (/** @type {string} */ style) => samples.map((zone) => createNameFormatter(zone, style)(seasons[0]).replace(/0?[59]/, '{h}').replace('30', '{m}'));
  return { zones, names: names.values, shortOffsets: getOffsetPatterns('shortOffset'), longOffsets: getOffsetPatterns('longOffset') };
}
