package coverage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// signatureLength is the number of leading bytes by which an existing file is recognized as a report.
const signatureLength = 16 << 10

// A signature matches the start of a report in one format, whether cloche or Istanbul wrote it.
var (
	htmlSignature    = lazyregexp.New(`(?is)^\s*<!doctype html>.*(?:<title>Coverage: .*\.missed \{|<title>Code coverage report for |href="spa\.css")`)
	lcovSignature    = lazyregexp.New(`^(?:TN:.*\r?\n)?SF:`)
	jsonSignature    = lazyregexp.New(`(?s)^\s*\{\s*(?:\}\s*$|".*"(?:statementMap|branchMap|b)"\s*:\s*\{)`)
	summarySignature = lazyregexp.New(`(?s)^\s*\{.*"(?:lines|branches)"\s*:\s*\{\s*"(?:total|covered)"`)
)

// saveFile writes data to the file name in r.Dir. It replaces only an empty file or one that signature matches.
func (r Report) saveFile(name string, signature *regexp.Regexp, data []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the coverage report %s was not written: it is outside the report directory %s", name, r.Dir)
	}
	path := filepath.Join(r.Dir, name)
	replaceable, err := isReplaceable(path, signature)
	if err != nil {
		return err
	}
	if !replaceable {
		return fmt.Errorf("the coverage report was not written: %s exists and is not a coverage report. Choose another report directory", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// isReplaceable reports whether a write to path loses nothing but an earlier report. Like the write, it follows symbolic links.
func isReplaceable(path string, signature *regexp.Regexp) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, signatureLength))
	return len(bytes.TrimSpace(start)) == 0 || signature.Match(start), err
}
