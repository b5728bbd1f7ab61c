/**
 * Parses a flat YAML mapping of plain scalars, so that the example needs no dependency.
 * A real loader would call the yaml package.
 * @param {string} text
 * @returns {Record<string, unknown>}
 */
exports.parse = (text) => {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/, '').trimEnd());
  return Object.fromEntries(lines.filter((line) => line && line !== '---').map((line) => {
    const [, key, value] = /^(\w+): +([^"'[{|>&*!\s].*)$/.exec(line) ?? [];
    if (!key) throw new SyntaxError(`Expected "key: value" with a plain value, and found: ${line}`);
    return [key, /^(true|false|null|-?\d+(\.\d+)?)$/i.test(value) ? JSON.parse(value.toLowerCase()) : value];
  }));
};
