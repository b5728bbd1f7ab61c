package specs

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/coder/websocket"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/sandbox"
)

// startEchoServer echoes each message, except the commands drop, leave, garble and who. events receives the start and end of each connection.
func startEchoServer(start func(*httptest.Server)) (url string, events <-chan string) {
	eventChannel := make(chan string, 100)
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.Handler = http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/moved" {
			http.Redirect(writer, request, "/", http.StatusFound)
			return
		}
		conn, err := websocket.Accept(writer, request, &websocket.AcceptOptions{Subprotocols: []string{"chat"}, CompressionMode: websocket.CompressionContextTakeover})
		if err != nil {
			return
		}
		eventChannel <- "open " + request.URL.RawQuery
		defer func() { eventChannel <- "end " + request.URL.RawQuery }()
		defer func() { _ = conn.CloseNow() }()
		conn.SetReadLimit(-1)
		for ctx := context.Background(); err == nil; {
			var kind websocket.MessageType
			var data []byte
			kind, data, err = conn.Read(ctx)
			switch {
			case err != nil, string(data) == "drop":
				return
			case string(data) == "leave":
				err = conn.Close(4001, "adiós")
			case string(data) == "garble":
				err = conn.Write(ctx, kind, []byte{0xff})
			case string(data) == "who":
				err = conn.Write(ctx, kind, []byte(request.URL.RequestURI()+" "+request.Header.Get("Authorization")))
			default:
				err = conn.Write(ctx, kind, data)
			}
		}
	})
	start(server)
	DeferCleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http"), eventChannel
}

const webSocketPrelude = `
const waitForEvent = (socket, type) => new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
const traceEvents = (socket) => {
	socket.onerror = (event) => console.log('error', event.constructor.name, event.error.name);
	socket.onclose = ({ code, reason, wasClean }) => console.log('close', code, JSON.stringify(reason), wasClean, socket.readyState);
	return socket;
};
const open = async (path = '', init) => { const socket = traceEvents(new WebSocket(url + path, init)); await waitForEvent(socket, 'open'); return socket; };
const sendAndReceive = async (socket, data) => { socket.send(data); return (await waitForEvent(socket, 'message')).data; };
const logError = (action) => { try { action(); } catch (error) { console.log(error.name, error.message); } };
`

