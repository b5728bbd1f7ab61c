// The loader hooks of import-in-the-middle. They only delegate, because patches are applied by rebinding exports.
module.exports = {
  initialize() {},
  /** @param {string} specifier @param {object} context @param {Function} next */
  resolve: (specifier, context, next) => next(specifier, context),
  /** @param {string} url @param {object} context @param {Function} next */
  load: (url, context, next) => next(url, context),
};
