package document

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
	for i, c := range []byte(s) {
		if i != len(stampLayout) && !isDigit(c) && (i < len(stampLayout) || c < 'a' || c > 'z') {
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
