// Writes the failure messages in the format of --json, which itself crashes on a BigInt or a cycle in a failed assertion.
const { writeFileSync } = require('node:fs');

module.exports = class {
  onRunComplete(_contexts, { testResults: files }) {
    const testResults = files.map((file) => ({ assertionResults: file.testResults.map(({ failureMessages }) => ({ failureMessages })) }));
    writeFileSync('report.json', JSON.stringify({ testResults }));
  }
};
