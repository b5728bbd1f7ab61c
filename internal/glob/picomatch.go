package glob

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// This file translates picomatch's syntax, with its option dot, to JavaScript regular expressions.

const (
	starSource     = `[^/]*`
	globstarSource = `(?:(?!(?:^|/)\.\.?(?:/|$)).)*`
	// directoriesSource is "**/". It looks ahead once a segment, and so matches several times as fast as globstarSource.
	directoriesSource = `(?:(?!\.\.?/)[^/]*/)*`
	// segmentStartSource keeps a leading wildcard from matching an empty segment, "." or "..".
	segmentStartSource = `(?!\.\.?(?:/|$))(?=.)`
)

var (
	// globstarWithExtensions is the one form in which a ** that shares its segment crosses directories.
	globstarWithExtensions = lazyregexp.New(`^\*\*(?:\.\w+)+$`)
	fileExtension          = lazyregexp.New(`^\.[^\\/.]+$`)
	braceRange             = lazyregexp.New(`^\{(\w+)\.\.(\w+)\}`)
	bracketExpression      = lazyregexp.New(`^\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]`)
	posixClass             = lazyregexp.New(`\[:\w+:\]|\\.|\[`)
	regexpGroupPrefix      = lazyregexp.New(`^\(\?(?:[:=!]|<[=!])`)
)

// translate returns the source of a regular expression that matches the same paths as pattern.
func translate(pattern string, options Options) string {
	pattern = strings.TrimPrefix(pattern, "./")
	p := parser{Options: options, pattern: pattern}
	source := p.parseSequence("")
	if globstarWithExtensions().MatchString(pattern) {
		source = globstarSource + regexp.QuoteMeta(pattern[len("**"):])
	}
	// A pattern also matches its own text.
	source = "(?:" + source + "|" + regexp.QuoteMeta(pattern) + ")"
	if options.Contains {
		return source
	}
	return "^" + source + "$"
}

// parser translates pattern from left to right. Each parse method consumes the syntax at offset and returns its regular expression.
type parser struct {
	Options
	pattern string
	offset  int
	// parenthesisDepth and braceDepth count the groups that enclose offset.
	parenthesisDepth, braceDepth int
}

func (p *parser) remaining() string { return p.pattern[p.offset:] }

