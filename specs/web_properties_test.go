package specs

import (
	"context"
	"fmt"
	"net/url"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/cloche/cloche/sandbox"
)

// importWebFunction imports source, and returns a function that calls its default export and formats the result.
func importWebFunction(source string) (call func(arguments ...any) (string, error), closeRealm func()) {
	realm, err := sandbox.New(sandbox.Options{FS: tree{"main.mjs": source}.toFS()})
	if err != nil {
		panic(err)
	}
	module, err := realm.Import(context.Background(), "./main.mjs")
	if err != nil {
		panic(err)
	}
	return func(arguments ...any) (string, error) {
		result, err := module.Call(context.Background(), "default", arguments...)
		return fmt.Sprint(result), err
	}, realm.Close
}

// FuzzURLParsers checks that the parsers of legacy URLs, queries and data URLs return or throw a coded error, and never panic.
func FuzzURLParsers(f *testing.F) {
	for _, seed := range []string{"http://u:p%@[::1]:80/a b?c=%zz&d#e", "//@/", "a:\\b", "data:;base64,é", "%"} {
		f.Add(seed)
	}
	parse, closeRealm := importWebFunction(`
		import url from 'node:url';
		export default async (text) => {
			const query = String(new URLSearchParams(text));
			if (String(new URLSearchParams(query)) !== query) throw new Error('unstable query');
			for (const read of [() => url.parse(text, true), () => url.resolve('http://a/b', text), () => url.fileURLToPath(text), () => fetch('data:a' + text)]) {
				try { await read(); } catch (error) { if (!error.code && !error.cause) throw error; }
			}
		};`)
	defer closeRealm()
	f.Fuzz(func(t *testing.T, text string) {
		NewWithT(t).Expect(parse(text)).Error().NotTo(HaveOccurred())
	})
}

var _ = Describe("any text", func() {
	checkProperty := func(source string, property func(t *rapid.T, call func(...any) (string, error))) {
		call, closeRealm := importWebFunction(source)
		defer closeRealm()
		rapid.Check(GinkgoT(), func(t *rapid.T) { property(t, call) })
	}

	It("is parsed by Go's net/url after URLSearchParams encodes it", func() {
		checkProperty(`export default (text) => String(new URLSearchParams({ text }))`, func(t *rapid.T, call func(...any) (string, error)) {
			text := rapid.String().Draw(t, "text")
			query, err := call(text)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			NewWithT(t).Expect(url.ParseQuery(query)).To(Equal(url.Values{"text": {text}}))
		})
	})

	It("is unchanged by compression and decoding in chunks of any size", func() {
		checkProperty(`export default async (text, size) => {
			const bytes = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream('gzip'))).bytes();
			const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
			const stream = ReadableStream.from(pieces).pipeThrough(new DecompressionStream('gzip')).pipeThrough(new TextDecoderStream('utf-8', { ignoreBOM: true }));
			return (await Array.fromAsync(stream)).join('');
		}`, func(t *rapid.T, call func(...any) (string, error)) {
			text := rapid.String().Draw(t, "text")
			NewWithT(t).Expect(call(text, rapid.IntRange(1, 40).Draw(t, "size"))).To(Equal(text))
		})
	})
})

// BenchmarkWeb measures one use of each API in a realm that has loaded it.
func BenchmarkWeb(b *testing.B) {
	for _, use := range [][2]string{
		{"URL", `new URL('https://example.com/a/b?c=d').pathname`},
		{"createHash", `createHash('sha256').update('a').digest('hex')`},
		{"structuredClone", `structuredClone({ a: [1, 2, 3], b: new Date() })`},
		{"Response", `Response.json({ a: 1 }).json()`},
		{"http.get", `once(http.get(origin), 'response').then(([response]) => once(response.resume(), 'end'))`},
		{"fetch", `fetch(origin).then((response) => response.text())`},
	} {
		b.Run(use[0], func(b *testing.B) {
			g := NewWithT(b)
			files := tree{"main.mjs": loopbackPrelude + `
				import { createHash } from 'node:crypto';
				const origin = 'http://' + host + ':' + await serve(http.createServer((req, res) => res.end('hello')));
				export default async (count) => { while (count--) await ` + use[1] + `; };`}
			realm, err := sandbox.New(sandbox.Options{FS: files.toFS(), Grants: sandbox.Grants{Hosts: []string{"127.0.0.1"}}})
			g.Expect(err).NotTo(HaveOccurred())
			defer realm.Close()
			module, err := realm.Import(b.Context(), "./main.mjs")
			g.Expect(err).NotTo(HaveOccurred())
			b.ResetTimer()
			g.Expect(module.Call(b.Context(), "default", b.N)).Error().NotTo(HaveOccurred())
		})
	}
}
