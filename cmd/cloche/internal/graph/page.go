package graph

import (
	"crypto/sha256"
	_ "embed" // For the parts of the page.
	"encoding/base64"
	"html/template"
	"io"
)

var (
	//go:embed page/page.html
	pageMarkup string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// WriteHTML writes a self-contained page. Its Content Security Policy blocks all requests, and all scripts except its own.
func (g *Graph) WriteHTML(w io.Writer, title string) error {
	page, err := template.New("page").Parse(pageMarkup)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Title": title, "Graph": g, "Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Policy": "default-src 'none'; style-src " + formatCSPHash(pageStyle) + "; script-src " + formatCSPHash(pageScript),
	})
}

// formatCSPHash returns the Content Security Policy source expression that allows an inline element with text.
func formatCSPHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
