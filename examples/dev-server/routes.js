import { setTimeout as sleep } from 'node:timers/promises';
import { climate } from './climate.js';
import { greeting } from './greeting.js';

export const routes = new Map([
  ['/', () => `${greeting} It has been ${climate.celsius} °C for ${climate.seconds} s.\n`],
  // Edit the greeting while this request is pending: it still responds with the version that it started on.
  ['/slow', () => sleep(5000).then(() => `${greeting}\n`)],
]);
