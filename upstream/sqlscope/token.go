package sqlscope

import "strings"

type tokenKind uint8

const (
	word         tokenKind = iota // keyword or bare name
	quotedName                    // `name` or [name]
	doubleQuoted                  // a name if one fits, otherwise a string
	text
	number
	blob
	symbol
)

type token struct {
	kind   tokenKind
	spaced bool   // white space or a comment comes before it
	raw    string // as written
	value  string // without quotes
	folded string // value in ASCII lower case, as SQLite compares names
}

// is reports whether t is the given lower-case keyword or symbol.
func (t token) is(s string) bool { return (t.kind == word || t.kind == symbol) && t.folded == s }

// among reports whether t is one of the keywords or symbols in list.
func (t token) among(list string) bool {
	return (t.kind == word || t.kind == symbol) && listed(list, t.folded)
}

// listed reports whether item is in a list that has a space on each side of each entry.
func listed(list, item string) bool {
	return !strings.Contains(item, " ") && strings.Contains(list, " "+item+" ")
}

// canName reports whether t can stand for a name. SQLite takes even a string as one.
func (t token) canName() bool { return t.kind <= text }

// tokenize splits sql by SQLite's rules and drops the comments.
func tokenize(sql string) ([]token, error) {
	tokens := make([]token, 0, min(len(sql)/4+1, 512))
	for sql != "" {
		rest := skipBlank(sql)
		if rest == "" {
			break
		}
		t, err := firstToken(rest)
		if err != nil {
			return nil, err
		}
		t.spaced = len(rest) < len(sql)
		if t.kind != blob {
			t.folded = fold(t.value)
		}
		tokens = append(tokens, t)
		sql = rest[len(t.raw):]
	}
	return tokens, nil
}

func skipBlank(s string) string {
	for {
		s = strings.TrimLeft(s, " \t\n\f\r")
		switch {
		case strings.HasPrefix(s, "\ufeff"):
			s = s[len("\ufeff"):]
		case strings.HasPrefix(s, "--"):
			_, s, _ = strings.Cut(s, "\n")
		case strings.HasPrefix(s, "/*"):
			_, s, _ = strings.Cut(s[2:], "*/")
		default:
			return s
		}
	}
}

var longSymbols = [...]string{"->>", "->", "||", "<=", ">=", "<>", "!=", "==", "<<", ">>"}

func firstToken(s string) (token, error) {
	plain := func(kind tokenKind, n int) (token, error) {
		return token{kind: kind, raw: s[:n], value: s[:n]}, nil
	}
	switch c := s[0]; {
	case c == '\'':
		return quoted(s, text, "'")
	case c == '"':
		return quoted(s, doubleQuoted, `"`)
	case c == '`':
		return quoted(s, quotedName, "`")
	case c == '[':
		return quoted(s, quotedName, "]")
	case (c == 'x' || c == 'X') && strings.HasPrefix(s[1:], "'"):
		end := strings.IndexByte(s[2:], '\'')
		if end < 0 || strings.Trim(s[2:2+end], "0123456789abcdefABCDEF") != "" {
			return token{}, refuse(Invalid, "The blob literal at %.20q is malformed. Write pairs of hexadecimal digits, as in x'1f'.", s)
		}
		return plain(blob, end+3)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return plain(number, numberLength(s))
	case strings.IndexByte("?:@$#", c) >= 0:
		return token{}, refuse(Invalid, "The statement has a parameter at %.20q, and nothing can be bound to it. Write the value into the statement.", s)
	case isWordByte(c):
		return plain(word, skipWhile(s, 0, isWordByte))
	}
	for _, long := range longSymbols {
		if strings.HasPrefix(s, long) {
			return plain(symbol, len(long))
		}
	}
	if strings.IndexByte("(),;.+-*/%=<>&|~", s[0]) < 0 {
		return token{}, refuse(Invalid, "SQL has no use for the character %q outside a string. Remove it, or put the text in single quotes.", s[0])
	}
	return plain(symbol, 1)
}

func quoted(s string, kind tokenKind, closer string) (token, error) {
	for end := 1; ; end++ {
		n := strings.Index(s[end:], closer)
		if n < 0 {
			return token{}, refuse(Invalid, "The quote at %.20q is never closed. Close it; a quote inside a string is written twice, not with a backslash.", s)
		}
		end += n + 1
		if closer == "]" || !strings.HasPrefix(s[end:], closer) {
			return token{kind: kind, raw: s[:end], value: strings.ReplaceAll(s[1:end-1], closer+closer, closer)}, nil
		}
	}
}

// numberLength takes in trailing letters too: they make a hexadecimal number, or one that SQLite rejects.
func numberLength(s string) int {
	digit := func(c byte) bool { return isDigit(c) || c == '_' }
	n := skipWhile(s, 0, digit)
	if n < len(s) && s[n] == '.' {
		n = skipWhile(s, n+1, digit)
	}
	if n+2 < len(s) && s[n]|0x20 == 'e' && (s[n+1] == '+' || s[n+1] == '-') && isDigit(s[n+2]) {
		n += 2
	}
	return skipWhile(s, n, isWordByte)
}

func skipWhile(s string, i int, ok func(byte) bool) int {
	for i < len(s) && ok(s[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}
