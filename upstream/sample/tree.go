package sample

import (
	"iter"
	"slices"
	"time"

	"gatewayd/upstream/kramdown"
)

// nodeID is the id of a block, a document or a notebook.
type nodeID string

const idLength = len("20060102150405-abcdefg")

var errMalformedID = refuse("invalid ID argument")

func (id nodeID) wellFormed() bool { return kramdown.IsID(string(id)) }

// UnmarshalText lets an empty id through, since it stands for an absent one.
func (id *nodeID) UnmarshalText(text []byte) error {
	if *id = nodeID(text); *id != "" && !id.wellFormed() {
		return errMalformedID
	}
	return nil
}

type idArgs struct {
	ID nodeID `json:"id"`
}

// The kinds of block that need telling apart, as the index spells them.
const (
	kindDocument  = "d"
	kindParagraph = kramdown.TypeParagraph
	kindHeading   = kramdown.TypeHeading
	kindList      = kramdown.TypeList
	kindItem      = kramdown.TypeItem
	kindQuote     = kramdown.TypeQuote
	kindCallout   = kramdown.TypeCallout
	kindSuper     = kramdown.TypeSuperBlock
	kindEmbed     = kramdown.TypeEmbed
)

type block struct {
	ID            nodeID
	Kind, Subtype string
	Attrs         map[string]string // without the id
	// Text is a leaf's source, an item's marker, or the opening line of a callout or super block.
	Text     string
	Task     string // an item's check box and the space after it
	Children []*block
}

func timestamp() string { return time.Now().Format("20060102150405") }

func newBlock(id nodeID, kind string) *block {
	return &block{ID: id, Kind: kind, Attrs: map[string]string{"updated": timestamp()}}
}

func (b *block) isContainer() bool {
	return b.Kind == kindDocument || kramdown.Block{Type: b.Kind}.IsContainer()
}

func (b *block) firstLeaf() *block {
	for len(b.Children) > 0 {
		b = b.Children[0]
	}
	return b
}

// all yields a block and everything inside it, in reading order.
func (b *block) all() iter.Seq[*block] {
	return func(yield func(*block) bool) { b.walk(yield) }
}

func (b *block) walk(yield func(*block) bool) bool {
	return yield(b) && !slices.ContainsFunc(b.Children, func(child *block) bool { return !child.walk(yield) })
}

// section is what follows the heading at siblings[i], up to the next one of its rank.
func section(siblings []*block, i int) []*block {
	rest := siblings[i+1:]
	if end := slices.IndexFunc(rest, func(b *block) bool { return b.Kind == kindHeading && b.Subtype <= siblings[i].Subtype }); end >= 0 {
		return rest[:end]
	}
	return rest
}

// place is a block and where it is.
type place struct {
	*block
	doc     *document
	parents []*block // innermost first; none for a document
}

func (p *place) position() int { return slices.Index(p.parents[0].Children, p.block) }

// find looks in the document that last wrote the id, and gives nil for an unknown one.
func (w *Workspace) find(id nodeID) *place {
	if doc := w.owners[id]; doc != nil {
		return locate(doc, doc.Root, id)
	}
	return nil
}

func locate(doc *document, within *block, id nodeID) *place {
	if within.ID == id {
		return &place{block: within, doc: doc}
	}
	for _, child := range within.Children {
		if found := locate(doc, child, id); found != nil {
			found.parents = append(found.parents, within)
			return found
		}
	}
	return nil
}

// release forgets a document's ids. One that it had taken over is left with no owner.
func (w *Workspace) release(doc *document) {
	for _, id := range doc.claimed {
		if w.owners[id] == doc {
			delete(w.owners, id)
		}
	}
	doc.claimed = nil
	w.markStale(doc)
}

// claim makes a document the owner of every id in it, whoever had them before.
func (w *Workspace) claim(doc *document) {
	w.release(doc)
	for b := range doc.Root.all() {
		w.owners[b.ID] = doc
		doc.claimed = append(doc.claimed, b.ID)
	}
}

// save records an edit, and carries the edited blocks' text to the anchors that follow them.
func (w *Workspace) save(doc *document, edited ...*block) {
	if len(doc.Root.Children) == 0 {
		doc.Root.Children = parseMarkdown("")
	}
	doc.Root.Attrs["updated"] = timestamp()
	w.claim(doc)
	w.refreshAnchors(edited)
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
