package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

// restructurings are edits that add, drop, move or retype blocks. kept are words whose block must keep its id and attributes.
var restructurings = []struct{ name, before, after, kept string }{
	{"insert first", "alpha\n\nbeta", "new\n\nalpha\n\nbeta", "alpha beta"},
	{"insert several", "alpha\n\nbeta", "alpha\n\n# new\n\n- more\n\nbeta\n\nlast", "alpha beta"},
	{"delete", "alpha\n\nbeta\n\ngamma", "alpha\n\ngamma", "alpha gamma"},
	{"delete everything", "alpha\n\n- beta", "", ""},
	{"swap", "alpha\n\nbeta\n\ngamma", "gamma\n\nbeta\n\nalpha", "alpha beta gamma"},
	{"move and edit", "alpha one two three\n\nbeta\n\ngamma", "beta\n\ngamma\n\nalpha one two four", "alpha beta gamma"},
	{"paragraph to heading", "alpha\n\nbeta", "## alpha\n\nbeta", "alpha beta"},
	{"tick a task", "- [ ] alpha\n- [ ] beta", "- [X] alpha\n- [ ] beta", "alpha beta"},
	{"add a first task", "- [ ] alpha", "- [ ] new\n- [ ] alpha", "alpha"},
	{"add to a numbered list", "1. alpha\n2. beta\n3. gamma", "1. alpha\n2. new\n3. beta\n4. gamma", "alpha beta gamma"},
	{"bullets to numbers", "- alpha\n- beta", "1. alpha\n2. beta", "alpha beta"},
	{"bullets to tasks", "- alpha\n- beta", "- [ ] alpha\n- [X] beta", "alpha beta"},
	{"indent an item", "- alpha\n- beta\n- gamma", "- alpha\n  - beta\n- gamma", "alpha beta gamma"},
	{"outdent an item", "- alpha\n  - beta\n- gamma", "- alpha\n- beta\n- gamma", "alpha beta gamma"},
	{"split a list", "- alpha\n- beta", "- alpha\n\nnew\n\n- beta", "alpha beta"},
	{"join lists", "- alpha\n\nold\n\n- beta", "- alpha\n- beta", "alpha beta"},
	{"quote a paragraph", "alpha", "> alpha", "alpha"},
	{"unquote", "> alpha\n>\n> beta", "alpha\n\nbeta", "alpha beta"},
	{"swap in a quote", "> alpha\n>\n> beta", "> beta\n>\n> alpha", "alpha beta"},
	{"swap in a callout", "> [!NOTE]\n> alpha\n>\n> beta", "> [!NOTE]\n> beta\n>\n> alpha", "alpha beta"},
	{"retype a callout", "> [!NOTE]\n> alpha", "> [!TIP]\n> alpha", "alpha"},
	{"swap columns", "{{{col\nalpha\n\nbeta\n\n}}}", "{{{col\nbeta\n\nalpha\n\n}}}", "alpha beta"},
	{"add a table row", "|alpha|b|\n|---|---|\n|1|2|", "|alpha|b|\n|---|---|\n|1|2|\n|3|4|", "alpha"},
	{"insert under a folded heading", "# alpha\n{: fold=\"1\" id=\"" + heldID + "\"}\n\nbeta", "# alpha\n\nnew\n\nbeta", "alpha beta"},
	{"move a folded heading alone", "# alpha\n{: fold=\"1\" id=\"" + heldID + "\"}\n\nbeta\n\ngamma", "beta\n\ngamma\n\n# alpha", "alpha beta gamma"},
}

func checkKept(t *testing.T, before, after kramdown.Document, words string) {
	t.Helper()
	for word := range strings.FieldsSeq(words) {
		old, _ := holding(before, word)
		now, _ := holding(after, word)
		equal(t, "id and attributes of "+word, ownAttrs(now), ownAttrs(old))
	}
}

func TestAlignFollowsChangesOfStructure(t *testing.T) {
	for _, c := range restructurings {
		t.Run(c.name, func(t *testing.T) {
			before := stored(c.before)
			after := applied(t, before, kramdown.Align(before, c.after, nil))
			equal(t, "text", after.Markdown(false), c.after)
			checkKept(t, before, after, c.kept)
		})
	}
}