// isPrecededBy reports whether the character before offset is one of characters, and is not escaped.
func (p *parser) isPrecededBy(characters string) bool {
	before := p.pattern[:p.offset]
	return before != "" && strings.Contains(characters, before[len(before)-1:]) && !strings.HasSuffix(before[:len(before)-1], `\`)
}

// consume advances by length bytes, and returns source.
func (p *parser) consume(length int, source string) string {
	p.offset += length
	return source
}

// parseSequence translates tokens up to the first of the terminators, which it does not consume.
func (p *parser) parseSequence(terminators string) string {
	var source strings.Builder
	for p.remaining() != "" && !strings.Contains(terminators, p.remaining()[:1]) {
		source.WriteString(p.parseToken())
	}
	return source.String()
}

// parseToken translates the escape, group, class, wildcard or literal byte at offset.
func (p *parser) parseToken() string {
	rest := p.remaining()
	first := rest[:1]
	switch {
	case first == `\` && len(rest) > 1:
		return p.consume(2, regexp.QuoteMeta(rest[1:2]))
	case strings.ContainsAny(first, "?*+@!") && isGroupStart(rest[1:], '(', ')') && !strings.HasPrefix(rest[1:], "(?"):
		return p.parseExtendedGroup()
	case isGroupStart(rest, '(', ')'):
		return p.parseParentheses()
	case isGroupStart(rest, '{', '}'):
		return p.parseBraces()
	case first == "[" && bracketExpression().MatchString(rest):
		return p.parseBrackets()
	case rest == "/**" && p.offset > 0 && !p.isPrecededBy("*"):
		return p.consume(len(rest), "(?:/"+globstarSource+")?")
	case first == "*":
		return p.parseStars()
	case first == "|", first == "?" && p.isPrecededBy(")"), first == "+" && (p.isPrecededBy(")]}") || p.parenthesisDepth > 0 && !p.isPrecededBy("(")):
		// picomatch treats these as regular expression operators.
		return p.consume(1, first)
	case first == "?":
		return p.consume(1, "[^/]")
	}
	return p.consume(1, regexp.QuoteMeta(first))
}

// isGroupStart reports whether text starts with opening and contains the matching closing character.
func isGroupStart(text string, opening, closing byte) bool {
	if text == "" || text[0] != opening {
		return false
	}
	depth := 0
	for index := 0; index < len(text); index++ {
		switch text[index] {
		case '\\':
			index++
		case opening:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return true
		}
	}
	return false
}

// parseStars translates "**" as a globstar if it fills a segment or an alternative. Otherwise it translates one "*".
func (p *parser) parseStars() string {
	startsSegment := p.offset == 0 || p.isPrecededBy("/")
	startsAlternative := p.isPrecededBy("()") || p.parenthesisDepth > 0 && p.isPrecededBy("|") || p.braceDepth > 0 && p.isPrecededBy("{,}")
	after, isDouble := strings.CutPrefix(p.remaining(), "**")
	if isDouble && startsSegment && strings.HasPrefix(after, "/") {
		return p.consume(len("**/"), directoriesSource)
	}
	endsSegment := after == "" || strings.ContainsAny(after[:1], "/){") || strings.HasPrefix(after, "@(") ||
		p.parenthesisDepth > 0 && after[0] == '|' || p.braceDepth > 0 && strings.ContainsAny(after[:1], ",}")
	if isDouble && (startsSegment || startsAlternative) && endsSegment {
		return p.consume(len("**"), globstarSource)
	}
	if startsSegment {
		return p.consume(1, segmentStartSource+starSource)
	}
	return p.consume(1, starSource)
}

// parseParentheses translates a group, which may start with the prefix of a lookaround such as "(?!".
func (p *parser) parseParentheses() string {
	opening := "(?:"
	length := 1
	if prefix := regexpGroupPrefix().FindString(p.remaining()); prefix != "" {
		opening = prefix
		length = len(prefix)
	}
	p.offset += length
	p.parenthesisDepth++
	body := p.parseSequence(")")
	p.parenthesisDepth--
	return p.consume(min(1, len(p.remaining())), opening+body+")")
}

// parseExtendedGroup translates ?(...), *(...), +(...), @(...) or !(...).
func (p *parser) parseExtendedGroup() string {
	operator := p.remaining()[:1]
	start := p.offset
	p.offset++
	group := p.parseParentheses()
	if operator == "@" {
		return group
	}
	if operator != "!" {
		return "(?:" + group + operator + ")"
	}
	// Except in the first three cases, !(a) excludes every name that starts with a.
	switch body := p.pattern[start:p.offset]; {
	case strings.Contains(body, "/"):
		return "(?!" + group + "$)" + globstarSource
	case strings.Trim(p.remaining(), ")") == "":
		group += "$"
	case strings.Contains(body, "*") && fileExtension().MatchString(p.remaining()):
		extension := parser{Options: p.Options, pattern: p.remaining()}
		group += extension.parseSequence("")
	}
	return "(?!" + group + ")" + starSource
}

// parseBraces translates a range such as {1..3} or a list such as {a,b}. Braces around a single item are literal.
func (p *parser) parseBraces() string {
	if match := braceRange().FindStringSubmatch(p.remaining()); match != nil {
		return p.consume(len(match[0]), "["+min(match[1], match[2])+"-"+max(match[1], match[2])+"]")
	}
	var alternatives []string
	p.braceDepth++
	for p.remaining() != "" && p.remaining()[0] != '}' {
		p.offset++
		alternatives = append(alternatives, p.parseSequence(",}"))
	}
	p.braceDepth--
	p.offset += min(1, len(p.remaining()))
	if len(alternatives) == 1 {
		return `\{` + alternatives[0] + `\}`
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}

// parseBrackets translates a character class.
func (p *parser) parseBrackets() string {
	text := bracketExpression().FindString(p.remaining())
	p.offset += len(text)
	members := text[1 : len(text)-1]
	if members == "" {
		return `\[\]`
	}
	negated := members[0] == '^' || p.POSIX && members[0] == '!'
	if negated {
		members = members[1:]
	}
	class := posixClass().ReplaceAllStringFunc(members, expandClassMember)
	if strings.HasPrefix(class, "]") {
		class = `\` + class
	}
	switch {
	case negated:
		return "(?!/)[^" + class + "]"
	case strings.ContainsAny(members, "-*+?.^${}(|)[]"):
		return "[" + class + "]"
	}
	// A directory such as [id] matches literally too.
	return "(?:" + regexp.QuoteMeta(text) + "|[" + class + "])"
}

// expandClassMember replaces a POSIX class such as [:digit:] with its ranges, and escapes an opening bracket.
func expandClassMember(member string) string {
	if member[0] == '\\' {
		return member
	}
	class, err := syntax.Parse("["+member+"]", syntax.Perl)
	if err != nil || member == "[" {
		return regexp.QuoteMeta(member)
	}
	ranges := class.String()
	return ranges[1 : len(ranges)-1]
}
