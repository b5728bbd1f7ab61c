package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("fs", matchesNode, expectOutput(`import fs from 'node:fs';
import promises from 'node:fs/promises';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
fs.mkdirSync('a/b', { recursive: true });
fs.writeFileSync('a/é f.txt', 'héllo');`),
	Entry("reads and writes synchronously, with callbacks and with promises", `
		await promises.appendFile('a/é f.txt', ['!', Buffer.from('?')]);
		log(fs.readFileSync(pathToFileURL('a/é f.txt'), 'utf8'), await promisify(fs.readFile)(Buffer.from('a/é f.txt')), await promisify(fs.exists)('none'));`,
		`héllo!? <Buffer 68 c3 a9 6c 6c 6f 21 3f> false`),
	Entry("fails with system errors", `
		for (const action of [() => fs.readFileSync('none'), () => fs.readFileSync(''), () => fs.mkdirSync('a'), () => fs.readFileSync('a'), () => fs.rmdirSync('a'),
		  () => fs.renameSync('none', 'b'), () => fs.writeFileSync('a/é f.txt', '', { flag: 'wx' }), () => fs.closeSync(999), () => fs.rmSync('a')]) log(await captureError(action));
		fs.stat('none', (error) => log({ ...error }, error instanceof Error));`,
		`
ENOENT: ENOENT: no such file or directory, open 'none'
ENOENT: ENOENT: no such file or directory, open ''
EEXIST: EEXIST: file already exists, mkdir 'a'
EISDIR: EISDIR: illegal operation on a directory, read
ENOTEMPTY: ENOTEMPTY: directory not empty, rmdir 'a'
ENOENT: ENOENT: no such file or directory, rename 'none' -> 'b'
EEXIST: EEXIST: file already exists, open 'a/é f.txt'
EBADF: EBADF: bad file descriptor, close
ERR_FS_EISDIR: Path is a directory: rm returned EISDIR (is a directory) a
{ errno: -2, code: 'ENOENT', syscall: 'stat', path: 'none' } true`),
	Entry("rejects invalid arguments", `
		for (const action of [() => fs.readFile({}, log), () => fs.readFile('a'), () => fs.writeFileSync('b', 1), () => fs.statSync('a\0'),
		  () => promises.readFile('a', { signal: AbortSignal.abort() })]) log(await captureError(action));`,
		`
ERR_INVALID_ARG_TYPE: The "path" argument must be of type string or an instance of Buffer or URL. Received an instance of Object
ERR_INVALID_ARG_TYPE: The "cb" argument must be of type function. Received undefined
ERR_INVALID_ARG_TYPE: The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received type number (1)
ERR_INVALID_ARG_VALUE: The argument 'path' must be a string, Uint8Array, or URL without null bytes. Received 'a\x00'
ABORT_ERR: The operation was aborted`),
	Entry("returns the stats of files and links", `
		fs.symlinkSync('é f.txt', 'a/link'); fs.utimesSync('a/link', 1, new Date(5000)); fs.chmodSync('a/link', '600');
		const stats = fs.statSync('a/link');
		log(stats.size, stats.mtime, stats.mode.toString(8), stats instanceof fs.Stats, fs.lstatSync('a/link').isSymbolicLink(), fs.readlinkSync('a/link'), fs.statSync('none', { throwIfNoEntry: false }));`,
		`6 1970-01-01T00:00:05.000Z 100600 true true é f.txt undefined`),
	Entry("resolves .. from a link's target", `
		fs.symlinkSync('a/b', 'link');
		log(fs.readdirSync('link/..'), fs.existsSync('link/../b/../é f.txt'), fs.existsSync('link/../a'));`,
		`[ 'b', 'é f.txt' ] true false`),
	Entry("lists and globs", `
		fs.writeFileSync('a/b/c.txt', ''); fs.writeFileSync('a/.hidden.txt', '');
		log(fs.readdirSync('a', { recursive: true }), fs.globSync('**/*.txt').sort(), fs.globSync('**/*.txt', { exclude: ['a/b'] }));
		for await (const entry of await promises.opendir('a/b')) log(entry.name, entry.parentPath, entry.isFile());`,
		`
[ '.hidden.txt', 'b', 'é f.txt', 'b/c.txt' ] [ 'a/b/c.txt', 'a/é f.txt' ] [ 'a/é f.txt' ]
c.txt a/b true`),
	Entry("copies and removes trees, and never a file onto itself", `
		await promises.cp('a', 'z', { recursive: true, filter: async (name) => !name.endsWith('b') });
		fs.copyFileSync('z/é f.txt', 'z/é f.txt');
		log(fs.readdirSync('z'), fs.readFileSync('z/é f.txt', 'utf8'), await promises.cp('a', 'a/b/c', { recursive: true }).catch((error) => error.code));
		fs.symlinkSync('../z', 'a/out'); fs.rmSync('a', { recursive: true }); fs.rmSync('a', { force: true });
		log(fs.readdirSync('.', { recursive: true }));`,
		`
[ 'é f.txt' ] héllo ERR_FS_CP_EINVAL
[ 'z', 'z/é f.txt' ]`),
	Entry("works on descriptors and handles", `
		const handle = await promises.open('file', 'w+');
		await handle.write('abcdef'); fs.writeSync(handle.fd, Buffer.from('XY'), 0, 2, 1); await handle.truncate(4);
		log(await handle.read(Buffer.alloc(3), 0, 3, 1), (await handle.stat()).size);
		await handle.close();
		log(await captureError(() => handle.stat()));
		fs.writeSync(1, 'direct\n', 'utf8');`,
		`
[Object: null prototype] { bytesRead: 3, buffer: <Buffer 58 59 64> } 4
EBADF: file closed
direct`),
	Entry("streams a range", `
		await pipeline(fs.createReadStream('a/é f.txt', { start: 1, end: 4, highWaterMark: 2 }), fs.createWriteStream('out'));
		log(fs.readFileSync('out', 'utf8'), await captureError(() => fs.createReadStream('none').toArray()));`,
		`éll ENOENT: ENOENT: no such file or directory, open 'none'`),
	Entry("watches a directory", `
		const watcher = fs.watch('a');
		fs.mkdirSync('a/new');
		log(await once(watcher, 'change'));
		watcher.close();`,
		`[ 'rename', 'new' ]`),
)
