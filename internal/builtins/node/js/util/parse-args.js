const errors = require('internal/errors');

/** @typedef {{ type: string, short?: string, multiple?: boolean, default?: unknown }} Option */
/** @typedef {{ kind: string, index: number, name?: any, rawName?: any, value?: any, inlineValue?: boolean }} Token */

/** @param {string} code @param {string} message */
const createParseError = (code, message) => errors.createError('TypeError', `ERR_PARSE_ARGS_${code}`, message);

/** @param {Record<string, Option>} options */
function validateOptions(options) {
  for (const [name, option] of Object.entries(errors.validateObject(options, 'options'))) {
    const { type, short, multiple } = errors.validateObject(option, `options.${name}`);
    if (type !== 'string' && type !== 'boolean') throw errors.invalidArgType(`options.${name}.type`, "('string|boolean')", type);
    if (short !== undefined && errors.validateString(short, `options.${name}.short`).length !== 1) {
      throw errors.invalidArgValue(`options.${name}.short`, short, 'must be a single character');
    }
    if (option.default === undefined) continue;
    for (const value of multiple ? /** @type {unknown[]} */ (errors.validateArray(option.default, `options.${name}.default`)) : [option.default]) {
      if (typeof value !== type) throw errors.invalidArgType(`options.${name}.default`, `of type ${type}`, value);
    }
  }
}

/** @param {string[]} args @param {Map<string, Option>} options */
function tokenize(args, options) {
  /** @type {Token[]} */
  const tokens = [];
  let terminated = false;
  for (let nextIndex = 0; nextIndex < args.length;) {
    const index = nextIndex++;
    const arg = args[index];
    /** @param {string} name @param {string} rawName @param {string} [inline] */
    const addOption = (name, rawName, inline) => {
      const value = inline ?? (options.get(name)?.type === 'string' ? args[nextIndex++] : undefined);
      tokens.push({ kind: 'option', name, rawName, index, value, inlineValue: value === undefined ? undefined : inline !== undefined });
    };
    if (terminated || arg.length < 2 || arg[0] !== '-') {
      tokens.push({ kind: 'positional', index, value: arg });
    } else if (arg === '--') {
      terminated = true;
      tokens.push({ kind: 'option-terminator', index });
    } else if (arg[1] === '-') {
      const equals = arg.indexOf('=', 3);
      if (equals < 0) addOption(arg.slice(2), arg);
      else addOption(arg.slice(2, equals), arg.slice(0, equals), arg.slice(equals + 1));
    } else {
      for (let charIndex = 1; charIndex < arg.length; charIndex++) {
        const name = [...options].find(([, { short }]) => short === arg[charIndex])?.[0] ?? arg[charIndex];
        const takesRest = options.get(name)?.type === 'string';
        addOption(name, `-${arg[charIndex]}`, (takesRest && arg.slice(charIndex + 1)) || undefined);
        if (takesRest) break;
      }
    }
  }
  return tokens;
}

/** @param {Token} token @param {Option | undefined} option @param {boolean} allowPositionals */
function validateToken({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw createParseError('UNKNOWN_OPTION', `Unknown option '${rawName}'${allowPositionals ? hint : ''}`);
  }
  const label = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'string' && value === undefined) throw createParseError('INVALID_OPTION_VALUE', `Option '${label} <value>' argument missing`);
  if (option.type === 'boolean' && value !== undefined) throw createParseError('INVALID_OPTION_VALUE', `Option '${label}' does not take an argument`);
  if (inlineValue === false && value.length > 1 && value[0] === '-') {
    const example = rawName.startsWith('--') ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    throw createParseError('INVALID_OPTION_VALUE', `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
      `To specify an option argument starting with a dash use ${example}.`);
  }
}

/** @param {any} config */
module.exports = function parseArgs(config = {}) {
  const { args = require('process').argv.slice(2), strict = true, allowPositionals = !strict, allowNegative = false } = config;
  validateOptions(config.options ?? {});
  /** @type {Map<string, Option>} */
  const options = new Map(Object.entries(config.options ?? {}));
  const tokens = tokenize(errors.validateArray(args, 'args'), options);
  const values = Object.create(null);
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === 'positional') {
      if (!allowPositionals) throw createParseError('UNEXPECTED_POSITIONAL', `Unexpected argument '${token.value}'. This command does not take positional arguments`);
      positionals.push(token.value);
    } else if (token.kind === 'option') {
      const negated = allowNegative && token.value === undefined && token.name.startsWith('no-') && (!strict || options.get(token.name.slice(3))?.type === 'boolean');
      if (negated) token.name = token.name.slice(3);
      const option = options.get(token.name);
      if (strict) validateToken(token, option, allowPositionals);
      if (token.name === '__proto__') continue;
      if (option?.multiple) (values[token.name] ??= []).push(token.value ?? !negated);
      else values[token.name] = token.value ?? !negated;
    }
  }
  for (const [name, option] of options) if (option.default !== undefined) values[name] ??= option.default;
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
};
