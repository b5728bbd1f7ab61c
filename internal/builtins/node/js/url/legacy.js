const { invalidArgType } = require('internal/errors');

/** @param {string | null} protocol */
const isSlashed = (protocol) => /^(https?|ftp|gopher|file|wss?):$/.test(protocol ?? '');

/** @this {any} */
function Url() {
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.host = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.query = null;
  this.pathname = null;
  this.path = null;
  this.href = null;
}

/** @this {any} @param {string} text */
Url.prototype.parse = function (text, parseQueryString = false, slashesDenoteHost = false) {
  if (typeof text !== 'string') throw invalidArgType('url', 'of type string', text);
  if (!native.parseLegacy(this, text, slashesDenoteHost)) require('internal/url').throwInvalidURL(text);
  if (parseQueryString) this.query = require('querystring').parse(this.query ?? '');
  return setDerivedFields(this);
};

/** Computes `path` and `href` from the other fields. @param {any} url */
function setDerivedFields(url) {
  url.path = url.pathname || url.search ? (url.pathname ?? '') + (url.search ?? '') : null;
  url.href = url.format();
  return url;
}

/** @this {any} */
Url.prototype.format = function () {
  const auth = this.auth ? `${encodeURIComponent(this.auth).replaceAll('%3A', ':')}@` : '';
  let protocol = this.protocol || '';
  if (protocol && !protocol.endsWith(':')) protocol += ':';

  let host = this.host ? auth + this.host : '';
  if (!host && this.hostname) {
    const needsBrackets = this.hostname.includes(':') && this.hostname[0] !== '[';
    host = auth + (needsBrackets ? `[${this.hostname}]` : this.hostname) + (this.port ? `:${this.port}` : '');
  }

  let pathname = (this.pathname || '').replaceAll('#', '%23').replaceAll('?', '%3F');
  if (this.slashes || (host && isSlashed(protocol))) {
    host = `//${host}`;
    pathname = ensurePrefix('/', pathname);
  } else if (protocol === 'file:') {
    host = '//';
  }

  const search = this.search || (this.query && typeof this.query === 'object' ? ensurePrefix('?', require('querystring').stringify(this.query)) : '');
  return protocol + host + pathname + ensurePrefix('?', search.replaceAll('#', '%23')) + ensurePrefix('#', this.hash || '');
};

/** @param {string} prefix @param {string} text */
const ensurePrefix = (prefix, text) => (text && text[0] !== prefix ? prefix + text : text);

/** @this {any} @param {string} relative */
Url.prototype.resolve = function (relative) {
  return this.resolveObject(relative).format();
};

/** RFC 3986, section 5.2, except that the base may be relative too. @this {any} @param {any} relative */
Url.prototype.resolveObject = function (relative) {
  if (typeof relative === 'string') relative = parse(relative, false, true);
  const { protocol, slashes, auth, host, port, hostname, pathname, search, query, hash } = relative;
  const result = Object.assign(new /** @type {any} */ (Url)(), this, { hash });
  const changesScheme = protocol && protocol !== this.protocol;
  if (changesScheme || slashes || host) {
    Object.assign(result, { protocol: protocol ?? this.protocol, slashes, host, port, hostname, search, query });
    if (auth || host !== this.host || changesScheme) result.auth = auth;
    result.pathname = pathname && (changesScheme ? pathname : removeDotSegments(pathname));
    if (host && isSlashed(result.protocol)) result.pathname ??= '/';
  } else if (pathname) {
    const base = this.pathname ?? (this.slashes ? '/' : '');
    const path = pathname[0] === '/' ? pathname : base.slice(0, base.lastIndexOf('/') + 1) + pathname;
    Object.assign(result, { pathname: removeDotSegments(path) || null, search, query });
  } else if (search !== null) {
    Object.assign(result, { search, query });
  }
  return setDerivedFields(result);
};

/** @param {string} path */
function removeDotSegments(path) {
  const root = path[0] === '/' ? '/' : '';
  const segments = path.slice(root.length).split('/');
  const output = [];
  for (const segment of segments) {
    if (segment === '..' && output.length > 0 && output.at(-1) !== '..') output.pop();
    else if (segment !== '.' && !(segment === '..' && root)) output.push(segment);
  }
  if (/(^|\/)\.\.?$/.test(path)) output.push('');
  return root + output.join('/');
}

/** @param {any} url @returns {any} */
function parse(url, parseQueryString = false, slashesDenoteHost = false) {
  return url instanceof Url ? url : new /** @type {any} */ (Url)().parse(url, parseQueryString, slashesDenoteHost);
}

module.exports = { Url, parse };
