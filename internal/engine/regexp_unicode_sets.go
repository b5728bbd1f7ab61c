package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// characterSet is a class under flag v, in the syntax of flag u.
type characterSet struct {
	// members is the inside of a plain class, and expressions match one character each.
	members     string
	expressions []string
	// strings match more than one character, or none.
	strings []string
}

// characterPattern returns an atom that matches one character of the set.
func (s characterSet) characterPattern() string {
	if len(s.expressions) == 0 {
		return "[" + s.members + "]"
	}
	return "(?:[" + s.members + "]|" + strings.Join(s.expressions, "|") + ")"
}

// memberPattern matches a member of the set, trying the longest first.
func (s characterSet) memberPattern() string {
	if len(s.strings) == 0 {
		return s.characterPattern()
	}
	alternatives := slices.SortedStableFunc(slices.Values(s.strings), func(a, b string) int { return cmp.Compare(countCharacters(b), countCharacters(a)) })
	index := len(alternatives)
	if alternatives[index-1] == "" {
		index--
	}
	return "(?:" + strings.Join(slices.Insert(alternatives, index, s.characterPattern()), "|") + ")"
}

func countCharacters(pattern string) int {
	return len(classCharacters().FindAllStringIndex(pattern, -1))
}

// The properties of strings, by the grammar of https://unicode.org/reports/tr51/#Definitions.
// It also admits well-formed sequences that Unicode does not recommend.
const (
	basicEmoji       = `(?:(?![#*0-9])\p{Emoji}\uFE0F|(?!\p{Regional_Indicator})\p{Emoji_Presentation})`
	keycapSequence   = `[#*0-9]\uFE0F\u20E3`
	flagSequence     = `\p{Regional_Indicator}{2}`
	modifierSequence = `\p{Emoji_Modifier_Base}\p{Emoji_Modifier}`
	tagSequence      = `\u{1F3F4}[\u{E0020}-\u{E007E}]+\u{E007F}`
	zwjElement       = `(?:` + modifierSequence + `|` + basicEmoji + `)`
	zwjSequence      = zwjElement + `(?:\u200D` + zwjElement + `)+`
)

var stringProperties = map[string]string{
	`\p{Basic_Emoji}`:                 basicEmoji,
	`\p{Emoji_Keycap_Sequence}`:       keycapSequence,
	`\p{RGI_Emoji_Flag_Sequence}`:     flagSequence,
	`\p{RGI_Emoji_Modifier_Sequence}`: modifierSequence,
	`\p{RGI_Emoji_Tag_Sequence}`:      tagSequence,
	`\p{RGI_Emoji_ZWJ_Sequence}`:      zwjSequence,
	`\p{RGI_Emoji}`:                   strings.Join([]string{zwjSequence, tagSequence, keycapSequence, flagSequence, zwjElement}, "|"),
}

const characterSyntax = `\\[pPu]\{[^}]*\}|\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}|\\c[a-zA-Z]|(?s:\\.|.)`

var (
	classCharacters = lazyregexp.New(characterSyntax)
	classCharacter  = lazyregexp.New(`^(?:` + characterSyntax + `)`)
)

var errStringPropertyOperand = errors.New("-- and && on a property of strings are not supported")

// setLowering rewrites the character classes of a pattern. It records the first error, and then skips the rest of the pattern.
type setLowering struct {
	rest  string
	depth int
	err   error
}

// LowerUnicodeSets rewrites a pattern for flag v as one for flag u.
func LowerUnicodeSets(pattern string) (string, error) {
	l := &setLowering{rest: pattern}
	var lowered strings.Builder
	for l.rest != "" {
		if token := l.readToken(); token == "[" {
			lowered.WriteString(l.parseClass().memberPattern())
		} else if sequences, ok := stringProperties[token]; ok {
			lowered.WriteString("(?:" + sequences + ")")
		} else {
			lowered.WriteString(token)
		}
	}
	return lowered.String(), l.err
}

func (l *setLowering) setError(message string) {
	l.rest = ""
	if l.err == nil {
		l.err = errors.New(message)
	}
}

