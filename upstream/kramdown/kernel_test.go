package kramdown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kerneltest"
	"gatewayd/upstream/kramdown"
)

// note is a document on a kernel.
type note struct {
	*kerneltest.Kernel
	t  *testing.T
	id string
}

// notebook opens a kernel, and returns a way to make documents in a new notebook of it.
func notebook(t *testing.T) (*kerneltest.Kernel, func(t *testing.T, markdown string) note) {
	k := kerneltest.Open(t)
	id, made := k.CreateNotebook("Work"), 0
	// The kernel forgets the id of a ref whose target does not exist.
	k.CreateDoc(id, "/targets", secret+"\n{: id=\""+foreignID+"\"}\n\nheld\n{: id=\""+heldID+"\"}")
	return k, func(t *testing.T, markdown string) note {
		made++
		return note{k.For(t), t, k.For(t).CreateDoc(id, fmt.Sprint("/note ", made), markdown)}
	}
}

func (n note) print() string {
	n.t.Helper()
	var block struct {
		Kramdown string `json:"kramdown"`
	}
	n.Call("/api/block/getBlockKramdown", kerneltest.Args{"id": n.id, "mode": kramdown.Mode}, &block)
	return block.Kramdown
}

func (n note) parse() kramdown.Document { return kramdown.Parse(n.print()) }

// apply has the kernel make the edits, and returns the document as it then stands.
func (n note) apply(edits []kramdown.Edit) kramdown.Document {
	n.t.Helper()
	for _, e := range edits {
		args := kerneltest.Args{"dataType": "markdown", "data": e.Kramdown}
		for name, id := range map[string]string{"id": e.ID, "previousID": e.PreviousID, "nextID": e.NextID, "parentID": e.ParentID} {
			if id != "" {
				args[name] = id
			}
		}
		n.Call("/api/block/"+string(e.Kind)+"Block", args, nil)
		if e.Kind == kramdown.Delete {
			n.Flush() // the kernel answers before it deletes
		}
	}
	return n.parse()
}

// revise writes markdown over the document, checks the result, and puts the document back.
func (n note) revise(markdown string) (after kramdown.Document, edits []kramdown.Edit) {
	n.t.Helper()
	before := n.parse()
	edits = kramdown.Align(before, markdown, isForeign)
	after = n.apply(edits)
	checkRevision(n.t, before, after, markdown)
	equalLists(n.t, "ids, beside Apply's", after.IDs(), applied(n.t, before, edits).IDs())
	equal(n.t, "restored", fingerprint(n.apply(kramdown.Restore(after, before))), fingerprint(before))
	return after, edits
}

func TestKernelKeepsAnEditedBlock(t *testing.T) {
	_, create := notebook(t)
	n := create(t, printedBody(strings.Join([]string{
		"# heading OLD1",
		"- first\n- item OLD2\n  - nested OLD3",
		"1. one OLD4\n2. two",
		"- [ ] task OLD5\n- [X] done",
		"> quoted OLD6\n>\n> more",
		"> [!NOTE]\n> called OLD7",
		"{{{col\nleft\n\nright OLD8\n\n}}}",
		"|a|b|\n|:---|---:|\n|OLD9|`x`|",
		"```go\ncode := OLD10\n```",
		"#tag# OLD11 **bold** ((" + heldID + ` "static")) ` + refSpan(foreignID, secret),
		"$$\nOLD12\n$$",
	}, "\n\n")))
	for i := 12; i > 0; i-- {
		old, before := fmt.Sprint("OLD", i), n.parse()
		edits := kramdown.Align(before, strings.Replace(readAs(n.print(), i%2 == 0, isForeign), old, "new", 1), isForeign)
		equal(t, "edits for "+old, len(edits), 1)
		equal(t, "after changing "+old, fingerprint(n.apply(edits)), strings.Replace(fingerprint(before), old, "new", 1))
	}
}

// printedBody gives each block of markdown an attribute of its own, and an unused id.
func printedBody(markdown string) string {
	doc := stored(markdown)
	for b := range doc.All() {
		b.Attrs = b.Attrs.With("id", kramdown.NewID(noon))
	}
	return doc.Kramdown()
}

func TestKernelFollowsChangesOfStructure(t *testing.T) {
	_, create := notebook(t)
	for _, c := range restructurings {
		t.Run(c.name, func(t *testing.T) {
			n := create(t, printedBody(c.before))
			before := n.parse()
			after, _ := n.revise(c.after)
			checkKept(t, before, after, c.kept)
		})
	}
}

func TestKernelFollowsRandomRevisions(t *testing.T) {
	k, create := notebook(t)
	seeds := 40
	if k.Real {
		seeds = 12
	}
	forSeeds(t, seeds, func(t *testing.T, a *author, includeIDs bool) {
		n := create(t, printedBody(a.document()))
		read := readAs(n.print(), includeIDs, isForeign)
		equalLists(t, "edits for an unchanged read", kramdown.Align(n.parse(), read, isForeign), nil)
		n.revise(a.revise(read, includeIDs))
	})
}

func TestKernelKeepsTheTextOfMarksInAnEditedBlock(t *testing.T) {
	k, create := notebook(t)
	if !k.Real {
		t.Skip("only the real kernel parses stored marks again")
	}
	for _, markdown := range []string{`**x\^2+y\^2**`, `*\$5+\$6*`, `**List<String>**`, "`a < b > c`", `<kbd>\</kbd>`,
		`<span data-type="inline-memo" data-inline-memo-content="a &lt;b&gt;">noted</span>`} {
		n := create(t, "old "+markdown+" end")
		read := readAs(n.print(), false, nil)
		want := strings.Replace(read, "old", "new", 1)
		equal(t, "a span shows", strings.Contains(read, "<span"), false)
		equal(t, markdown, n.apply(kramdown.Align(n.parse(), want, nil)).Markdown(false), want)
	}
}

