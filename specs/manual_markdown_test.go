package specs

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// markdownPage is a Markdown file, split into its fenced code blocks and the remaining prose.
type markdownPage struct {
	path   string // relative to the repository root
	prose  string
	blocks []codeBlock
}

// codeBlock is a fenced code block. manual_test.go describes the conventions.
type codeBlock struct {
	location   string // path:line of the opening fence
	language   string
	text       string
	isFragment bool
}

// shellCommand is one "$ " line of a console block, with the output below it.
// Output that precedes a block's first command has no arguments.
type shellCommand struct {
	arguments      []string
	expectedOutput string
	expectedExit   int
}

var (
	fencePattern       = regexp.MustCompile("^\\s*(```+|~~~+)\\s*(\\w*)(.*)$")
	fragmentPattern    = regexp.MustCompile(`^\s+fragment="[^"]+"$`)
	fileNamePattern    = regexp.MustCompile(`^// ([\w./-]+\.\w+)\n`)
	headingPattern     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	linkPattern        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	inlineCodePattern  = regexp.MustCompile("``.+?``|`[^`\n]+`")
	punctuationPattern = regexp.MustCompile(`[^\pL\pN_ -]`)

	sourceLanguages = []string{"go", "golang", "js", "javascript", "jsx", "mjs", "cjs", "ts", "typescript", "tsx"}
)

func parseMarkdown(pagePath, text string) markdownPage {
	page := markdownPage{path: pagePath}
	var openFence string
	for index, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		fence := fencePattern.FindStringSubmatch(line)
		switch {
		case openFence != "" && strings.TrimSpace(line) == openFence:
			openFence = ""
		case openFence != "":
			page.blocks[len(page.blocks)-1].text += line + "\n"
		case fence != nil:
			openFence = fence[1]
			page.blocks = append(page.blocks, codeBlock{
				location:   fmt.Sprintf("%s:%d", pagePath, index+1),
				language:   fence[2],
				isFragment: fragmentPattern.MatchString(fence[3]),
			})
		default:
			page.prose += line + "\n"
		}
	}
	return page
}

// listAnchors returns the anchor that GitHub generates for each heading.
func (p markdownPage) listAnchors() []string {
	var anchors []string
	for _, heading := range headingPattern.FindAllStringSubmatch(p.prose, -1) {
		title := punctuationPattern.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
	}
	return anchors
}

// listRelativeLinks returns the target of each link that has no URL scheme.
func (p markdownPage) listRelativeLinks() []string {
	var targets []string
	for _, link := range linkPattern.FindAllStringSubmatch(inlineCodePattern.ReplaceAllString(p.prose, ""), -1) {
		if !strings.Contains(link[1], "://") {
			targets = append(targets, link[1])
		}
	}
	return targets
}

// findUnusedSourceBlocks returns the location of each source block that is not a fragment and that nothing runs.
func (p markdownPage) findUnusedSourceBlocks() []string {
	var locations []string
	for index, block := range p.blocks {
		if block.isSource() && !p.isUsed(index) {
			locations = append(locations, block.location)
		}
	}
	return locations
}

// isUsed reports whether the source block at index is a file that a later console block runs, directly or through an import.
func (p markdownPage) isUsed(index int) bool {
	name := p.blocks[index].fileName()
	if name == "" {
		return false
	}
	reference := path.Base(name)
	switch {
	case strings.HasSuffix(name, "_test.go"):
		reference = "$ go test"
	case strings.HasSuffix(name, ".go"):
		reference = "$ go run ./" + path.Dir(name)
	case strings.Contains(name, ".config."):
		reference = "$ cloche test"
	}

	var hasLaterConsole, isReferenced bool
	for otherIndex, other := range p.blocks {
		switch {
		case other.isConsole() && otherIndex > index:
			hasLaterConsole = true
			isReferenced = isReferenced || strings.Contains(other.text, reference)
		case other.isSource() && other.fileName() != name:
			isReferenced = isReferenced || strings.Contains(other.text, reference)
		case other.isSource() && otherIndex > index && !hasLaterConsole:
			return false // The file is overwritten before any command runs.
		}
	}
	return hasLaterConsole && isReferenced
}

func (b codeBlock) isRunnable() bool {
	return b.isSource() || b.isConsole()
}

func (b codeBlock) isSource() bool {
	return !b.isFragment && slices.Contains(sourceLanguages, b.language)
}

func (b codeBlock) isConsole() bool {
	return !b.isFragment && b.language == "console"
}

// fileName returns the path in the block's leading comment, or "" if it has none.
func (b codeBlock) fileName() string {
	if match := fileNamePattern.FindStringSubmatch(b.text); match != nil {
		return match[1]
	}
	return ""
}

// parseCommands splits a console block at its prompts. Arguments are separated by spaces, without quoting.
func (b codeBlock) parseCommands() []shellCommand {
	var commands []shellCommand
	for line := range strings.Lines(b.text) {
		commandLine, isPrompt := strings.CutPrefix(line, "$ ")
		if isPrompt || len(commands) == 0 {
			commands = append(commands, shellCommand{})
		}
		command := &commands[len(commands)-1]
		if !isPrompt {
			command.expectedOutput += line
			continue
		}
		commandLine, comment, _ := strings.Cut(commandLine, " # ")
		command.arguments = strings.Fields(commandLine)
		if strings.TrimSpace(comment) == "exits with 1" {
			command.expectedExit = 1
		}
	}
	return commands
}
