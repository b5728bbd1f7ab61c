const { defineInterface, kInternal, requireInternal } = require('internal/webidl');

const languages = Object.freeze(['en-US']);

class Navigator {
  /** @param {symbol} [key] */
  constructor(key = undefined) { requireInternal(key); }

  get hardwareConcurrency() { return require('os').availableParallelism(); }
  get language() { return languages[0]; }
  get languages() { return languages; }
  get userAgent() { return `Node.js/${parseInt(require('process').versions.node)}`; }

  get platform() {
    const { platform } = require('process');
    const os = require('os');
    return platform === 'darwin' ? 'MacIntel' : platform === 'win32' ? 'Win32' : `${os.type()} ${os.machine()}`;
  }
}
defineInterface(Navigator);

module.exports = { Navigator, navigator: new Navigator(kInternal) };
