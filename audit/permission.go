// Package audit holds permissions and the decision. It is pure: no I/O, no clock.
package audit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// Permissions is any mix of R, W and D. The three are independent.
type Permissions uint8

const (
	Read Permissions = 1 << iota
	Write
	Destructive

	None Permissions = 0
	Full             = Read | Write | Destructive
)

const (
	letters  = "RWD"
	noneWord = "NONE"
)

// ParsePermissions reads words such as "R", "rw", "R, W" or "NONE". No words at all is None.
func ParsePermissions(words ...string) (Permissions, error) {
	var parsed Permissions
	saidNone := false
	for _, word := range words {
		parts := strings.FieldsFunc(strings.ToUpper(word), func(r rune) bool { return strings.ContainsRune(", +", r) })
		if len(parts) == 0 {
			return None, errors.New("a permission is blank: use R, W, D or NONE")
		}
		for _, part := range parts {
			if part == noneWord {
				saidNone = true
				continue
			}
			for _, letter := range part {
				position := strings.IndexRune(letters, letter)
				if position < 0 {
					return None, fmt.Errorf("unknown permission %q: use R, W, D or NONE", word)
				}
				parsed |= 1 << position
			}
		}
	}
	if saidNone && parsed != None {
		return None, errors.New("NONE cannot stand beside R, W or D")
	}
	return parsed, nil
}

// Has reports whether p includes all of wanted.
func (p Permissions) Has(wanted Permissions) bool { return p&wanted == wanted }

// Letters lists p in the order R, W, D; None is ["NONE"].
func (p Permissions) Letters() []string {
	if p == None {
		return []string{noneWord}
	}
	return strings.Split(p.String(), "")
}

// String gives "RW", "D" or "NONE".
func (p Permissions) String() string {
	return [...]string{noneWord, "R", "W", "RW", "D", "RD", "WD", "RWD"}[p&Full]
}

// MarshalJSON writes the list of Letters.
func (p Permissions) MarshalJSON() ([]byte, error) {
	return []byte(`["` + strings.Join(p.Letters(), `","`) + `"]`), nil
}

// UnmarshalJSON reads a list of words or one word. It refuses null, which would hide a slip.
func (p *Permissions) UnmarshalJSON(data []byte) error {
	var words []string
	if len(data) > 0 && data[0] == '"' {
		data = []byte("[" + string(data) + "]")
	}
	if err := json.Unmarshal(data, &words); err != nil || words == nil {
		return errors.New(`permissions must be a list such as ["R", "W"] or ["NONE"]`)
	}
	parsed, err := ParsePermissions(words...)
	*p = parsed
	return err
}

// CheckAsk refuses letters that cannot wait for approval.
func CheckAsk(ask Permissions) error {
	if ask.Has(Read) {
		return errors.New("only W and D can wait for approval, not R")
	}
	return nil
}

// DescribeLetters gives "RW", "RWD ask D" or "RW (W for named agents only)".
func DescribeLetters(permissions, ask, namedOnly Permissions) string {
	text := permissions.String()
	if ask != None {
		text += " ask " + ask.String()
	}
	if namedOnly != None {
		text += " (" + namedOnly.String() + " for named agents only)"
	}
	return text
}
