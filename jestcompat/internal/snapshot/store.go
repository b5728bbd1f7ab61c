package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

const byteOrderMark = "\ufeff"

// store is the content of a snapshot file.
type store struct {
	entries map[string]string
	// text is the file as it was read. A rewrite preserves its line endings and byte order mark.
	text string
}

var lineEndNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalizeLineEnds(text string) string { return lineEndNormalizer.Replace(text) }

// matchLineEndings converts the line endings of text to CRLF if the first line of file ends with CRLF.
func matchLineEndings(file, text string) string {
	if line, _, _ := strings.Cut(file, "\n"); strings.HasSuffix(line, "\r") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// readStore reads the snapshot file at path. A missing file is an empty store.
func readStore(path string) (*store, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &store{entries: map[string]string{}}, nil
	}
	if err != nil {
		return nil, err
	}
	entries, err := parseSnapshotFile(path, string(data))
	if err != nil {
		return nil, fmt.Errorf("Invalid snapshot file, please fix or delete it: %w", err)
	}
	return &store{entries: entries, text: string(data)}, nil
}

// HaveSameEntries reports whether two texts are valid snapshot files that differ only in their header, order and layout.
func HaveSameEntries(first, second string) bool {
	firstEntries, firstErr := parseSnapshotFile("", first)
	secondEntries, secondErr := parseSnapshotFile("", second)
	isSameValue := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	return firstErr == nil && secondErr == nil && maps.EqualFunc(firstEntries, secondEntries, isSameValue)
}

// parseSnapshotFile returns the entries of a snapshot file, which must consist only of assignments of literals to exports.
// It does not evaluate text. path is used in error messages.
func parseSnapshotFile(path, text string) (map[string]string, error) {
	source := &engine.Source{Name: path, Text: strings.ToValidUTF8(normalizeLineEnds(strings.TrimPrefix(text, byteOrderMark)), "\ufffd")}
	tree, err := engine.Parse(source, source.Text)
	if err != nil {
		return nil, err
	}
	entries := map[string]string{}
	for _, statement := range tree.Body {
		key, value, ok := parseAssignment(statement)
		if !ok {
			return nil, source.NewSyntaxError(source.Offset(statement.Idx0()), "Expected exports[`name`] = `text`")
		}
		entries[key] = value
	}
	return entries, nil
}

func parseAssignment(statement ast.Statement) (key, value string, ok bool) {
	expression, ok := statement.(*ast.ExpressionStatement)
	if !ok {
		return "", "", false
	}
	assign, ok := expression.Expression.(*ast.AssignExpression)
	if !ok {
		return "", "", false
	}
	member, ok := assign.Left.(*ast.BracketExpression)
	if !ok {
		return "", "", false
	}
	key, isKey := getLiteralValue(member.Member)
	value, isValue := getLiteralValue(assign.Right)
	return key, value, isKey && isValue
}

// getLiteralValue returns the value of a string literal, or of an untagged template literal without substitutions.
func getLiteralValue(expression ast.Expression) (string, bool) {
	switch node := expression.(type) {
	case *ast.StringLiteral:
		return ecma.LiteralToWTF8(node.Value), true
	case *ast.TemplateLiteral:
		if node.Tag == nil && len(node.Elements) == 1 {
			return ecma.LiteralToWTF8(node.Elements[0].Parsed), node.Elements[0].Valid
		}
	}
	return "", false
}

var templateEscaper = strings.NewReplacer("`", "\\`", `\`, `\\`, "${", `\${`, "\r", `\r`)

// formatTemplateLiteral returns text as a template literal. It escapes lone surrogates, which UTF-8 cannot encode.
func formatTemplateLiteral(text string) string {
	escape := func(surrogate rune) string { return `\u` + strconv.FormatInt(int64(surrogate), 16) }
	return "`" + ecma.ReplaceLoneSurrogates(templateEscaper.Replace(text), escape) + "`"
}

func (s *store) formatFile(d dialect.Dialect) string {
	var text strings.Builder
	if strings.HasPrefix(s.text, byteOrderMark) {
		text.WriteString(byteOrderMark)
	}
	text.WriteString(getHeader(d) + "\n")
	for _, key := range listSortedKeys(s.entries) {
		text.WriteString("\nexports[" + formatTemplateLiteral(key) + "] = " + formatTemplateLiteral(s.entries[key]) + ";\n")
	}
	return matchLineEndings(s.text, text.String())
}
