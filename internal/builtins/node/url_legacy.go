package node

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/cloche/cloche/internal/builtins/web"
)

// slashedProtocols are the protocols that require "//" before the host.
var slashedProtocols = []string{"http:", "https:", "ftp:", "gopher:", "file:", "ws:", "wss:"}

var legacyURLEscaper = strings.NewReplacer("\t", "%09", "\n", "%0A", "\r", "%0D", " ", "%20", `"`, "%22", "'", "%27",
	"<", "%3C", ">", "%3E", `\`, "%5C", "^", "%5E", "`", "%60", "{", "%7B", "|", "%7C", "}", "%7D")

// parseLegacyURL implements url.parse, which follows no standard. fields omits path and href.
func parseLegacyURL(text string, slashesDenoteHost bool) (fields map[string]any, ok bool) {
	fields = map[string]any{}
	rest := strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == 0xA0 || r == 0xFEFF })
	beforeQuery, query := cutBeforeAny(rest, "?#")
	rest = strings.ReplaceAll(beforeQuery, `\`, "/") + query

	// A simple absolute path is not escaped.
	if !slashesDenoteHost && strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "///") &&
		!strings.Contains(beforeQuery, "@") && !strings.ContainsAny(rest, "# \t\n\r") {
		setPathQueryAndHash(fields, rest)
		return fields, true
	}

	protocol := parseProtocol(rest)
	rest = rest[len(protocol):]
	if protocol != "" {
		fields["protocol"] = protocol
	}
	if protocol == "javascript:" {
		setPathQueryAndHash(fields, rest)
		return fields, true
	}
	authority, slashes := strings.CutPrefix(rest, "//")
	if first, _ := cutBeforeAny(authority, "/"); protocol == "" && !slashesDenoteHost && strings.IndexByte(first, '@') < 1 {
		slashes = false
	}
	if slashes {
		fields["slashes"] = true
		rest = authority
	}
	isSlashed := slices.Contains(slashedProtocols, protocol)
	if slashes || protocol != "" && !isSlashed {
		rest, ok = setAuthority(fields, rest)
		if !ok {
			return nil, false
		}
	}
	setPathQueryAndHash(fields, legacyURLEscaper.Replace(rest))
	if hostname, _ := fields["hostname"].(string); isSlashed && hostname != "" && fields["pathname"] == nil {
		fields["pathname"] = "/"
	}
	return fields, true
}

func parseProtocol(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '.' && r != '+' && r != '-'
	})
	if end < 1 || text[end] != ':' {
		return ""
	}
	return strings.ToLower(text[:end+1])
}

var tabAndNewlineRemover = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// setAuthority parses the credentials, host and port at the start of text into fields, and returns the remainder.
func setAuthority(fields map[string]any, text string) (rest string, ok bool) {
	host, rest := cutBeforeAny(text, "/?#")
	host = tabAndNewlineRemover.Replace(host)
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		fields["auth"] = web.PercentDecodeUTF8(host[:at])
		host = host[at+1:]
	}
	host, invalidSuffix := cutBeforeAny(host, " \"%';<>\\^`{|}")
	rest = invalidSuffix + rest

	var port string
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && strings.Trim(host[colon+1:], "0123456789") == "" {
		host, port = host[:colon], host[colon+1:]
	}
	host = strings.ToLower(host)
	var hostname string
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		hostname = host[1 : len(host)-1]
		if !strings.HasPrefix(rest, "/") {
			rest = "/" + rest
		}
	} else {
		var err error
		host, err = convertHostToASCII(host)
		if err != nil || strings.ContainsAny(host, "\x00 #%/:<>?@[\\]^|") {
			return "", false
		}
		hostname = host
	}
	if port != "" {
		fields["port"] = port
		host = host + ":" + port
	}
	fields["host"] = host
	fields["hostname"] = hostname
	return rest, true
}

var lenientIDNA = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

func convertHostToASCII(host string) (string, error) {
	if len(host) == utf8.RuneCountInString(host) {
		return host, nil
	}
	return lenientIDNA.ToASCII(host)
}

func setPathQueryAndHash(fields map[string]any, text string) {
	text, hash := cutBeforeAny(text, "#")
	pathname, search := cutBeforeAny(text, "?")
	if hash != "" {
		fields["hash"] = hash
	}
	if search != "" {
		fields["search"] = search
		fields["query"] = search[1:]
	}
	if pathname != "" {
		fields["pathname"] = pathname
	}
}

// cutBeforeAny splits text before the first occurrence of any of characters.
func cutBeforeAny(text, characters string) (before, rest string) {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}
