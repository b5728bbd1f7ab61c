package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("child_process", matchesNode, expectOutputFromCommand(`
import cp from 'node:child_process'; import { once } from 'node:events'; import fs from 'node:fs'; import { text } from 'node:stream/consumers'; import { promisify } from 'node:util';
const writeProgram = (source) => { fs.writeFileSync('child.cjs', source); return [process.execPath, ['child.cjs', 'a b']]; };`),
	Entry("pipes to and from a program", `
		const child = cp.spawn(...writeProgram('process.stdin.pipe(process.stdout); process.exitCode = 3'));
		child.stdin.end('é'); log(await Promise.all([text(child.stdout), once(child, 'close')]));`,
		`[ 'é', [ 3, null ] ]`),
	Entry("passes the realm's environment and working directory to a program", `
		const [file] = writeProgram('console.log(process.env.NAME, require("path").basename(process.cwd()))');
		fs.mkdirSync('sub'); process.chdir('sub'); process.env.NAME = 'set';
		log(cp.execFileSync(file, ['../child.cjs'], { encoding: 'utf8' }).trim(), cp.execSync('echo shell').toString().trim());`,
		`set sub shell`),
	Entry("reports a failure with its output", `
		const { code, stdout, stderr } = await promisify(cp.execFile)(...writeProgram('console.log(process.argv[2]); console.error("why"); process.exit(2)')).catch((error) => error);
		log(code, [stdout, stderr]);
		log(await captureError(() => once(cp.spawn('no-such-program'), 'exit')), cp.spawnSync('no-such-program').error.code);`,
		`
2 [ 'a b\n', 'why\n' ]
ENOENT: spawn no-such-program ENOENT ENOENT`),
	Entry("kills a program that exceeds timeout or maxBuffer", `
		const infiniteProgram = writeProgram('setInterval(() => console.log("more"), 1)');
		log((await promisify(cp.execFile)(...infiniteProgram, { timeout: 1 }).catch((error) => error)).signal, cp.spawnSync(...infiniteProgram, { timeout: 1 }).error.code);
		log(await captureError(() => promisify(cp.execFile)(...infiniteProgram, { maxBuffer: 4 })), cp.spawnSync(...infiniteProgram, { maxBuffer: 4 }).error.code);`,
		`
SIGTERM ETIMEDOUT
ERR_CHILD_PROCESS_STDIO_MAXBUFFER: stdout maxBuffer length exceeded ENOBUFS`),
	Entry("exchanges messages with a forked program, which exits when it stops listening", `
		writeProgram('process.once("message", (message) => process.send([message, process.argv[2]]))');
		const child = cp.fork('child.cjs', ['argument']); child.send({ a: 1 });
		log((await once(child, 'message'))[0], await once(child, 'close'));`,
		`[ { a: 1 }, 'argument' ] [ 0, null ]`),
)
