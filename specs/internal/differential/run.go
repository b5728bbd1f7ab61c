package differential

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"testing/fstest"
	"time"

	"github.com/cloche/cloche/sandbox"
)

//go:embed js
var scripts embed.FS

// timeout is far more than any program needs, also on a busy machine.
const timeout = time.Minute

// Run runs a program in a new realm and returns its log. A Go panic is an error.
func Run(ctx context.Context, program Program) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	files := fstest.MapFS{"js/" + program.Name: {Data: []byte(program.Source())}}
	for _, name := range []string{"js/harness.mjs", "js/library.mjs"} {
		data, err := scripts.ReadFile(name)
		if err != nil {
			return "", err
		}
		files[name] = &fstest.MapFile{Data: data}
	}
	realm, err := sandbox.New(sandbox.Options{FS: files})
	if err != nil {
		return "", err
	}
	defer realm.Close()
	harness, err := realm.Import(ctx, "./js/harness.mjs")
	if err != nil {
		return "", err
	}
	return sandbox.Call[string](ctx, harness, "run", "./"+program.Name)
}

// Digest returns a short hash of a program's log.
func Digest(log string) string {
	sum := sha256.Sum256([]byte(log))
	return hex.EncodeToString(sum[:6])
}
