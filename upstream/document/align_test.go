package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/88250/lute/ast"
)

// Restructurings add, drop, move or retype blocks. Kept are words whose block must keep its id.
var Restructurings = []struct{ Name, Before, After, Kept string }{
	{"insert first", "alpha\n\nbeta", "new\n\nalpha\n\nbeta", "alpha beta"},
	{"insert several", "alpha\n\nbeta", "alpha\n\n# new\n\n- more\n\nbeta\n\nlast", "alpha beta"},
	{"delete", "alpha\n\nbeta\n\ngamma", "alpha\n\ngamma", "alpha gamma"},
	{"delete everything", "alpha\n\n- beta", "", ""},
	{"swap", "alpha\n\nbeta\n\ngamma", "gamma\n\nbeta\n\nalpha", "alpha beta gamma"},
	{"move and edit", "alpha one two three\n\nbeta\n\ngamma", "beta\n\ngamma\n\nalpha one two four", "alpha beta gamma"},
	{"paragraph to heading", "alpha\n\nbeta", "## alpha\n\nbeta", "alpha beta"},
	{"tick a task", "- [ ] alpha\n- [ ] beta", "- [x] alpha\n- [ ] beta", "alpha beta"},
	{"add a first task", "- [ ] alpha", "- [ ] new\n- [ ] alpha", "alpha"},
	{"add to a numbered list", "1. alpha\n2. beta\n3. gamma", "1. alpha\n2. new\n3. beta\n4. gamma", "alpha beta gamma"},
	{"bullets to numbers", "- alpha\n- beta", "1. alpha\n2. beta", "alpha beta"},
	{"bullets to tasks", "- alpha\n- beta", "- [ ] alpha\n- [x] beta", "alpha beta"},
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
	{"add a table row", "|alpha|b|\n|---|---|\n|1|2|", "| alpha | b |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |", "alpha"},
	{"insert under a folded heading", "# alpha\n{: fold=\"1\" id=\"" + SomeID + "\"}\n\nbeta", "# alpha\n\nnew\n\nbeta", "alpha beta"},
	{"move a folded heading alone", "# alpha\n{: fold=\"1\" id=\"" + SomeID + "\"}\n\nbeta\n\ngamma", "beta\n\ngamma\n\n# alpha", "alpha beta gamma"},
	{"paragraph to item", "alpha\n\nbeta", "- alpha\n\nbeta", "alpha beta"},
	{"quote to callout", "> alpha", "> [!NOTE]\n> alpha", "alpha"},
	{"tick a task with a folded heading", "- [ ] alpha\n\n  # beta\n  {: fold=\"1\"}\n\n  gamma", "- [x] alpha\n\n  # beta\n\n  gamma", "alpha beta gamma"},
	{"edit a formula that holds its fence", "```{=math}\n$$\nalpha b\n$$\n```", "```{=math}\n$$\nalpha c\n$$\n```", "alpha"},
}

