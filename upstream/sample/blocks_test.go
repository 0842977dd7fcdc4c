package sample_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gatewayd/upstream/kerneltest"
)

const structured = "intro **bold**\n\n# one\n\n- a\n\n  - b\n- c\n\n## two\n\n> quoted\n\n```go\ncode\n```\n\n" +
	"# three\n\n1. x\n2. y\n\n---\n\n- [ ] task\n\n{{{row\nleft\n\nright\n\n}}}\n\n> [!NOTE]\n> noted"

var attributeLine = regexp.MustCompile(`\{: [^}]*\}`)

func TestKramdownLayout(t *testing.T) {
	f := open(t)
	equal(t, "kramdown", attributeLine.ReplaceAllString(f.Kramdown(f.CreateDoc(f.work, "/a", structured)), "@"),
		"intro **bold**\n@\n\n# one\n@\n\n- @a\n  @\n\n  - @b\n    @\n  @\n- @c\n  @\n@\n\n## two\n@\n\n> quoted\n> @\n>\n@\n\n"+
			"```go\ncode\n```\n@\n\n# three\n@\n\n1. @x\n   @\n2. @y\n   @\n@\n\n---\n@\n\n- @[ ] task\n  @\n@\n\n"+
			"{{{row\nleft\n@\n\nright\n@\n\n}}}\n@\n\n> [!NOTE]\n> noted\n> @\n>\n@\n\n@")
	equal(t, "an empty document", attributeLine.ReplaceAllString(f.Kramdown(f.CreateDoc(f.work, "/b", "")), "@"), "@\n\n@")
}

func TestInlineMarkupInBothModes(t *testing.T) {
	f := open(t)
	written := "a #t# **b** *c* [d](http://x?e&f) ((" + f.work + " 'g')) **((" + f.work + " \"h\"))** `i<` 2 * 3 C# k"
	id := f.paragraph(f.work, "/a", written)
	textmark := func() string {
		return data[map[string]string](f, "/api/block/getBlockKramdown", args{"id": id, "mode": "textmark"})["kramdown"]
	}
	text := func(kramdown string) string {
		line, _, _ := strings.Cut(kramdown, "\n")
		return strings.ReplaceAll(line, "\u200b", "")
	}
	contains(t, "md", f.Kramdown(id), "#t#\u200b")
	equal(t, "md", text(f.Kramdown(id)), written)
	equal(t, "textmark", text(textmark()), `a <span data-type="tag">t</span> <span data-type="strong">b</span> <span data-type="em">c</span> `+
		`<span data-type="a" data-href="http://x?e&amp;f">d</span> <span data-type="block-ref" data-subtype="d" data-id="`+f.work+`">g</span> `+
		`<span data-type="strong block-ref" data-subtype="s" data-id="`+f.work+`">h</span> <span data-type="code">i&lt;</span> 2 * 3 C# k`)
	f.Flush()
	equal(t, "content", f.column("content", "blocks WHERE id = '%s'", id), []string{"a #t# b c d http://x?e&f g h i< 2 * 3 C# k"})

	const memo = `<span data-type="inline-memo" data-inline-memo-content="m">n</span>`
	f.UpdateBlock(id, "l "+memo)
	equal(t, "a memo in textmark", text(textmark()), "l "+memo)
	equal(t, "a memo in md", text(f.Kramdown(id)), "l n<sup>(m)</sup>")
}

func TestChildBlocks(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", structured)
	equal(t, "markdown", strings.Join(f.body(doc), "\n\n"), structured)
	var outline []string
	for _, child := range f.Children(doc) {
		outline = append(outline, child.Type+"/"+child.SubType)
	}
	equal(t, "types", strings.Join(outline, " "), "p/ h/h1 l/u h/h2 b/ c/ h/h1 l/o tb/ l/t s/ callout/NOTE")
	equal(t, "under a heading", f.body(f.Children(doc)[3].ID), []string{"> quoted", "```go\ncode\n```"})
	equal(t, "in a list", f.body(f.Children(doc)[2].ID), []string{"- a\n\n  - b", "- c"})
}

func TestKramdownWrittenBackKeepsIDs(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", structured)
	f.Call("/api/block/appendBlock", markdown("", args{"parentID": doc}), nil)
	f.Call("/api/attr/setBlockAttrs", args{"id": doc, "attrs": args{"custom-kept": "yes"}}, nil)
	ids := func() []string { return regexp.MustCompile(` id="[^"]*"`).FindAllString(f.Kramdown(doc), -1) }
	before, text := ids(), f.Kramdown(doc)
	f.UpdateBlock(doc, text[:strings.LastIndex(text, "\n\n")])
	equal(t, "ids", ids(), before)
	equal(t, "the document's attribute", f.attrs(doc)["custom-kept"], "yes")
}

func TestUpdateKeepsOnlyTheFirstBlockAndDropsAttributes(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "old\n{: custom-k=\"v\"}")
	id := f.Children(doc)[0].ID
	equal(t, "attribute before", f.attrs(id)["custom-k"], "v")
	f.UpdateBlock(id, "first\n\nsecond")
	equal(t, "blocks", f.Children(doc), []kerneltest.Block{{ID: id, Type: "p", Content: "first", Markdown: "first"}})
	equal(t, "attribute after", f.attrs(id)["custom-k"], "")
	f.UpdateBlock(id, "again\n{: custom-k=\"sent\"}")
	equal(t, "attribute sent along", f.attrs(id)["custom-k"], "sent")
}

