package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/cloche/cloche/jestcompat"
)

// runComparison is cloche test --compare. runnerArguments is the command line without cloche's own flags.
func runComparison(ctx context.Context, options jestcompat.Options, runnerArguments []string) error {
	differenceCount, err := jestcompat.Compare(ctx, options, runnerArguments)
	switch {
	case err != nil && ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "cloche: interrupted, so nothing was compared")
		return exitStatus(exitInterrupted)
	case err != nil:
		return err
	case differenceCount > 0:
		return exitStatus(exitFailure)
	}
	return nil
}