// Holding gives the leaf whose text has the word.
func Holding(root *ast.Node, word string) *ast.Node {
	for block := range Blocks(root) {
		if !IsContainer(block) && strings.Contains(Text(block), word) {
			return block
		}
	}
	return &ast.Node{}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func rewrite(t testing.TB, stored *ast.Node, markdown string) *ast.Node {
	return Align(stored, stored, mustParse(t, markdown))
}

// Edits is EditsAcross for one document.
func Edits(before, after *ast.Node) ([]Edit, error) {
	return EditsAcross([]*ast.Node{before}, []*ast.Node{after})
}

func actions(t testing.TB, before, after *ast.Node) string {
	t.Helper()
	edits, err := Edits(before, after)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, edit := range edits {
		names = append(names, edit.Action)
	}
	return strings.Join(names, " ")
}

func TestAlignFollowsChangesOfStructure(t *testing.T) {
	for _, c := range Restructurings {
		before := mustParse(t, c.Before)
		after := rewrite(t, before, c.After)
		equal(t, c.Name, Markdown(false, after), c.After)
		for word := range strings.FieldsSeq(c.Kept) {
			equal(t, c.Name+": id of "+word, Holding(after, word).ID, Holding(before, word).ID)
		}
	}
}

func TestAlignCarriesWhatMarkdownCannotShow(t *testing.T) {
	red := func(words string) string { return `<span style="color: red;">` + words + `</span>` }
	for _, c := range []struct{ old, written, want string }{
		{"a " + red("b") + " c", "x b y", "p(x «text:b» y)"},
		{red("one long sentence"), "one very short sentence", "p(«text:one very short sentence»)"},
		{"a " + red("word") + " c", "a **word** c d", "p(a «strong:word» c d)"},
		{"a " + red("word") + " c", "a c", "p(a c)"},
		{"前" + red("红色") + "后", "前面红色后", "p(前面«text:红色»后)"},
		{"a b", "a " + red("b"), "p(a «text:b»)"},
		{"| a |\n|-|\n| " + red("b") + " |", "| x | a |\n|-|-|\n| new | row |\n| y | b |", "t((x)(a);(new)(row);(y)(«text:b»);)"},
	} {
		equal(t, c.written, outline(rewrite(t, mustParse(t, c.old), c.written)), c.want)
	}
}

func TestAlignComparesWhatWasSeenAndKeepsWhatIsStored(t *testing.T) {
	ref := func(anchor string) string { return "((" + SomeID + " '" + anchor + "'))" }
	stored := mustParse(t, "see "+ref("secret")+" here")
	seen := Clone(stored)
	seen.FirstChild.ChildByType(ast.NodeTextMark).TextMarkTextContent = "hidden"
	equal(t, "unchanged", actions(t, stored, Align(stored, seen, mustParse(t, "see "+ref("hidden")+" here"))), "")
	equal(t, "edited", Text(Align(stored, seen, mustParse(t, "read "+ref("hidden")+" here"))), "read secret here")
}

func TestAlignLeavesEmptyParagraphsWhereTheyWere(t *testing.T) {
	stored := mustParse(t, "a\n\nb")
	stored.FirstChild.InsertAfter(NewParagraph())
	equal(t, "edits", actions(t, stored, rewrite(t, stored, "a\n\nb too")), "update")
}

func TestOneChangeAmongThousandsOfIdenticalParagraphs(t *testing.T) {
	half := strings.Repeat("same\n\n", 1000)
	stored := mustParse(t, half+"same\n\n"+half)
	equal(t, "edits", actions(t, stored, rewrite(t, stored, half+"other\n\n"+half)), "update")
}

func TestAlignGoesByTheIDsThatItIsGivenAndTakesNoOthers(t *testing.T) {
	stored := mustParse(t, "alpha\n\nbeta")
	beta := stored.LastChild.ID
	ids := IDs(rewrite(t, stored, fmt.Sprintf("unlike\n{: id=%q}\n\n- twin\n{: id=%q}", beta, SomeID)))
	equal(t, "the named block", ids[0], beta)
	equal(t, "a foreign id is taken", slices.Contains(ids, SomeID), false)
}

func TestAlignEditsInsideABlockOfANewerSiYuan(t *testing.T) {
	stored := mustParse(t, "> alpha one")
	tabs := stored.FirstChild
	tabs.FirstChild.Unlink()
	tabs.Type, tabs.TypeStr = Unknown, "NodeTabs"
	wanted := rewrite(t, stored, strings.Replace(Markdown(false, stored), "one", "two", 1))
	equal(t, "type", wanted.FirstChild.TypeStr, "NodeTabs")
	equal(t, "edits", actions(t, stored, wanted), "update")
}

func TestAlignBlock(t *testing.T) {
	stored := mustParse(t, "alpha\n\n1. beta\n   - sub\n2. gamma\n\n- [ ] task\n\n  more")
	item := func(word string) *ast.Node { return Holding(stored, word).Parent }
	for _, c := range []struct {
		target                  *ast.Node
		written, old, want, how string
	}{
		{stored.FirstChild, "one\n\ntwo", "alpha", "one\n\ntwo", "update insert"},
		{stored.FirstChild, "- one", "alpha", "- one", "update"},
		{stored.FirstChild, "", "alpha\n\n", "", "update"},
		{item("beta"), "one", "beta", "one", "update"},
		{item("gamma"), "- one\n- two", "gamma", "one\n3. two", "update insert"},
		{item("beta"), "1. beta\n   - other", "sub", "other", "update"},
		{Holding(stored, "task"), "- [x] task", "[ ]", "[x]", "update"},
		{Holding(stored, "task"), "- [ ] job", "task", "job", "update"},
	} {
		wanted, err := AlignBlock(stored, stored, c.target.ID, mustParse(t, c.written))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, c.written, Markdown(false, wanted), strings.Replace(Markdown(false, stored), c.old, c.want, 1))
		equal(t, c.written+": edits", actions(t, stored, wanted), c.how)
		equal(t, c.written+": the block is still there", Find(wanted, c.target.ID) != nil, true)
	}
}

