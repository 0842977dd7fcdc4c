package document

import (
	"slices"
	"strings"
	"testing"
)

func TestAnEditKeepsAListThatMixesTasksWithOtherItems(t *testing.T) {
	for _, markdown := range []string{"- one\n- two\n- three", "1. one\n2. two\n3. three", "- outer\n  - one\n  - two\n  - three"} {
		for _, task := range []string{"one", "two", "three"} {
			stored := mustParse(t, markdown)
			setCheckBox(Holding(stored, task).Parent, ' ')
			for _, word := range []string{"one", "two", "three"} {
				read := strings.Replace(Markdown(false, stored), word, word+" more", 1)
				wanted := rewrite(t, stored, read)
				equal(t, "the read after the edit", Markdown(false, wanted), read)
				equal(t, "whether the ids stay in "+read, slices.Equal(IDs(wanted), IDs(stored)), true)
			}
		}
	}
}
