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

func TestAlignCarriesWhatMarkdownCannotShow(t *testing.T) {
	red := func(words string) string { return `<span data-type="text">` + words + `</span>{: style="color: red;"}` }
	for _, c := range []struct{ old, written, want string }{
		{"a " + red("b") + " c", "x b y", "x " + red("b") + " y"},
		{red("one long sentence"), "one short sentence", red("one short sentence")},
		{"a " + red("word") + " c", "a `word` c", "a `word` c"},
		{"see " + red("word") + " c", "see [it](word) c", "see [it](word) c"},
		{`a <span data-type="em">word</span> c`, "a **word** c", "a **word** c"},
		{`a ![b](c.png){: style="width: 5px"}`, "x ![b](c.png) y", `x ![b](c.png){: style="width: 5px"} y`},
		{`a <span data-type="strong">x^2+y^2</span>`, "b **x^2+y^2**", `b <span data-type="strong text">x^2+y^2</span>`},
	} {
		edits := kramdown.Align(stored(c.old), c.written, nil)
		text, _, _ := strings.Cut(edits[0].Kramdown, "\n")
		equal(t, c.written, text, c.want)
	}
}

func TestAlignLeavesEmptyParagraphsWhereTheyWere(t *testing.T) {
	doc := stored("a\n{: n=\"1\"}\n{: n=\"2\"}\nb")
	equalLists(t, "ids", applied(t, doc, kramdown.Align(doc, "a\n\nb too", nil)).IDs(), doc.IDs())
}

func TestAlignGoesByTheIDsThatItIsGiven(t *testing.T) {
	doc := stored("alpha\n\nbeta")
	after := applied(t, doc, kramdown.Align(doc, "unlike\n{: id=\""+nthID(2)+"\"}\n\ntwin\n{: id=\""+foreignID+"\"}", nil))
	equal(t, "the named block", after.Blocks[0].ID, nthID(2))
	equal(t, "a foreign id is taken", after.Blocks[1].ID == foreignID, false)
}

func TestAlignBlock(t *testing.T) {
	doc := stored("alpha\n\n1. beta\n2. gamma")
	for _, c := range []struct{ id, written, want string }{
		{nthID(1), "one\n\ntwo", "one\n\ntwo\n\n1. beta\n2. gamma"},
		{nthID(1), "- one", "- one\n\n1. beta\n2. gamma"},
		{nthID(1), "", "1. beta\n2. gamma"},
		{nthID(3), "one", "alpha\n\n1. one\n2. gamma"},
		{nthID(3), "- one\n- two", "alpha\n\n1. one\n2. two\n3. gamma"},
		{nthID(4), "one\n\ntwo", "alpha\n\n1. one\n\n   two\n2. gamma"},
	} {
		after := applied(t, doc, kramdown.AlignBlock(doc, c.id, c.written, nil))
		equal(t, c.written, after.Markdown(false), c.want)
		old, _ := doc.Find(c.id)
		now, _ := after.Find(c.id)
		equal(t, "attributes after "+c.written, ownAttrs(now), ownAttrs(old))
	}
	equalLists(t, "an unknown block", kramdown.AlignBlock(doc, foreignID, "a", nil), nil)
}

func TestApplyRefusesWhatTheKernelCouldNotDo(t *testing.T) {
	for _, e := range []kramdown.Edit{
		{Kind: kramdown.Delete, ID: foreignID},
		{Kind: kramdown.Insert, PreviousID: foreignID, Kramdown: "a"},
		{Kind: kramdown.Move, ID: nthID(1), PreviousID: nthID(2)},
	} {
		if _, err := stored("> a").Apply([]kramdown.Edit{e}); err == nil {
			t.Errorf("%+v is accepted", e)
		}
	}
}

func TestWritableDropsMalformedIDs(t *testing.T) {
	doc := kramdown.Parse("a\n{: id=\"20260101000000-toolong00\" name=\"n\"}\n\nb\n" + stamp)
	written := kramdown.ParseMarkdown(doc.Writable())
	equalLists(t, "ids", written.IDs(), []string{heldID})
	equal(t, "name", written.Blocks[0].Attrs.Get("name"), "n")
}
