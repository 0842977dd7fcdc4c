package kramdown

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// MaxDiff is the most bytes of a diff that Diff gives.
const MaxDiff = 32 << 10

// Diff is a unified diff of two texts, or "" if they are equal. A longer one than MaxDiff is cut, and says so.
func Diff(before, after string) string {
	before, after = endLine(before), endLine(after)
	diff, err := udiff.ToUnified("before", "after", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return "(the texts differ, but no diff could be made: " + err.Error() + ")\n"
	}
	if len(diff) <= MaxDiff {
		return diff
	}
	kept := strings.ToValidUTF8(diff[:MaxDiff], "")
	return fmt.Sprintf("%s(diff cut: %d more bytes)\n", endLine(kept), len(diff)-len(kept))
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
