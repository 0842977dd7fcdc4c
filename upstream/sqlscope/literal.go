package sqlscope

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// Literal returns a SQL expression whose value is exactly s. Text that SQL parsers disagree about
// (quotes, backslashes, control characters, invalid UTF-8) is spelled in hexadecimal.
func Literal(s string) string {
	if unambiguous(s) {
		return "'" + s + "'"
	}
	return "CAST(x'" + hex.EncodeToString([]byte(s)) + "' AS TEXT)"
}

// Literals returns the values as a comma-separated list, for the inside of IN (...).
func Literals(values []string) string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = Literal(v)
	}
	return strings.Join(list, ",")
}

func unambiguous(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '\'' || c == '"' || c == '`' || c == '\\' {
			return false
		}
	}
	return utf8.ValidString(s)
}