func (l *setLowering) readToken() string {
	token := classCharacter().FindString(l.rest)
	if token == "" {
		l.setError("Unterminated character class")
		return ""
	}
	l.rest = l.rest[len(token):]
	if name, isNegated := strings.CutPrefix(token, `\P`); isNegated && stringProperties[`\p`+name] != "" {
		// A set of strings has no complement.
		l.setError("Invalid property name")
	}
	return token
}

func (l *setLowering) acceptPrefix(prefix string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, prefix)
	return ok
}

// parseClass reads what follows an opening bracket.
func (l *setLowering) parseClass() (set characterSet) {
	const maxDepth = 200
	l.depth++
	if l.depth > maxDepth {
		l.setError("Character classes are nested too deeply")
	}
	negated := l.acceptPrefix("^")
	for operands := 0; l.err == nil && !l.acceptPrefix("]"); operands++ {
		switch {
		case operands > 0 && l.acceptPrefix("&&"):
			set = l.combineSets(set, l.parseOperand(), true)
		case operands > 0 && l.acceptPrefix("--"):
			set = l.combineSets(set, l.parseOperand(), false)
		default:
			added := l.parseOperand()
			set = characterSet{set.members + added.members, append(set.expressions, added.expressions...), append(set.strings, added.strings...)}
		}
	}
	l.depth--
	switch {
	case !negated:
		return set
	case len(set.strings) > 0:
		l.setError("Negated character class may contain strings")
	case len(set.expressions) == 0:
		return characterSet{expressions: []string{"[^" + set.members + "]"}}
	}
	return characterSet{expressions: []string{"(?!" + set.characterPattern() + `)[\s\S]`}}
}

// combineSets returns the intersection of a and b if intersect is set, and otherwise their difference.
func (l *setLowering) combineSets(a, b characterSet, intersect bool) characterSet {
	condition := "(?!"
	if intersect {
		condition = "(?="
	}
	result := characterSet{expressions: []string{condition + b.characterPattern() + ")" + a.characterPattern()}}
	for _, text := range slices.Concat(a.strings, b.strings) {
		if strings.HasPrefix(text, "(?:") {
			l.err = cmp.Or(l.err, errStringPropertyOperand)
		}
	}
	for _, text := range a.strings {
		if slices.Contains(b.strings, text) == intersect {
			result.strings = append(result.strings, text)
		}
	}
	return result
}

func (l *setLowering) parseOperand() characterSet {
	if l.acceptPrefix("[") {
		return l.parseClass()
	}
	if l.acceptPrefix(`\q{`) {
		return l.parseStringDisjunction()
	}
	first := l.parseCharacter()
	if sequences, ok := stringProperties[first]; ok {
		return characterSet{strings: []string{"(?:" + sequences + ")"}}
	}
	if !strings.HasPrefix(l.rest, "--") && l.acceptPrefix("-") {
		return characterSet{members: first + "-" + l.parseCharacter()}
	}
	return characterSet{members: first}
}

// parseCharacter reads one character or class escape, in a form that is valid inside a class and out.
func (l *setLowering) parseCharacter() string {
	token := l.readToken()
	switch {
	case len(token) == 1 && strings.ContainsAny(token, "()[]{}/-|"):
		l.setError("Invalid character in character class")
	case len(token) == 1 && strings.Contains(reservedIfDoubled, token) && strings.HasPrefix(l.rest, token):
		l.setError("Invalid set operation in character class")
	case token == `\b`:
		return `\x08`
	case len(token) <= 2 && token != "" && strings.ContainsAny(token[len(token)-1:], punctuation):
		return fmt.Sprintf(`\x%02x`, token[len(token)-1])
	}
	return token
}

// reservedIfDoubled are the characters that may not occur twice in a row in a class.
const reservedIfDoubled = "&!#$%*+,.:;<=>?@^`~"

const punctuation = "!#$%&()*+,-./:;<=>?@[\\]^`{|}~"

// parseStringDisjunction reads what follows \q{.
func (l *setLowering) parseStringDisjunction() (set characterSet) {
	var characters []string
	for l.err == nil {
		closed := l.acceptPrefix("}")
		if !closed && !l.acceptPrefix("|") {
			characters = append(characters, l.parseCharacter())
			continue
		}
		if len(characters) == 1 {
			set.members += characters[0]
		} else {
			set.strings = append(set.strings, strings.Join(characters, ""))
		}
		characters = nil
		if closed {
			break
		}
	}
	return set
}
