const { createUnsupportedFunction, invalidArgValue, validateFunction, validateString } = require('internal/errors');
const { nextTick } = require('internal/schedule');

/** @typedef {{ address: string, family: number }} AddressRecord */

/** The sort direction by address family for each result order. @type {Record<string, number>} */
const familyOrderSigns = { verbatim: 0, ipv4first: 1, ipv6first: -1 };
let defaultOrder = 'verbatim';

/** @param {string} order @param {string} name */
function validateOrder(order, name) {
  if (!Object.hasOwn(familyOrderSigns, order)) throw invalidArgValue(name, order, "must be one of: 'verbatim', 'ipv4first', 'ipv6first'");
  return order;
}

/** @param {string} hostname @param {any} options @param {Function} callback receives one record, or an array if `options.all` is set */
function lookupAddresses(hostname, options, callback) {
  if (!validateString(hostname, 'hostname')) throw invalidArgValue('hostname', hostname, 'must be a non-empty string');
  const { family: requestedFamily = 0, all, verbatim, order = verbatim === false ? 'ipv4first' : defaultOrder } = typeof options === 'number' ? /** @type {any} */ ({ family: options }) : (options ?? {});
  const family = Number(`${requestedFamily}`.replace('IPv', ''));
  if (![0, 4, 6].includes(family)) throw invalidArgValue('options.family', requestedFamily, 'must be one of: 0, 4, 6');
  const orderSign = familyOrderSigns[validateOrder(order, 'options.order')];
  const onResult = (/** @type {unknown} */ error, /** @type {AddressRecord[]} */ result) => {
    if (error) return callback(error);
    result.sort((a, b) => (a.family - b.family) * orderSign);
    callback(null, all ? result : result[0]);
  };
  const literalFamily = require('net').isIP(hostname);
  if (literalFamily) nextTick(onResult, null, [{ address: hostname, family: literalFamily }]);
  else native.lookup(hostname, family, onResult);
}

/** @param {string} hostname @param {any} options @param {Function} callback */
function lookup(hostname, options, callback = options) {
  validateFunction(callback, 'callback');
  lookupAddresses(hostname, options, (/** @type {unknown} */ error, /** @type {AddressRecord} */ result) => {
    if (error) callback(error);
    else if (Array.isArray(result)) callback(null, result);
    else callback(null, result.address, result.family);
  });
}

const sharedExports = {
  getDefaultResultOrder: () => defaultOrder,
  setDefaultResultOrder(/** @type {string} */ order) { defaultOrder = validateOrder(order, 'dnsOrder'); },
  ...Object.fromEntries([
    'NODATA', 'FORMERR', 'SERVFAIL', 'NOTFOUND', 'NOTIMP', 'REFUSED', 'BADQUERY', 'BADNAME', 'BADFAMILY', 'BADRESP', 'CONNREFUSED', 'TIMEOUT',
    'FILE', 'NOMEM', 'DESTRUCTION', 'BADSTR', 'BADFLAGS', 'NONAME', 'BADHINTS', 'NOTINITIALIZED', 'CANCELLED',
  ].map((name) => [name, `E${name}`])),
  ...Object.fromEntries([
    'Resolver', 'getServers', 'setServers', 'lookupService', 'reverse',
    ...['', '4', '6', 'Any', 'Caa', 'Cname', 'Mx', 'Naptr', 'Ns', 'Ptr', 'Soa', 'Srv', 'Tlsa', 'Txt'].map((type) => `resolve${type}`),
  ].map((name) => [name, createUnsupportedFunction(`dns.${name}`)])),
};

const promises = {
  ...sharedExports,
  lookup: (/** @type {string} */ hostname, /** @type {unknown} */ options) => new Promise((resolve, reject) => {
    lookupAddresses(hostname, options, (/** @type {unknown} */ error, /** @type {unknown} */ result) => (error ? reject(error) : resolve(result)));
  }),
};
Object.defineProperty(lookup, Symbol.for('nodejs.util.promisify.custom'), { value: promises.lookup });

module.exports = { ...sharedExports, lookup, get promises() { return promises; }, ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
