package jestcompat

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// listChangedFiles returns the added, deleted and modified files of the git repository that contains dir. It compares the
// working tree with HEAD, or, if the revision since is not empty, with the merge base of since and HEAD.
func listChangedFiles(ctx context.Context, dir, since string) ([]string, error) {
	root, err := runGit(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	root = filepath.Clean(strings.TrimSuffix(root, "\n"))
	listTracked := []string{"diff", "--name-only", "--no-renames", "-z", "--merge-base", "--end-of-options", cmp.Or(since, "HEAD"), "--"}
	if _, err := runGit(ctx, root, "rev-parse", "--verify", "HEAD"); err != nil && since == "" {
		// Before the first commit, every file is new.
		listTracked = []string{"ls-files", "-z"}
	}
	listUntracked := []string{"ls-files", "--others", "--exclude-standard", "-z"}
	var paths []string
	for _, arguments := range [][]string{listTracked, listUntracked} {
		output, err := runGit(ctx, root, arguments...)
		if err != nil {
			return nil, err
		}
		for name := range strings.SplitSeq(output, "\x00") {
			if name != "" {
				paths = append(paths, filepath.Join(root, name))
			}
		}
	}
	return paths, nil
}

// runGit runs git in dir and returns its standard output. Its error includes git's standard error.
func runGit(ctx context.Context, dir string, arguments ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", arguments...)
	command.Dir = dir
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot list the changed files: git %s: %w\n%s", arguments[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
