package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("path and os", matchesNode, expectOutput(`import { matchesGlob, posix, win32 } from 'node:path';
import os from 'node:os';`),
	Entry("handles POSIX paths", `
		log(posix.normalize('a//b/../../../c/'), posix.join('', '.'), posix.resolve('/a', 'b', '../c/'), posix.relative('/a/b', '/a/c/d'), posix.dirname('/a/'));
		log(posix.parse('/a/.b.c'), posix.basename('a/b.js/', '.js'), posix.extname('.rc'), posix.format({ dir: 'a', name: 'b', ext: 'c' }));`,
		`
../c/ . /a/c ../c/d /
{ root: '/', dir: '/a', base: '.b.c', ext: '.c', name: '.b' } b  a/b.c`),
	Entry("handles Windows paths", `
		log(win32.resolve('C:/a', 'D:/b', '/c'), win32.join('//host/share', '..', 'a'), win32.relative('C:/A/b', 'c:/a/c'), win32.isAbsolute('C:a'), win32.toNamespacedPath('C:/a'));
		log(win32.parse('C:/a/b.c'));`,
		`
D:\c \\host\share\a ..\c false \\?\C:\a
{ root: 'C:/', dir: 'C:/a', base: 'b.c', ext: '.c', name: 'b' }`),
	Entry("matches globs, but not dot files by wildcard", `
		log(matchesGlob('a/b/c.js', '**/*.{js,ts}'), matchesGlob('a/.c.js', '**/*.js'), matchesGlob('a/.c.js', 'a/.*'));`,
		`true false true`),
	Entry("rejects a path that is not a string", `
		log(await captureError(() => posix.join('a', 1)));`,
		`ERR_INVALID_ARG_TYPE: The "path" argument must be of type string. Received type number (1)`),
	Entry("reads the home and temporary directories from the realm's environment", `
		Object.assign(process.env, { HOME: '/home/x', TMPDIR: '/scratch/' });
		log(os.homedir(), os.tmpdir(), os.constants.signals.SIGTERM, os.cpus().length > 0);`,
		`/home/x /scratch 15 true`),
)
