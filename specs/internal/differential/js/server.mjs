// Reads one JSON request { name, source } per line, runs it as a file in this directory, and writes its log as a JSON string.
import { rmSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { run } from './harness.mjs';

let programCount = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const { name, source } = JSON.parse(line);
  const url = new URL(`${programCount++}-${name}`, import.meta.url);
  writeFileSync(url, source);
  console.log(JSON.stringify(await run(url.href)));
  rmSync(url);
}
