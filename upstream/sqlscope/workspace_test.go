package sqlscope_test

import (
	"cmp"
	"fmt"
	"html"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/sqlscope"
)

const (
	work  = "20250101000000-work000"
	home  = "20250101000000-home000"
	diary = "20250101000000-diary00"
	// secret is in all the text of the diary, and in all that is borrowed from it.
	secret = "zsecret"
)

var (
	noDiary      = sqlscope.Scope{Layers: []sqlscope.Layer{{Default: true, Notebooks: sqlscope.Entries{None: []string{diary}}}}}
	workAndHome  = sqlscope.Scope{Layers: []sqlscope.Layer{{Notebooks: sqlscope.Entries{Readable: []string{work, home}}}}}
	unrestricted = sqlscope.Scope{Unrestricted: true}

	words = []string{"plan", "budget", "it's", "计划", "x100%", `a"b`, `c\d`, "note", "Plan"}
)

// layout says where the notes of work, home and the diary are stored, and gives a scope that reads all but the diary's.
type layout struct {
	name    string
	folders map[string]string // a notebook's id and a path in it; the notebook of the same name if absent
	scope   sqlscope.Scope
}

func page(name string) string { return "20250101000000-" + name }

func pages(names ...string) (ids []string) {
	for _, name := range names {
		ids = append(ids, page(name))
	}
	return ids
}

func below(notebook string, names ...string) string {
	return strings.Join(append([]string{notebook}, pages(names...)...), "/")
}

var layouts = []layout{
	{"all but a notebook", nil, noDiary},
	{"two notebooks", nil, workAndHome},
	{"a hidden page", map[string]string{home: below(work, "project"), diary: below(work, "project", "salarie", "opened0")},
		sqlscope.Scope{Layers: []sqlscope.Layer{{Default: true, Documents: sqlscope.Entries{Readable: pages("opened0"), None: pages("another", "salarie")}}}}},
	{"granted pages", map[string]string{work: below(diary, "project", "apollo0"), home: below(home, "inbox00"), diary: below(diary, "project")},
		sqlscope.Scope{Layers: []sqlscope.Layer{{Default: true}, {Documents: sqlscope.Entries{Readable: pages("apollo0", "inbox00")}}}}},
	{"a rule inside a grant", map[string]string{work: below(work, "apollo0"), home: below(work, "apollo0", "inbox00"), diary: below(work, "apollo0", "salarie")},
		sqlscope.Scope{Layers: []sqlscope.Layer{
			{Default: true, Documents: sqlscope.Entries{None: pages("salarie")}}, {Documents: sqlscope.Entries{Readable: pages("apollo0", "salarie")}},
		}}},
	{"the nearest rule", map[string]string{work: below(work, "opened0"), home: below(work, "opened0", "dropbox", "inbox00"), diary: below(work, "opened0", "dropbox")},
		sqlscope.Scope{Layers: []sqlscope.Layer{{Default: true, Notebooks: sqlscope.Entries{Unreadable: []string{work}},
			Documents: sqlscope.Entries{Readable: pages("opened0", "inbox00"), Unreadable: pages("dropbox")}}}}},
	{"nothing opens below NONE", map[string]string{work: below(work, "opened0"), diary: below(home, "salarie", "opened0")},
		sqlscope.Scope{Layers: []sqlscope.Layer{{Notebooks: sqlscope.Entries{Readable: []string{home}},
			Documents: sqlscope.Entries{Readable: pages("opened0"), None: pages("salarie")}}}}},
}

// place gives the notebook and the storage path of a block's document.
func (l layout) place(b *block) (box, path string) {
	stored := cmp.Or(l.folders[b.box], b.box) + "/" + b.root.id + ".sy"
	return stored[:len(work)], stored[len(work):]
}

type block struct {
	id, box, kind, text string
	parent, root        *block // the parent is a heading where there is one, as in the index
	children            []*block
	links               []link
	marks               int // tag spans
}

type link struct {
	to      *block // one with no box has been deleted, and one with no id forgotten as well
	dynamic bool
	opaque  bool // a hyperlink too, so that its markdown shows no ref
	stale   bool // its target has since lost the borrowed text
}

// workspace is a model of notes that knows, without SQL, what a caller with no diary may see.
type workspace struct {
	blocks []*block
	hidden map[*block]bool
	layout layout
}