func TestKernelKeepsOrphanedAnchorsHidden(t *testing.T) {
	k, create := notebook(t)
	if !k.Real {
		t.Skip("only the real kernel makes orphans")
	}
	orphans := func(ref kramdown.Ref) bool { return ref.ID == "" }
	n := create(t, "word0 "+refSpan(nthID(1), secret+"1")+" and "+refSpan(nthID(2), secret+"2"))
	for i := range 2 { // the second write makes the orphans static
		read := readAs(n.print(), false, orphans)
		equal(t, "the read leaks", strings.Contains(read+kramdown.Hide(n.Kramdown(n.id), kramdown.Markdown, orphans), secret), false)
		after := n.apply(kramdown.Align(n.parse(), strings.Replace(read, fmt.Sprint("word", i), fmt.Sprint("word", i+1), 1), orphans))
		equal(t, "text", after.Markdown(false), fmt.Sprintf("word%d (( '%s1')) and (( '%[2]s2'))", i+1, secret))
	}
	equal(t, "the read leaks", strings.Contains(kramdown.Hide(n.Kramdown(n.id), kramdown.Markdown, orphans), secret), false)
}

// store writes content into a new block by insertBlock, then over it by updateBlock, which parses once more.
// It returns the kernel's print after each.
func (n note) store(content string, format kramdown.Format) []string {
	dataType, prints := "markdown", []string{}
	if format == kramdown.DOM {
		dataType = "dom"
	}
	for _, path := range []string{"/api/block/appendBlock", "/api/block/updateBlock"} {
		n.UpdateBlock(n.id, "start")
		n.Raw(path, kerneltest.Args{"id": n.parse().Blocks[0].ID, "parentID": n.id, "dataType": dataType, "data": content})
		prints = append(prints, n.print())
	}
	return prints
}

// refused reports whether links hold an embed that only a caller with every permission may write.
func refused(links kramdown.Links) bool {
	return slices.ContainsFunc(links.Embeds, func(e kramdown.Embed) bool { return e.TargetID == "" })
}

func TestKernelGivesAwayNoIDAfterPrepare(t *testing.T) {
	_, create := notebook(t)
	n, worked := create(t, ""), 0
	for format, forms := range takeovers {
		for i, form := range forms {
			// An unused id shows whether the form works at all, and harms nothing.
			unused := fmt.Sprintf("20260101000000-free%d%02d", format, i)
			takes := func(content string) bool {
				return slices.ContainsFunc(n.store(content, format), func(print string) bool { return slices.Contains(kramdown.Parse(print).IDs(), unused) })
			}
			content := strings.ReplaceAll(spell(form), "foreign", unused[len(unused)-7:])
			prepared := kramdown.Prepare(content, format, "")
			// A tag written as bold text is not cleaned, but reported for the gateway to refuse.
			if reported := strings.Contains(form, "&lt;") && refused(kramdown.Scan(prepared, format)); !reported && takes(prepared) {
				t.Errorf("%q takes the id as %q", form, prepared)
			}
			if takes(content) {
				worked++
			}
		}
	}
	if t.Logf("%d forms work without Prepare", worked); worked < 15 {
		t.Error("the test sees too few takeovers to prove anything")
	}
}

func TestScanFindsWhatTheKernelLinks(t *testing.T) {
	_, create := notebook(t)
	n, linked := create(t, ""), 0
	for format, forms := range links {
		for _, form := range forms {
			content := kramdown.Prepare(spell(form), format, "")
			found := kramdown.Scan(content, format)
			for _, print := range n.store(content, format) {
				ref, embed, database := linksOf(print)
				if ref || embed || database {
					linked++
				}
				if !refused(found) && (embed || ref && !slices.ContainsFunc(found.Refs, isForeign) || database && len(found.Databases) == 0) {
					t.Errorf("%q is stored as %q, and Scan finds %+v", form, print, found)
				}
			}
		}
	}
	if t.Logf("%d writes made a link", linked); linked < 40 {
		t.Error("the test sees too few links to prove anything")
	}
}

// linksOf reads the kernel's own spelling of links, without the scanner.
func linksOf(print string) (ref, embed, database bool) {
	for b := range kramdown.Parse(print).All() {
		ref = ref || b.Type != kramdown.TypeCode && !b.IsContainer() && strings.Contains(b.Kramdown(), ` data-id="`+foreignID+`">`)
		embed, database = embed || b.Type == kramdown.TypeEmbed, database || b.Type == kramdown.TypeDatabase
	}
	return ref, embed, database
}

func TestKernelMakesNothingOfMentions(t *testing.T) {
	_, create := notebook(t)
	n := create(t, "")
	for _, form := range mentions[kramdown.Markdown] {
		n.UpdateBlock(n.id, spell(form))
		print := n.print()
		if ref, embed, database := linksOf(print); ref || embed || database || slices.Contains(kramdown.Parse(print).IDs(), foreignID) {
			t.Errorf("%q is stored as %q", form, print)
		}
	}
}

func TestKernelReadsPreparedWindowsTextAsCleanText(t *testing.T) {
	_, create := notebook(t)
	const clean = "# Title\n\n- a\n  - b\n\n```go\nx\n\ny\n```\n\n|a|b|\n|---|---|\n|1|2|\n"
	saved := kramdown.Prepare("\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), kramdown.Markdown, "")
	equal(t, "text", create(t, saved).parse().Markdown(false), strings.TrimSpace(clean))
}
