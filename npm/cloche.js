#!/usr/bin/env node
// Runs the binary that npm installed for this platform, and exits with its exit code or signal.
'use strict';

const { spawn } = require('node:child_process');
const { isatty } = require('node:tty');

/** @param {string} message */
function exitWithError(message) {
  console.error(`cloche: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  const name = `cloche-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === 'win32' ? 'cloche.exe' : 'cloche'}`);
  } catch {
    return exitWithError(`the package ${name} is not installed. Either optional dependencies were omitted, or this platform has no binary.`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  // A terminal sends Ctrl-C to both processes, and the binary must receive SIGINT only once.
  process.on(signal, () => {
    if (signal !== 'SIGINT' || !isatty(0)) child.kill(signal);
  });
}
child.on('error', (error) => exitWithError(error.message));
child.on('exit', (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
