/** @param {string} text @param {boolean} [decodeSpaces] */
const replacePlusSigns = (text, decodeSpaces) => (decodeSpaces ? `${text}`.replaceAll('+', ' ') : text);

/** @param {unknown} value */
function stringifyPrimitive(value) {
  if (typeof value === 'string') return value;
  return Number.isFinite(value) || typeof value === 'bigint' || typeof value === 'boolean' ? `${value}` : '';
}

/** @param {any} object @param {string} [separator] @param {string} [equals] @param {any} [options] */
function stringify(object, separator, equals, options) {
  if (typeof object !== 'object' || object === null) return '';
  const encode = options?.encodeURIComponent ?? querystring.escape;
  const fields = [];
  for (const key of Object.keys(object)) {
    const prefix = encode(key) + (equals || '=');
    for (const value of Array.isArray(object[key]) ? object[key] : [object[key]]) fields.push(prefix + encode(stringifyPrimitive(value)));
  }
  return fields.join(separator || '&');
}

/** @param {string} text @param {string} [separator] @param {string} [equals] @param {any} [options] */
function parse(text, separator, equals, options) {
  const result = Object.create(null);
  if (typeof text !== 'string' || text === '') return result;
  const decoder = options?.decodeURIComponent ?? querystring.unescape;
  const space = decoder === unescape ? ' ' : '%20';
  const decode = (/** @type {string} */ part) => {
    try {
      return part && decoder(part);
    } catch {
      return unescape(part);
    }
  };
  const { maxKeys = 1000 } = options ?? {};
  equals = `${equals || '='}`;
  for (const field of text.split(`${separator || '&'}`, maxKeys > 0 && maxKeys < 2 ** 32 ? maxKeys : undefined)) {
    if (field === '') continue;
    const equalsIndex = field.indexOf(equals);
    const key = decode((equalsIndex < 0 ? field : field.slice(0, equalsIndex)).replaceAll('+', space));
    const value = equalsIndex < 0 ? '' : decode(field.slice(equalsIndex + equals.length).replaceAll('+', space));
    if (result[key] === undefined) result[key] = value;
    else if (Array.isArray(result[key])) result[key].push(value);
    else result[key] = [result[key], value];
  }
  return result;
}

/** @param {string} text @param {boolean} [decodeSpaces] @returns {string} */
const unescape = (text, decodeSpaces) => native.decodeText(replacePlusSigns(text, decodeSpaces));
/** @param {string} text @param {boolean} [decodeSpaces] @returns {Uint8Array} */
const unescapeBuffer = (text, decodeSpaces) => native.decodeBytes(replacePlusSigns(text, decodeSpaces));
/** @param {string} text */
const escape = (text) => encodeURIComponent(text);

// parse and stringify read escape and unescape from this object, because user code may replace them.
const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };
module.exports = querystring;
