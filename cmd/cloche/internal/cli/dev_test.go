package cli

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/hotreload"
)

func TestSelectAddress(t *testing.T) {
	env := map[string]string{"PORT": "4000"}
	exported := &hotreload.Address{Hostname: "::1", Port: "5000"}
	for name, test := range map[string]struct {
		server   fetchServer
		exported *hotreload.Address
		env      map[string]string
		expected string
	}{
		"no fetch export":      {fetchServer{portFlag: "6000"}, nil, env, ""},
		"defaults":             {fetchServer{}, &hotreload.Address{}, nil, "127.0.0.1:3000"},
		"variable":             {fetchServer{}, &hotreload.Address{}, env, "127.0.0.1:4000"},
		"export over variable": {fetchServer{}, exported, env, "[::1]:5000"},
		"flags over export":    {fetchServer{hostFlag: "localhost", portFlag: "6000"}, exported, env, "localhost:6000"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.server.selectAddress(test.exported, test.env)).To(Equal(test.expected))
		})
	}
}

func TestSummarizePaths(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	inside := filepath.Join(dir, "a.js")
	outside := filepath.Join(dir+"-other", "b.js")
	for expected, paths := range map[string][]string{
		"":                       nil,
		"a.js":                   {inside},
		outside:                  {outside},
		"a.js and 1 other file":  {inside, outside},
		"a.js and 2 other files": {inside, outside, outside},
	} {
		NewWithT(t).Expect(summarizePaths(paths)).To(Equal(expected))
	}
}