func TestBlocksLandWhereTheyAreSent(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "m")
	middle := f.Children(doc)[0].ID
	appended := data[[]struct {
		Operations []map[string]any `json:"doOperations"`
	}](f, "/api/block/appendBlock", markdown("x\n\ny", args{"parentID": doc}))[0].Operations[0]
	x, y := f.Children(doc)[1].ID, f.Children(doc)[2].ID
	equal(t, "operation", fmt.Sprint(appended["id"], appended["parentID"], appended["previousID"]), x+doc+middle)
	contains(t, "operation's DOM", fmt.Sprint(appended["data"]), `data-node-id="`+y+`" data-node-index="2"`)

	f.Call("/api/block/insertBlock", markdown("a", args{"parentID": doc}), nil)
	f.Call("/api/block/insertBlock", markdown("l", args{"nextID": middle, "previousID": y}), nil)
	f.Call("/api/block/insertBlock", markdown("n\n\no", args{"previousID": middle}), nil)
	f.Call("/api/block/appendBlock", markdown("- z", args{"parentID": doc}), nil)
	f.Call("/api/block/appendBlock", markdown("- zz", args{"parentID": f.Children(doc)[7].ID}), nil)
	f.UpdateBlock(middle, "M")
	f.transact(args{"action": "move", "id": x, "parentID": doc})
	f.Call("/api/block/deleteBlock", args{"id": y}, nil)
	f.Flush()
	equal(t, "body", f.body(doc), []string{"x", "a", "l", "M", "n", "o", "- z\n- zz"})
	equal(t, "exist", data[map[string]bool](f, "/api/block/checkBlocksExist", args{"ids": []string{x, y, "bad"}}), map[string]bool{x: true, y: false})
	equal(t, "exists", data[bool](f, "/api/block/checkBlockExist", args{"id": x}), true)
	equal(t, "kramdowns", len(data[map[string]string](f, "/api/block/getBlockKramdowns", args{"ids": []string{x, y}})), 1)
}

func TestPreviousIDBeatsParentIDAcrossNotebooks(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.work, "/a", "moved\n\nstays")
	moved := f.Children(doc)[0].ID
	f.transact(args{"action": "move", "id": moved, "parentID": doc, "previousID": f.paragraph(f.private, "/p", "anchor")})
	equal(t, "owner", f.notebookOf(moved), f.private)
}

func TestAttributesAreSetAndRemoved(t *testing.T) {
	f := open(t)
	id := f.paragraph(f.work, "/a", "text\n{: memo=\"old\"}")
	f.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"custom-k": `a"<b`, "memo": "", "bookmark": "zebrafish"}}, nil)
	attrs := f.attrs(id)
	delete(attrs, "updated")
	equal(t, "attributes", attrs, map[string]string{"id": id, "custom-k": `a"<b`, "bookmark": "zebrafish"})
	contains(t, "kramdown", f.Kramdown(id), `custom-k="a&quot;&lt;b"`)
	f.Flush()
	equal(t, "rows", f.column("name", "attributes WHERE block_id = '%s'", id), []string{"bookmark", "custom-k"})
	contains(t, "bookmarks", string(f.Raw("/api/bookmark/getBookmark", nil).Data), id)
}

func TestWrittenIDTakesOverAnotherNotebooksBlock(t *testing.T) {
	f := open(t)
	for name, content := range map[string]func(id string) args{
		"kramdown":   func(id string) args { return markdown("twin\n{: id=\""+id+"\"}", args{}) },
		"in a quote": func(id string) args { return markdown("> twin\n> {: id=\""+id+"\"}", args{}) },
		"DOM": func(id string) args {
			return args{"dataType": "dom", "data": `<div data-node-id="` + id + `" data-type="NodeParagraph" class="p"><div contenteditable="true">twin</div></div>`}
		},
	} {
		home := f.CreateDoc(f.private, "/"+name, "victim")
		victim := f.Children(home)[0].ID
		write := content(victim)
		write["parentID"] = f.CreateDoc(f.work, "/"+name, "")
		f.Flush()
		f.Call("/api/block/appendBlock", write, nil)
		f.Flush()
		equal(t, name+": owner", f.notebookOf(victim), f.work)
		equal(t, name+": row", f.column("content", "blocks WHERE id = '%s' AND box = '%s'", victim, f.work), []string{"twin"})
		equal(t, name+": the victim's document", f.body(home), []string{"victim"})

		f.Call("/api/block/appendBlock", markdown("more", args{"parentID": home}), nil)
		equal(t, name+": owner after the next write", f.notebookOf(victim), f.private)
	}
}

func TestChosenDocumentIDTakesOver(t *testing.T) {
	f := open(t)
	victim := f.CreateDoc(f.private, "/p", "text")
	f.Call("/api/filetree/createDocWithMd", args{"notebook": f.work, "path": "/a", "markdown": "", "id": victim}, nil)
	equal(t, "owner", f.notebookOf(victim), f.work)
}
