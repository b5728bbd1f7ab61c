// Builds a static binary for each platform, and packs them and the launcher as npm tarballs in dist/.
// Usage: node npm/pack.mjs VERSION [PLATFORM...], where a platform is named as in Node, such as linux-x64.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const GOOS = { linux: 'linux', darwin: 'darwin', win32: 'windows' };
const GOARCH = { x64: 'amd64', arm64: 'arm64' };
const PLATFORMS = Object.keys(GOOS).flatMap((os) => Object.keys(GOARCH).map((cpu) => `${os}-${cpu}`));

const [version, ...requestedPlatforms] = process.argv.slice(2);
if (!/^\d+\.\d+\.\d+/.test(version) || !requestedPlatforms.every((platform) => PLATFORMS.includes(platform))) {
  console.error(`usage: node npm/pack.mjs VERSION [${PLATFORMS.join(' | ')}]...`);
  process.exit(2);
}
const projectDir = dirname(import.meta.dirname);
const distDir = join(projectDir, 'dist');

/**
 * Writes a package to its directory in dist/, and its tarball beside it.
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {(dir: string) => void} addFiles
 */
function writePackage(manifest, addFiles) {
  const dir = join(distDir, manifest.name);
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ ...manifest, version, license: 'MIT' }, null, 2));
  cpSync(join(projectDir, 'LICENSE'), join(dir, 'LICENSE'));
  addFiles(dir);
  execSync('npm pack --loglevel=error --pack-destination ..', { cwd: dir, stdio: 'inherit' });
}

const platforms = requestedPlatforms.length > 0 ? requestedPlatforms : PLATFORMS;
for (const platform of platforms) {
  const [os, cpu] = platform.split('-');
  writePackage({ name: `cloche-${platform}`, description: `The cloche binary for ${platform}`, os: [os], cpu: [cpu], preferUnplugged: true }, (dir) => {
    const env = { ...process.env, CGO_ENABLED: '0', GOOS: GOOS[os], GOARCH: GOARCH[cpu] };
    const flags = `-ldflags=-s -w -X github.com/cloche/cloche/cmd/cloche/internal/cli.packedVersion=${version}`;
    execFileSync('go', ['build', '-trimpath', flags, '-o', dir, './cmd/cloche'], { cwd: projectDir, env, stdio: 'inherit' });
  });
}

const launcher = {
  name: 'cloche',
  description: 'Runs JavaScript programs and test suites in isolated realms',
  bin: { cloche: 'cloche.js' },
  types: 'index.d.ts',
  optionalDependencies: Object.fromEntries(platforms.map((platform) => [`cloche-${platform}`, version])),
};
writePackage(launcher, (dir) => {
  cpSync(join(import.meta.dirname, 'cloche.js'), join(dir, 'cloche.js'));
  cpSync(join(projectDir, 'README.md'), join(dir, 'README.md'));
  cpSync(join(projectDir, 'types'), join(dir, 'types'), { recursive: true });
  const references = readdirSync(join(dir, 'types')).map((file) => `/// <reference path="types/${file}" />\n`);
  writeFileSync(join(dir, 'index.d.ts'), references.join(''));
});
