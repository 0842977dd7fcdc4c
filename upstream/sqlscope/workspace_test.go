package sqlscope_test

import (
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
	noDiary      = sqlscope.Scope{Notebooks: []string{diary}, AllExcept: true}
	workAndHome  = sqlscope.Scope{Notebooks: []string{work, home}}
	unrestricted = sqlscope.Scope{Unrestricted: true}

	words = []string{"plan", "budget", "it's", "计划", "100%", `a"b`, `c\d`, "note", "Plan"}
)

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
	stale   bool // its target, a container, has since lost the borrowed text
}

// workspace is a model of notes that knows, without SQL, what a caller with no diary may see.
type workspace struct {
	blocks []*block
	hidden map[*block]bool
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
			// Rows name an anchor only by its block and target, so two of those stand or fall together.
			l.stale = l.to.isContainer() && len(leaf.text)%2 == 0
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

func (w *workspace) lends(b *block) bool { return b.readable() && b.kind != "av" && !w.hidden[b] }

func (w *workspace) borrows(l link) bool {
	return l.to.id == "" || l.dynamic && (l.stale || !w.lends(l.to))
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
	if w.borrows(l) {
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
			content, markdown = content+" "+c, markdown+"\n"+m
		}
	}
	return content, markdown
}

// index returns the kernel's tables for the whole workspace.
func (w *workspace) index(t testing.TB) *database { return w.tables(t, true) }

// readableIndex returns tables that hold nothing of the diary, and no borrowed text.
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
		root, path, parent := b.root.id, "/"+b.root.id+".sy", ""
		if b.parent != nil {
			parent = b.parent.id
		}
		content, markdown := w.source(b, false)
		length, foreign := len(content), b.kind == "av" || b.kind == "query_embed"
		if !whole && foreign {
			content = ""
		}
		if !whole && b.kind == "av" {
			length = 0
		}
		if whole || !w.hidden[b] {
			insert("blocks", b.id, parent, root, "", b.box, path, own("/"+b.root.text), "", "", "", "", own(content), "", own(markdown), length, b.kind, "", "", n%5, b.id[:14], b.id[:14])
		}
		if whole || !w.hidden[b] && !foreign {
			insert("block_embeddings", b.id, root, b.box, path, nil, own("model"), length, "", 0, 0, 0)
		}
		for i := range b.marks {
			tag := own(words[(n+i)%len(words)])
			insert("spans", fmt.Sprint(b.id, "t", i), b.id, root, b.box, path, tag, "#"+tag+"#", "textmark tag", "")
		}
		if n%4 == 0 {
			insert("attributes", b.id, "custom-priority", own(fmt.Sprint(n%3)), "b", b.id, root, b.box, path)
		}
		if n%9 == 0 {
			insert("assets", b.id, b.id, root, b.box, path, own("assets/a.png"), "a.png", "", "")
			insert("file_annotation_refs", b.id, "assets/a.pdf", b.id, b.id, root, b.box, path, own("quote"), "textmark")
		}
		listed := map[*block]bool{}
		for i, l := range b.links {
			id, masked := fmt.Sprint(b.id, "r", i), listed[l.to]
			if listed[l.to] = true; !whole && w.borrows(l) {
				continue
			}
			text, ref, written := w.anchor(l)
			kind, targetRoot, targetPath := "textmark block-ref", "", ""
			if l.opaque {
				kind = "textmark a block-ref"
			}
			if l.to.box != "" && (whole || l.to.readable()) {
				targetRoot, targetPath = l.to.root.id, "/"+l.to.root.id+".sy"
			}
			insert("spans", id, b.id, root, b.box, path, own(text), written, kind, "")
			if !masked {
				insert("refs", id, l.to.id, targetRoot, targetRoot, targetPath, b.id, root, b.box, path, own(text), ref, "textmark")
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
