// A reporter for Jest 26 to 30. It writes report.json, in the shape of compare.Side, to its own directory.
// Jest's --json does not name the project of a file.
'use strict';

const { writeFileSync } = require('fs');
const { join } = require('path');

/** How long Jest may keep running once it has warned that it did not exit, in milliseconds. */
const EXIT_TIMEOUT = 3000;

/** @type {Record<string, string>} */
const STATUSES = { pending: 'skipped', disabled: 'skipped' };

/** Jest waits without limit for the handles that a test left open. Its exit listener sets the exit code. */
function exitAfterOpenHandlesWarning() {
  const warn = console.warn;
  console.warn = (...values) => {
    if (String(values[0]).includes('Jest did not exit')) setTimeout(() => process.exit(), EXIT_TIMEOUT).unref();
    warn(...values);
  };
}

module.exports = class CompareReporter {
  constructor() {
    /** @type {object[]} */
    this.files = [];
  }

  /**
   * @param {import('@jest/reporters').Test} file
   * @param {import('@jest/reporters').TestResult} result
   */
  onTestResult(file, result) {
    const error = result.testExecError;
    this.files.push({
      path: file.path,
      project: file.context.config.displayName?.name,
      errors: error ? [String(error.message || result.failureMessage || error.stack)] : [],
      tests: result.testResults.map((test) => ({
        titles: [...test.ancestorTitles, test.title].map(String),
        status: STATUSES[test.status] ?? test.status,
        errors: test.failureMessages.map(String),
      })),
    });
  }

  onRunComplete() {
    writeFileSync(join(__dirname, 'report.json'), JSON.stringify({ files: this.files }));
    exitAfterOpenHandlesWarning();
  }
};