func (w *workspace) document(box, title string) *block {
	d := &block{id: fmt.Sprintf("2025%02d01120000-%07d", len(w.blocks)%12+1, len(w.blocks)), box: box, kind: "d", text: title}
	d.root, w.blocks = d, append(w.blocks, d)
	return d
}

func (w *workspace) add(parent *block, kind, text string, links ...link) *block {
	b := w.document(parent.box, text)
	b.kind, b.parent, b.root, b.links = kind, parent, parent.root, links
	parent.children = append(parent.children, b)
	return b
}

func (b *block) isContainer() bool { return b.kind == "l" || b.kind == "i" }

// randomWorkspace has about 12 blocks in each document.
func randomWorkspace(seed uint64, documents int) *workspace {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &workspace{}
	text := func() string { return pick(random, words...) + " " + pick(random, words...) }
	var leaves []*block
	for n := range documents {
		d := w.document([]string{work, diary, home}[n%3], text())
		heading := w.add(d, "h", text())
		list := w.add(heading, "l", "")
		inner := w.add(w.add(list, "i", ""), "h", text())
		leaves = append(leaves, heading, inner, w.add(inner, "p", text()), w.add(w.add(list, "i", ""), "p", text()))
		for range 1 + random.IntN(4) {
			leaves = append(leaves, w.add(pick(random, d, heading), "p", text()))
		}
		w.add(d, pick(random, "av", "query_embed"), secret)
		if n%7 == 2 {
			inner.marks = 130
		}
	}
	deleted, forgotten := &block{id: "20200101000000-deleted"}, &block{}
	for _, leaf := range leaves {
		leaf.marks += random.IntN(2)
		for random.IntN(3) == 0 {
			l := link{to: pick(random, w.blocks...), dynamic: random.IntN(3) > 0}
			switch random.IntN(12) {
			case 0:
				l.to = pick(random, deleted, forgotten)
			case 1, 2:
				l.to = pick(random, w.blocks...).root
			case 3, 4, 5:
				if len(leaf.links) > 0 {
					l.to = leaf.links[0].to
				}
			}
			l.stale = random.IntN(6) == 0
			leaf.links = append(leaf.links, l)
		}
		if len(leaf.links) == 1 && random.IntN(6) == 0 {
			leaf.links[0].opaque = true
		}
	}
	return w
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (b *block) readable() bool { return b.box == work || b.box == home }

// lends reports whether the block can vouch for an anchor. One that has an unprinted ref cannot tell its own words.
func (w *workspace) lends(b *block) bool {
	return b.readable() && b.kind != "av" && !b.hasOpaqueLink(false)
}

func (b *block) hasOpaqueLink(inContainer bool) bool {
	inContainer = inContainer || b.isContainer()
	return slices.ContainsFunc(b.links, func(l link) bool { return l.opaque }) ||
		inContainer && slices.ContainsFunc(b.children, func(child *block) bool { return child.hasOpaqueLink(true) })
}

func (w *workspace) borrows(l link) bool {
	return l.to.id == "" || l.opaque || l.dynamic && (l.stale || !w.lends(l.to))
}

// judge finds the blocks that hold borrowed text.
func (w *workspace) judge() {
	w.hidden = map[*block]bool{}
	for before := -1; before < len(w.hidden); {
		before = len(w.hidden)
		for _, b := range w.blocks {
			if slices.ContainsFunc(b.links, w.borrows) {
				w.hidden[b] = true
				for above := b.parent; above != nil; above = above.parent {
					if above.isContainer() {
						w.hidden[above] = true
					}
				}
			}
		}
	}
}

func (w *workspace) anchor(l link) (text, ref, markdown string) {
	text, quote := "anchor", `"`
	if l.dynamic {
		source := l.to
		for source.isContainer() {
			source = source.children[0]
		}
		if quote = "'"; source.kind == "query_embed" {
			text = "Query Embed Block..."
		} else {
			text = html.EscapeString(source.text)
		}
	}
	if w.borrows(link{to: l.to, dynamic: l.dynamic, stale: l.stale}) {
		text = secret
	}
	ref = "((" + l.to.id + " " + quote + text + quote + "))"
	if l.opaque {
		return text, ref, "[" + text + "](https://example.com)"
	}
	return text, ref, ref
}

func (w *workspace) source(b *block, inContainer bool) (content, markdown string) {
	content, markdown = b.text, b.text
	if b.kind == "av" || b.kind == "query_embed" {
		markdown = "{{" + b.kind + "}}"
	}
	for _, l := range b.links {
		text, _, written := w.anchor(l)
		content, markdown = content+" "+text, markdown+" "+written
	}
	if inContainer = inContainer || b.isContainer(); inContainer {
		for _, child := range b.children {
			c, m := w.source(child, true)
			content, markdown = content+" "+c, strings.TrimPrefix(markdown+"\n"+m, "\n")
		}
	}
	return content, markdown
}

// index returns the kernel's tables for the whole workspace.
func (w *workspace) index(t testing.TB) *database { return w.tables(t, true) }

// readableIndex returns tables that hold nothing of the diary, and have borrowed text blanked.
func (w *workspace) readableIndex(t testing.TB) *database { return w.tables(t, false) }

func (w *workspace) tables(t testing.TB, whole bool) *database {
	w.judge()
	rows := map[string][][]any{}
	for n, b := range w.blocks {
		if !whole && !b.readable() {
			continue
		}
		insert := func(table string, values ...any) { rows[table] = append(rows[table], values) }
		own := func(text string) string {
			if b.box == diary {
				return text + " " + secret
			}
			return text
		}
		root, parent := b.root.id, ""
		box, path := w.layout.place(b)
		if b.parent != nil {
			parent = b.parent.id
		}
		content, markdown := w.source(b, false)
		first := b
		for first.isContainer() {
			first = first.children[0]
		}
		fcontent, _ := w.source(first, false)
		length, foreign := len(content), b.kind == "av" || b.kind == "query_embed"
		if !b.isContainer() {
			fcontent = ""
		}
		if !whole && foreign {
			content, length = "", 0
		}
		if !whole && w.hidden[b] {
			content, fcontent, markdown, length = "", "", "", 0
		}
		insert("blocks", b.id, parent, root, "", box, path, own("/"+b.root.text), "", "", "", "", own(content), fcontent, own(markdown), length, b.kind, "", "", n%5, b.id[:14], b.id[:14])
		insert("block_embeddings", b.id, root, box, path, nil, own("model"), nil, "", 0, 0, 0)
		for i := range b.marks {
			tag := own(words[(n+i)%len(words)])
			insert("spans", fmt.Sprint(b.id, "t", i), b.id, root, box, path, tag, "#"+tag+"#", "textmark tag", "")
		}
		if n%4 == 0 {
			insert("attributes", b.id, "custom-priority", own(fmt.Sprint(n%3)), "b", b.id, root, box, path)
		}
		if n%9 == 0 {
			insert("assets", b.id, b.id, root, box, path, own("assets/a.png"), "a.png", "", "")
			insert("file_annotation_refs", b.id, "assets/a.pdf", b.id, b.id, root, box, path, own("quote"), "textmark")
		}
		listed := map[*block]bool{}
		for i, l := range b.links {
			id, masked := fmt.Sprint(b.id, "r", i), listed[l.to]
			text, ref, written := w.anchor(l)
			refText := text
			if listed[l.to] = true; !whole && w.borrows(l) {
				text, written = "", ""
			}
			if !whole && refText == secret {
				refText, ref = "", ""
			}
			kind, targetRoot, targetPath := "textmark block-ref", "", ""
			if l.opaque {
				kind = "textmark a block-ref"
			}
			if l.to.box != "" && (whole || l.to.readable()) {
				targetRoot = l.to.root.id
				_, targetPath = w.layout.place(l.to)
			}
			insert("spans", id, b.id, root, box, path, own(text), written, kind, "")
			if !masked {
				insert("refs", id, l.to.id, targetRoot, targetRoot, targetPath, b.id, root, box, path, own(refText), ref, "textmark")
			}
		}
	}
	d := newDatabase(t)
	for table, list := range rows {
		columns := make([]string, len(list[0]))
		for i := range columns {
			columns[i] = fmt.Sprint("value->>", i)
		}
		encoded, err := json.Marshal(list)
		must(t, err)
		d.query(t, "INSERT OR IGNORE INTO "+table+" SELECT "+strings.Join(columns, ",")+" FROM jsonb_each("+sqlscope.Literal(string(encoded))+")")
	}
	return d
}
