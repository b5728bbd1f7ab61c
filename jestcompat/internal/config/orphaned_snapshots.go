package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FindOrphanedSnapshotFiles lists the files __snapshots__/NAME.snap of a Jest project whose test file, NAME, does not exist.
func (p *Project) FindOrphanedSnapshotFiles() ([]string, error) {
	if p.Snapshots.HasResolver {
		return nil, nil
	}
	var orphans []string
	visit := func(path string, isDir bool) bool {
		name, isSnapshot := strings.CutSuffix(filepath.Base(path), ".snap")
		if isDir || !isSnapshot || filepath.Base(filepath.Dir(path)) != "__snapshots__" {
			return true
		}
		testPath := filepath.Join(path, "..", "..", name)
		_, err := os.Lstat(testPath)
		if errors.Is(err, fs.ErrNotExist) && !p.Discovery.Ignore.Match(filepath.ToSlash(testPath)) && hasJestSnapshotHeader(path) {
			orphans = append(orphans, path)
		}
		return true
	}
	fileCrawler := crawler{visit: visit, skippedNames: dependencyDirectories, followFileLinks: p.Discovery.FollowFileLinks}
	for _, dir := range p.Discovery.Dirs {
		if err := fileCrawler.crawlDirectory(dir, nil); err != nil {
			return nil, err
		}
	}
	return orphans, nil
}

// hasJestSnapshotHeader distinguishes Jest's snapshot files from other tools' files of the same extension.
func hasJestSnapshotHeader(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("// Jest Snapshot v"))
}
