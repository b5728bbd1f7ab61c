package modules

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

// This file converts assets and style sheets to modules, as Vite does.

var (
	styleExtensions = strings.Fields(".css .less .sass .scss .styl .stylus .pcss .postcss .sss")
	assetExtensions = strings.Fields(`.apng .avif .bmp .cur .gif .ico .jfif .jpeg .jpg .jxl .pjp .pjpeg .png .svg .webp
		.aac .flac .m4a .mov .mp3 .mp4 .ogg .opus .vtt .wav .webm .eot .otf .ttf .woff .woff2 .pdf .txt .webmanifest`)
)

// publicQuery marks the URL of a file that was found in publicDir.
const publicQuery = "public"

// resolvePublicAsset resolves a specifier that starts with a slash in publicDir. Without a query, the file must be an asset.
func (p *Project) resolvePublicAsset(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (resolved loader.Resolved, isFound bool) {
	assets := &p.Modules.Assets
	name, query, _ := strings.Cut(specifier, "?")
	path := filepath.Join(assets.PublicDir, name)
	isAsset := slices.Contains(assetExtensions, filepath.Ext(name)) || assets.Include.Match(filepath.ToSlash(path))
	if assets.PublicDir == "" || !isAsset && query == "" {
		return loader.Resolved{}, false
	}
	if query == "" || query == "url" {
		query = publicQuery
	}
	resolved, err := next(path+"?"+query, context)
	return resolved, err == nil
}

// loadAsset is the load hook for the files that Vite imports as a URL, as text or as a style sheet.
func (p *Project) loadAsset(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	file, query, _ := strings.Cut(url, "?")
	extension := filepath.Ext(file)
	if extension == ".vue" && query == "" {
		return loader.Loaded{}, fmt.Errorf("%s is a Vue single-file component, which cloche cannot compile", file)
	}
	assets := &p.Modules.Assets
	isStyle := slices.Contains(styleExtensions, extension)
	isAsset := slices.Contains(assetExtensions, extension)
	if !isStyle && !isAsset && query != "raw" && query != "url" && query != publicQuery && assets.Include == nil || context.Require || context.Attributes["type"] != "" {
		return next(url, context)
	}
	path, err := fileurl.ToPath(file)
	if err != nil {
		return next(url, context)
	}
	slashPath := filepath.ToSlash(path)
	pathFromRoot := trimDirectory(p.Root, path)
	switch {
	case query == "raw":
		context.Format = loader.FormatText
		return next(url, context)
	case query == publicQuery:
		return loader.Loaded{Format: loader.FormatText, Source: assets.Base + trimDirectory(assets.PublicDir, path)}, nil
	case isAsset, query == "url", assets.Include.Match(slashPath):
		return loader.Loaded{Format: loader.FormatText, Source: assets.Base + pathFromRoot}, nil
	case !isStyle:
		return next(url, context)
	case assets.ProcessedStyles.Match(slashPath) && !assets.UnprocessedStyles.Match(slashPath):
		return p.loadStyleSheet(path, query)
	case strings.HasSuffix(file, ".module"+extension) && query == "":
		return loader.Loaded{Format: loader.FormatModule, Source: generateClassNames(pathFromRoot, assets.PlainClassNames)}, nil
	}
	return loader.Loaded{Format: loader.FormatText}, nil
}

// trimDirectory returns path with "/" as the separator, and without the prefix dir.
func trimDirectory(dir, path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/")
}

var (
	// standardAtRule matches the at-rules that neither Vite nor Tailwind's plugin for it rewrites.
	standardAtRule = lazyregexp.New(`@(?:container|font-face|(?:-webkit-)?keyframes|layer|media|page|property|scope|starting-style|supports)\b`)
	// rewrittenStyle matches the syntax that they may rewrite, once the standard at-rules have been removed.
	rewrittenStyle = lazyregexp.New(`(?i)@[a-z]|(?:url|image-set|theme|--spacing|--alpha)\(`)
)

// styleModuleSource is the format string of a module that adds a style sheet to the document. Its arguments are the path and the CSS, as JSON.
const styleModuleSource = `const id = %s, { document, process } = globalThis;
if (document && !process.env.SSR && ![...document.querySelectorAll("[data-vite-dev-id]")].some((style) => style.getAttribute("data-vite-dev-id") === id)) {
  const style = document.createElement("style");
  style.setAttribute("type", "text/css");
  style.setAttribute("data-vite-dev-id", id);
  style.textContent = %s;
  document.head?.appendChild(style);
}`

// loadStyleSheet loads a style sheet that test.css selects. It returns an error for one that Vite would rewrite.
func (p *Project) loadStyleSheet(path, query string) (loader.Loaded, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return loader.Loaded{}, err
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	isPlain := filepath.Ext(path) == ".css" && !strings.HasSuffix(path, ".module.css")
	if !isPlain || p.Modules.Assets.HasStylePipeline || rewrittenStyle().MatchString(standardAtRule().ReplaceAllString(text, "")) {
		return loader.Loaded{}, config.NewRejection(p.File, "css", "the setting test.css", "cloche does not run the tools that would rewrite "+path)
	}
	if query == "inline" {
		return loader.Loaded{Format: loader.FormatText, Source: text}, nil
	}
	// Marshalling a string cannot fail.
	quotedPath, _ := json.Marshal(filepath.ToSlash(path))
	quotedText, _ := json.Marshal(text)
	return loader.Loaded{Format: loader.FormatModule, Source: fmt.Sprintf(styleModuleSource, quotedPath, quotedText)}, nil
}

// generateClassNames returns the source of a CSS module that Vitest does not process: it derives each class's name from the file's path.
func generateClassNames(pathFromRoot string, isPlain bool) string {
	className := "name"
	if !isPlain {
		hash := sha1.Sum([]byte(pathFromRoot))
		className = fmt.Sprintf(`"_" + name + "_%x"`, hash[:3])
	}
	return `export default new Proxy({}, { get: (_, name) => typeof name === "string" ? ` + className + ` : undefined });`
}
