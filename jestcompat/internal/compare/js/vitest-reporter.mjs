// A reporter for Vitest 1 to 5. It writes report.json, in the shape of compare.Side, to its own directory.
// Vitest's JSON report omits the project of a file, the errors of hooks and unhandled errors.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {import('vitest').RunnerTask} Task */
/** @typedef {{ name?: string, message?: string, diff?: string, VITEST_TEST_PATH?: string }} SerializedError */

/** @type {Record<string, string>} */
const STATUSES = { pass: 'passed', fail: 'failed', todo: 'todo', run: 'unfinished', queued: 'unfinished' };

/**
 * @param {SerializedError} error
 * @returns {string}
 */
function formatError(error) {
  if (typeof error?.message !== 'string') return String(error);
  return [`${error.name ?? 'Error'}: ${error.message}`, error.diff].filter(Boolean).join('\n\n');
}

/**
 * Reports whether an unhandled error came from a test file. Before Vitest 3 its path is relative to the project's root.
 * @param {string} path
 * @param {SerializedError} error
 * @returns {boolean}
 */
function isOrigin(path, error) {
  return path === error?.VITEST_TEST_PATH || path.endsWith(`/${error?.VITEST_TEST_PATH}`);
}

/**
 * Adds the tests of a suite to `report.tests`, and the errors of its hooks to `report.errors`.
 * @param {Task} suite
 * @param {string[]} titles
 * @param {{ tests: object[], errors: string[] }} report
 */
function collectSuite(suite, titles, report) {
  report.errors.push(...(suite.result?.errors ?? []).map(formatError));
  for (const task of suite.tasks) {
    if (task.type === 'suite') {
      collectSuite(task, [...titles, task.name], report);
      continue;
    }
    const status = task.mode === 'todo' ? 'todo' : (STATUSES[task.result?.state] ?? 'skipped');
    const errors = status === 'failed' ? (task.result.errors ?? []).map(formatError) : [];
    report.tests.push({ titles: [...titles, task.name].map(String), status, errors });
  }
}

export default class CompareReporter {
  /** @param {import('vitest/node').Vitest} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    // Before Vitest 4 only CI=true selects this mode, and tests would see that variable.
    for (const { config } of [vitest, ...vitest.projects]) config.snapshotOptions.updateSnapshot = 'none';
  }

  /**
   * Vitest 3 and later call this.
   * @param {{ task: Task }[]} modules
   * @param {SerializedError[]} unhandledErrors
   */
  onTestRunEnd(modules, unhandledErrors) {
    this.onFinished(modules.map((module) => module.task), unhandledErrors);
  }

  /**
   * Vitest 3 and earlier call this.
   * @param {import('vitest').RunnerTestFile[]} tasks
   * @param {SerializedError[]} unhandledErrors
   */
  onFinished(tasks = [], unhandledErrors = []) {
    const files = tasks.map((task) => {
      const file = { path: task.filepath, project: task.projectName, tests: [], errors: [] };
      collectSuite(task, [], file);
      if (STATUSES[task.result?.state] === 'unfinished') file.errors.push('The file did not finish.');
      return file;
    });
    const errors = [];
    for (const error of this.vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : unhandledErrors) {
      // An error does not name its project, and a file that runs in several usually throws in each.
      const candidates = files.filter((file) => isOrigin(file.path, error));
      const origin = candidates.find((file) => file.errors.length === 0) ?? candidates[0];
      (origin?.errors ?? errors).push(formatError(error));
    }
    writeFileSync(join(dirname(fileURLToPath(import.meta.url)), 'report.json'), JSON.stringify({ files, errors }));
  }
}
