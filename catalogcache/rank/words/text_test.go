package words

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryFormStartsWithABeginningOfEveryOther(t *testing.T) {
	for _, family := range []string{
		"study studies studied studying", "write writes writing wrote written", "postpone postponed postpones",
		"run runs running ran", "child children", "queue queues queued", "try tries tried", "die died dying", "école",
	} {
		forms := strings.Fields(family)
		for _, asked := range forms {
			beginnings := Load().Beginnings(asked)
			for _, form := range forms {
				if Load().Stem(form) == Load().Stem(asked) && !slices.ContainsFunc(beginnings, func(b string) bool { return strings.HasPrefix(form, b) }) {
					t.Errorf("%q begins with none of %q, the beginnings of %q", form, beginnings, asked)
				}
			}
		}
	}
}
