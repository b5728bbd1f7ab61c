const kType = Symbol('type');

/** newStats in stats.go defines the numeric properties. @type {any} */
const Stats = function Stats() {};

class Dirent {
  /** @param {string} name @param {number} type @param {string} parentPath */
  constructor(name, type, parentPath) {
    this.name = name;
    this.parentPath = parentPath;
    this[kType] = type;
  }
}

// In the order of the UV_DIRENT constants, each with its S_IF constant.
Object.entries({
  isFile: 0o100000, isDirectory: 0o040000, isSymbolicLink: 0o120000, isFIFO: 0o010000,
  isSocket: 0o140000, isCharacterDevice: 0o020000, isBlockDevice: 0o060000,
}).forEach(([name, bits], index) => {
  Stats.prototype[name] = function () { return (Number(this.mode) & 0o170000) === bits; };
  /** @type {any} */ (Dirent.prototype)[name] = function () { return this[kType] === index + 1; };
});

for (const name of ['atime', 'mtime', 'ctime', 'birthtime']) {
  Object.defineProperty(Stats.prototype, name, {
    enumerable: true,
    configurable: true,
    get() { return this[name] = new Date(Math.round(Number(this[`${name}Ms`]))); },
    set(value) { Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true }); },
  });
}

module.exports = { Stats, Dirent };
