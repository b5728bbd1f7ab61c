package compile

import "strings"

// CommonJSExports is the result of scanning a CommonJS module for the export patterns that Node detects.
type CommonJSExports struct {
	Names []string
	// Reexports are the specifiers of the modules whose names this module re-exports.
	Reexports []string
}

// commonJSScanner matches export patterns in a token stream. The parameter i of its methods is a token index.
type commonJSScanner struct {
	tokenStream
	CommonJSExports
	seen map[string]bool
	// required maps each variable that is initialized by a require call to the specifier.
	required map[string]string
}

func scanCommonJS(text string) CommonJSExports {
	s := &commonJSScanner{tokenStream: tokenize(text), seen: map[string]bool{}, required: map[string]string{}}
	for i := range s.list {
		if s.matches(i-1, ".") && !s.matches(i, "__exportStar") {
			continue
		}
		switch s.textAt(i) {
		case "exports", "module":
			s.scanAssignment(i)
		case "Object":
			s.scanObjectCall(i)
		case "__export", "__exportStar":
			if specifier, ok := s.readRequire(i + 2); ok && s.matches(i+1, "(") {
				s.Reexports = append(s.Reexports, specifier)
			}
		case "var", "let", "const":
			s.scanDeclaration(i + 1)
		}
	}
	return s.CommonJSExports
}

// scanRequires returns the specifiers of the require calls in text that are outside all braces.
func scanRequires(text string) (specifiers []string) {
	// A bundle has its few require calls at the top, so tokenize only up to the line of the last one.
	last := strings.LastIndex(text, "require(")
	s := &commonJSScanner{tokenStream: tokenize(text[:findLineEnd(text, max(last, 0))])}
	for i := 0; i < len(s.list); i++ {
		if s.matches(i, "{") {
			i = s.findClosingBracket(i)
		} else if specifier, ok := s.readRequire(i); ok {
			specifiers = append(specifiers, specifier)
		}
	}
	return specifiers
}

func (s *commonJSScanner) addName(i int) {
	if name, ok := s.readValue(i); ok && !s.seen[name] {
		s.Names = append(s.Names, name)
		s.seen[name] = true
	}
}

// skipExports returns the index after the `exports` or `module.exports` at i, or -1 if there is neither.
func (s *commonJSScanner) skipExports(i int) int {
	switch {
	case s.matches(i, "exports"):
		return i + 1
	case s.matches(i, "module", ".", "exports"):
		return i + 3
	}
	return -1
}

// readRequire returns the specifier of the `require("specifier")` at i.
func (s *commonJSScanner) readRequire(i int) (specifier string, ok bool) {
	if !s.matches(i, "require", "(") || s.tokenAt(i+2).kind != stringToken || !s.matches(i+3, ")") {
		return "", false
	}
	return s.readValue(i + 2)
}

// scanAssignment matches `exports.name =`, `exports["name"] =` and `module.exports =` at start.
func (s *commonJSScanner) scanAssignment(start int) {
	switch i := s.skipExports(start); {
	case i < 0:
	case s.matches(i, ".") && s.matches(i+2, "="):
		s.addName(i + 1)
	case s.matches(i, "[") && s.tokenAt(i+1).kind == stringToken && s.matches(i+2, "]", "="):
		s.addName(i + 1)
	case s.matches(i, "=") && s.matches(start, "module"):
		// Only the last assignment to module.exports determines the re-exports.
		s.Reexports = nil
		if specifier, ok := s.readRequire(i + 1); ok {
			s.Reexports = []string{specifier}
		} else if s.matches(i+1, "{") {
			s.scanObjectLiteral(i + 2)
		}
	}
}

// scanObjectLiteral adds the names of an object literal's properties, up to the first property that is not a shorthand, a
// spread or `name: identifier`.
func (s *commonJSScanner) scanObjectLiteral(i int) {
	for {
		switch {
		case s.matches(i, "..."):
			if specifier, ok := s.readRequire(i + 1); ok {
				s.Reexports = append(s.Reexports, specifier)
				i += 3
			}
			i += 2
		case s.matches(i+1, ":") && s.tokenAt(i+2).kind == wordToken:
			s.addName(i)
			i += 3
		case s.tokenAt(i).kind == wordToken && !s.matches(i+1, ":"):
			s.addName(i)
			i++
		}
		if !s.matches(i, ",") {
			return
		}
		i++
	}
}

// scanDeclaration matches `name = require("x")`, in which Babel may wrap the call in a helper.
func (s *commonJSScanner) scanDeclaration(i int) {
	if !s.matches(i+1, "=") {
		return
	}
	value := i + 2
	if s.matches(value, "_interopRequireWildcard", "(") {
		value += 2
	}
	if specifier, ok := s.readRequire(value); ok {
		s.required[s.textAt(i)] = specifier
	}
}

// scanObjectCall matches `Object.defineProperty(exports, ...)` and `Object.keys(name).forEach(...)` at i.
func (s *commonJSScanner) scanObjectCall(i int) {
	switch {
	case s.matches(i+1, ".", "defineProperty", "("):
		if name := s.skipExports(i+4) + 1; name > 0 && s.tokenAt(name).kind == stringToken && s.matches(name+1, ",", "{") && s.isPlainDescriptor(name+3) {
			s.addName(name)
		}
	case s.matches(i+1, ".", "keys", "(") && s.matches(i+5, ")", ".", "forEach", "("):
		// Babel's `export *` copies each key of a required module to exports.
		specifier, ok := s.required[s.textAt(i+4)]
		for inner, end := i+8, s.findClosingBracket(i+8); ok && inner < end; inner++ {
			if s.matches(inner, "exports") {
				s.Reexports = append(s.Reexports, specifier)
				break
			}
		}
	}
}

// isPlainDescriptor reports whether the property descriptor whose first key is at i has a value, or a getter that only
// returns a variable or one of its properties.
func (s *commonJSScanner) isPlainDescriptor(i int) bool {
	if s.matches(i, "enumerable", ":", "true", ",") {
		i += 4
	}
	if !s.matches(i, "get") {
		return s.matches(i, "value")
	}
	i++
	if s.matches(i, ":", "function") {
		i += 2
		if s.tokenAt(i).kind == wordToken {
			i++
		}
	}
	if !s.matches(i, "(", ")", "{", "return") || s.tokenAt(i+4).kind != wordToken {
		return false
	}
	i += 5
	if s.matches(i, ".") {
		i += 2
	} else if s.matches(i, "[") && s.tokenAt(i+1).kind == stringToken {
		i += 3
	}
	return s.matches(i, "}") || s.matches(i, ";", "}")
}
