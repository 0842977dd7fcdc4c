package policy

import (
	"strings"
	"unicode"
)

const idForm = "such as 20260101120000-abcdefg: 14 digits, a hyphen, then small letters and digits, with no spaces"

// IsNotebookID reports whether id has the form of a notebook's or a document's id. SiYuan's own end in 7 characters; 6 pass too.
func IsNotebookID(id string) bool {
	stamp, suffix, _ := strings.Cut(id, "-")
	return len(stamp) == 14 && strings.Trim(stamp, "0123456789") == "" &&
		(len(suffix) == 6 || len(suffix) == 7) && strings.Trim(suffix, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// isNearMiss ignores case and punctuation, and allows one wrong letter in all but the shortest key, "id".
// Wider would catch other programs' keys, such as "notebookId".
func isNearMiss(key, meant string) bool {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
	return withinEdits([]rune(letters), []rune(strings.ToLower(meant)), min(len(meant)/3, 1))
}

// withinEdits counts a wrong, missing or extra letter, or two swapped ones, as one edit.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	if edits--; edits < 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b[1:], edits) || withinEdits(a[1:], b, edits) || withinEdits(a, b[1:], edits) ||
		swapped && withinEdits(a[2:], b[2:], edits)
}