var _ = Describe("WebSocket", func() {
	loopback := sandbox.Grants{Hosts: []string{"127.0.0.1"}}
	createProgram := func(url, source string) tree {
		return tree{"main.mjs": fmt.Sprintf("const url = %q;", url) + webSocketPrelude + source}
	}

	DescribeTable("behaves as in Node 26", matchesNode, func(source, expected string) {
		url, _ := startEchoServer((*httptest.Server).Start)
		Expect(runInRealmAndGetOutput(sandbox.Options{FS: createProgram(url, source).toFS(), Grants: loopback}, "main.mjs")).To(Equal(expected))
	},
		Entry("with text and bytes", `const socket = await open('', ['other', 'chat']);
			console.log(socket.readyState, socket.protocol, socket.extensions, socket.binaryType, String(socket));
			console.log(await sendAndReceive(socket, 'é😀'), JSON.stringify(await sendAndReceive(socket, '')), await sendAndReceive(socket, 7), await (await sendAndReceive(socket, new Blob(['blob']))).text());
			socket.binaryType = 'arraybuffer';
			// An echo may arrive before the completion of its write.
			const waitUntilSent = async () => { while (socket.bufferedAmount > 0) await new Promise((resolve) => setTimeout(resolve)); return socket.bufferedAmount };
			await waitUntilSent();
			const bytes = Uint8Array.of(1, 2, 3, 4), echo = sendAndReceive(socket, bytes.subarray(1, 3));
			console.log(socket.bufferedAmount, new Uint8Array(await echo).join(), (await sendAndReceive(socket, 'x'.repeat(1e6))).length, await waitUntilSent());
			socket.close(); console.log(socket.readyState);`,
			"1 chat permessage-deflate blob [object WebSocket]\né😀 \"\" 7 blob\n2 2,3 1000000 0\n2\nclose 1005 \"\" true 3"),
		Entry("keeping messages in order", `const socket = await open(), received = [];
			socket.onmessage = ({ data }) => { if (received.push(data) === 500) console.log(received.every((text, i) => text == i)), socket.close(1000, 'done'); };
			for (let i = 0; i < 500; i++) socket.send(i);`, "true\nclose 1000 \"done\" true 3"),
		Entry("closing after its queued messages", `const socket = await open();
			socket.onmessage = () => console.log('late');
			for (let i = 0; i < 50; i++) socket.send('x');
			socket.close(3000, 'bye'); socket.close(); socket.send('dropped');`, `close 3000 "bye" true 3`),
		Entry("with headers and a query", `const socket = await open('/a b?c=é', { headers: { Authorization: 'Bearer t' } });
			console.log(await sendAndReceive(socket, 'who')); socket.close(1000);`, "/a%20b?c=%C3%A9 Bearer t\nclose 1000 \"\" true 3"),
		Entry("when the server closes", `(await open()).send('leave');`, `close 4001 "adiós" true 3`),
		Entry("when the server drops the connection", `(await open()).send('drop');`, "error ErrorEvent TypeError\nclose 1006 \"\" false 3"),
		Entry("for text that is not UTF-8", `(await open()).send('garble');`, "error ErrorEvent TypeError\nclose 1006 \"\" false 3"),
		Entry("for a redirect", `traceEvents(new WebSocket(url + '/moved'));`, "error ErrorEvent TypeError\nclose 1006 \"\" false 3"),
		Entry("when closed before it opens", `traceEvents(new WebSocket(url)).close();`, "error ErrorEvent TypeError\nclose 1006 \"\" false 3"),
		Entry("for invalid arguments", `for (const bad of [['nowhere'], ['ftp://127.0.0.1'], [url + '#'], [url, ['a', 'A']], [url, 'a b']]) logError(() => new WebSocket(...bad));
			const socket = new WebSocket(url.replace('ws', 'http'));
			console.log(socket.url === url + '/');
			logError(() => socket.send('early')); logError(() => socket.close(1001)); logError(() => socket.close(1000, 'é'.repeat(62)));
			socket.close();`, `SyntaxError TypeError: Invalid URL
SyntaxError expected a ws: or wss: url
SyntaxError hash
SyntaxError Invalid Sec-WebSocket-Protocol value
SyntaxError Invalid Sec-WebSocket-Protocol value
true
InvalidStateError Sent before connected.
InvalidAccessError invalid code
SyntaxError Reason must be less than 123 bytes; received 124`),
	)

	It("verifies a certificate unless NODE_TLS_REJECT_UNAUTHORIZED is 0", func() {
		url, _ := startEchoServer((*httptest.Server).StartTLS)
		files := createProgram(url, `console.log((await waitForEvent(new WebSocket(url), 'error')).error.cause.code);
			process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
			const socket = await open(); console.log(await sendAndReceive(socket, 'secret')); socket.close(1000);`)
		Expect(runInRealmAndGetOutput(sandbox.Options{FS: files.toFS(), Grants: loopback}, "main.mjs")).To(Equal("DEPTH_ZERO_SELF_SIGNED_CERT\nsecret\nclose 1000 \"\" true 3"))
	})

	It("connects to no host that was not granted", func(ctx SpecContext) {
		url, events := startEchoServer((*httptest.Server).Start)
		_, err := createProgram(url, `throw (await waitForEvent(new WebSocket(url), 'error')).error;`).newRealm(sandbox.Options{}).Import(ctx, "./main.mjs")
		Expect(err).To(And(MatchError(fs.ErrPermission), MatchError(ContainSubstring("no network access to 127.0.0.1 was granted"))))
		Expect(events).To(BeEmpty())
	})

	It("closes with its realm", func(ctx SpecContext) {
		url, events := startEchoServer((*httptest.Server).Start)
		realm := createProgram(url, `await open('?a');`).newRealm(sandbox.Options{Grants: loopback})
		Expect(realm.Import(ctx, "./main.mjs")).Error().NotTo(HaveOccurred())
		realm.Close()
		Eventually(events, waitTimeout).Should(Receive(Equal("end a")))
	})

	It("closes with the version of the module that opened it", func(ctx SpecContext) {
		url, events := startEchoServer((*httptest.Server).Start)
		dir := createProgram(url, `await open('?one');`).writeTempDir()
		app, err := hotreload.Start(hotreload.Options{Entry: "main.mjs", Manual: true, Realm: sandbox.Options{Dir: dir, Grants: sandbox.Grants{Read: []string{dir}, Hosts: loopback.Hosts}}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(app.Close)
		Expect(app.Reload(ctx)).Error().NotTo(HaveOccurred())
		createProgram(url, `await open('?two');`).writeTo(dir)
		Expect(app.Reload(ctx)).Error().NotTo(HaveOccurred())
		Eventually(events, waitTimeout).Should(Receive(Equal("end one")))
	})
})
