// Command cloche runs JavaScript programs and test suites in isolated realms.
package main

import (
	"os"

	"github.com/cloche/cloche/cmd/cloche/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
