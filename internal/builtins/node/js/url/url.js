const { createUnsupportedFunction, invalidArgType } = require('internal/errors');
const { URL, URLSearchParams, isURL } = require('internal/url');
const { Url, parse } = require('./legacy.js');

/** @param {any} url @param {any} [options] */
function format(url, options) {
  if (typeof url === 'string') return parse(url).format();
  if (typeof url !== 'object' || url === null) throw invalidArgType('urlObject', 'of type object or string', url);
  if (!(url instanceof URL)) return Url.prototype.format.call(url);
  const { auth = true, search = true, fragment = true, unicode = false } = options ?? {};
  const copy = new URL(url.href);
  if (!auth) copy.username = copy.password = '';
  if (!search) copy.search = '';
  if (!fragment) copy.hash = '';
  return unicode ? copy.href.replace(copy.hostname, native.toUnicode(copy.hostname)) : copy.href;
}

/** @param {string} path @param {{ windows?: boolean }} [options] */
function pathToFileURL(path, options) {
  if (typeof path !== 'string') throw invalidArgType('path', 'of type string', path);
  const windows = options?.windows;
  const pathModule = windows === undefined ? require('path') : require('path')[windows ? 'win32' : 'posix'];
  let resolved = pathModule.resolve(path);
  if ((path.endsWith('/') || path.endsWith(pathModule.sep)) && !resolved.endsWith(pathModule.sep)) resolved += '/';
  return new URL(native.fromPath(resolved, windows));
}

/** @param {any} url @param {{ windows?: boolean }} [options] @returns {string} */
function fileURLToPath(url, options) {
  if (typeof url === 'string') url = new URL(url);
  else if (!isURL(url)) throw invalidArgType('path', 'of type string or an instance of URL', url);
  return native.toPath(url.href, options?.windows);
}

/** @param {any} url */
function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = {
    __proto__: null, ...url, protocol, hostname: hostname?.[0] === '[' ? hostname.slice(1, -1) : hostname,
    hash, search, pathname, path: `${pathname || ''}${search || ''}`, href,
  };
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

/** @param {string} domain @returns {string} */
const domainToASCII = (domain) => URL.parse(`ws://${domain}`)?.hostname ?? '';
/** @param {string} domain @returns {string} */
const domainToUnicode = (domain) => native.toUnicode(domainToASCII(domain));
/** @param {string} from @param {string} to */
const resolve = (from, to) => parse(from, false, true).resolve(to);
/** @param {string} from @param {string} to */
const resolveObject = (from, to) => (from ? parse(from, false, true).resolveObject(to) : to);

module.exports = {
  Url, parse, resolve, resolveObject, format, URL, URLSearchParams,
  domainToASCII, domainToUnicode, pathToFileURL, fileURLToPath, urlToHttpOptions,
  URLPattern: createUnsupportedFunction('url.URLPattern'),
  fileURLToPathBuffer: createUnsupportedFunction('url.fileURLToPathBuffer'),
};
