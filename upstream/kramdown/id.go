package kramdown

import (
	"math/rand/v2"
	"time"
)

const (
	idLength    = 22
	stampLayout = "20060102150405"
	idAlphabet  = "abcdefghijklmnopqrstuvwxyz0123456789"
)

// IsID reports whether s is exactly a block id: 14 digits, a hyphen and 7 lower-case letters or digits.
func IsID(s string) bool {
	if len(s) != idLength || s[len(stampLayout)] != '-' {
		return false
	}
	for i := range len(stampLayout) {
		if !isDigit(s[i]) {
			return false
		}
	}
	for _, c := range []byte(s[len(stampLayout)+1:]) {
		if !isDigit(c) && (c < 'a' || c > 'z') {
			return false
		}
	}
	return true
}

// NewID makes the id of a block created at t. SiYuan reads the digits as local time.
func NewID(t time.Time) string {
	id := append(t.AppendFormat(make([]byte, 0, idLength), stampLayout), '-')
	for len(id) < idLength {
		id = append(id, idAlphabet[rand.IntN(len(idAlphabet))])
	}
	return string(id)
}

func startsWithID(s string) bool { return len(s) >= idLength && IsID(s[:idLength]) }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }
func isPunct(c byte) bool  { return ' ' < c && c < 0x7f && !isDigit(c) && !isLetter(c) }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

// run counts the leading bytes of s that equal c.
func run(s string, c byte) int {
	n := 0
	for n < len(s) && s[n] == c {
		n++
	}
	return n
}

// skipSpace returns the first offset from i on that holds no white space.
func skipSpace(s string, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

// SetOf indexes ids.
func SetOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