func TestInsertAtTheTopOfANumberedListRewritesNoItem(t *testing.T) {
	stored := mustParse(t, "1. a\n2. b")
	wanted := Clone(stored)
	if _, err := Insert(wanted, Position{ParentID: stored.FirstChild.ID}, mustParse(t, "new")); err != nil {
		t.Fatal(err)
	}
	equal(t, "text", Markdown(false, wanted), "1. new\n2. a\n3. b")
	equal(t, "edits", actions(t, stored, wanted), "insert")
}

func TestWhatWasFoldedShowsOnceItsHeadingIsGone(t *testing.T) {
	stored := mustParse(t, "# a\n{: fold=\"1\"}\n\nb\n{: fold=\"1\" heading-fold=\"1\"}")
	removed := Clone(stored)
	if err := Remove(removed, stored.FirstChild.ID); err != nil {
		t.Fatal(err)
	}
	for _, wanted := range []*ast.Node{removed, rewrite(t, stored, "a\n\nb")} {
		for block := range Blocks(wanted) {
			equal(t, "fold marks of "+Text(block), block.IALAttr("fold")+block.IALAttr("heading-fold"), "")
		}
	}
	equal(t, "after an edit of the heading", rewrite(t, stored, "# a too\n\nb").LastChild.IALAttr("heading-fold"), "1")
}

func TestDiffShowsOnlyTheBlocksThatChanged(t *testing.T) {
	var before, after []string
	for i := range 200 {
		before, after = append(before, fmt.Sprintf("paragraph %d", i)), append(after, fmt.Sprintf("paragraph %d", i))
		if i%3 == 0 {
			after[i] += " changed"
		}
	}
	for _, separator := range []string{"\n\n", "\n"} {
		stored := mustParse(t, strings.Join(before, separator))
		diff := Diff(stored, rewrite(t, stored, strings.Join(after, separator)))
		equal(t, "removed lines", strings.Count(diff, "\n-"), 67)
		equal(t, "added lines", strings.Count(diff, "\n+"), 67)
	}
}

func TestDiffShowsAttributesMemosAndMoves(t *testing.T) {
	stored := mustParse(t, "alpha\n\nbeta\n\ngamma")
	for written, want := range map[string]string{
		"alpha\n{: name=\"n\"}\n\nbeta\n\ngamma":                    `+{: name="n"}`,
		"<span style=\"color: red;\">alpha</span>\n\nbeta\n\ngamma": `color: red`,
		"beta\n\ngamma\n\nalpha":                                    "was at the start, now after “gamma” @@\n alpha\n",
		"alpha\n\ngamma":                                            "-beta\n",
		"alpha\n\nbeta\n\n# new\n\nmore\n\ngamma":                   "@@ added after “beta” @@\n+# new\n+\n+more\n",
	} {
		if diff := Diff(stored, rewrite(t, stored, written)); !strings.Contains(diff, want) || strings.Count(diff, "@@ ") != 1 {
			t.Errorf("%q gives\n%s", written, diff)
		}
	}
	equal(t, "no change", Diff(stored, Clone(stored)), "")
}

func FuzzAlign(f *testing.F) {
	for _, c := range Restructurings {
		f.Add(c.Before, c.After)
	}
	f.Add("$$\na $$ b\n$$", "$$\na $$ c\n$$")
	f.Fuzz(checkAlign)
}

// checkAlign checks what must hold of any stored text and any text written over it.
func checkAlign(t *testing.T, old, markdown string) {
	stored, err := ParseMarkdown(t.Context(), old)
	written, writtenErr := ParseMarkdown(t.Context(), markdown)
	if err != nil || writtenErr != nil || stored.Root.FirstChild == nil {
		return
	}
	before, what := stored.Root, fmt.Sprintf("%q, then %q: ", old, markdown)
	equal(t, fmt.Sprintf("%q: what an unchanged read changes", old), Diff(before, rewrite(t, before, Markdown(len(old)%2 == 0, before))), "")
	after := Align(before, before, written.Root)
	actions(t, before, after)
	ids := IDs(after)
	equal(t, what+"blocks with an id of their own", len(slices.Compact(slices.Sorted(slices.Values(ids)))), len(ids))
	equal(t, what+"words", strings.Join(strings.Fields(Text(after)), " "), strings.Join(strings.Fields(Text(written.Root)), " "))
}
