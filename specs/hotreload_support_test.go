package specs

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/sandbox"
)

// hotApp is a program under hotreload that reloads only when the spec calls Reload.
type hotApp struct {
	*hotreload.App
	dir            string
	stdout, stderr *gbytes.Buffer
	stdoutOffset   int
}

func launchHotApp(entry string, project tree) *hotApp {
	GinkgoHelper()
	h := &hotApp{dir: project.writeTempDir(), stdout: gbytes.NewBuffer(), stderr: gbytes.NewBuffer()}
	var err error
	h.App, err = hotreload.Start(hotreload.Options{Entry: entry, Manual: true, Realm: sandbox.Options{
		Grants: sandbox.Grants{Read: []string{h.dir}, Hosts: []string{"127.0.0.1"}}, Dir: h.dir, Stdout: h.stdout, Stderr: h.stderr,
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(h.Close)
	return h
}

// startHotApp runs main.mjs, and discards the output of its first evaluation.
func startHotApp(project tree) *hotApp {
	GinkgoHelper()
	h := launchHotApp("main.mjs", project)
	h.applyEdit(nil)
	return h
}

func (h *hotApp) tryReload(files tree) (hotreload.Update, error) {
	GinkgoHelper()
	files.writeTo(h.dir)
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	return h.Reload(ctx)
}

// applyEdit saves files, expects the update to succeed, and returns the lines that have been printed since the last call.
func (h *hotApp) applyEdit(files tree) []string {
	GinkgoHelper()
	update, err := h.tryReload(files)
	Expect(err).NotTo(HaveOccurred(), update.Details)
	return h.readNewLines()
}

// applyFailingEdit saves files, and expects the update to fail with message in its error and in its text for a terminal.
func (h *hotApp) applyFailingEdit(files tree, message string) {
	GinkgoHelper()
	update, err := h.tryReload(files)
	Expect(err).To(MatchError(ContainSubstring(message)))
	Expect(update.Details).To(ContainSubstring(message))
}

func (h *hotApp) readNewLines() []string {
	text := string(h.stdout.Contents()[h.stdoutOffset:])
	h.stdoutOffset += len(text)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (h *hotApp) evaluateExpression(expression string) (text string) {
	GinkgoHelper()
	Expect(h.Do(context.Background(), func(realm *sandbox.Realm) {
		value, err := realm.Runtime().RunString(expression)
		text = fmt.Sprint(err)
		if err == nil {
			text = value.String()
		}
	})).To(Succeed())
	return text
}

// getServerURL returns the URL of the node:http server that the program stores in globalThis.server.
func (h *hotApp) getServerURL() string {
	return "http://127.0.0.1:" + h.evaluateExpression("server.address().port")
}

func fetchText(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func newHTTPClient(keepAlive bool) *http.Client {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: !keepAlive}, Timeout: waitTimeout}
	DeferCleanup(client.CloseIdleConnections)
	return client
}
