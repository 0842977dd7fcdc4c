// Package kramdown reads and writes the text form of SiYuan's blocks. It does no I/O.
//
// Ask the kernel for its "textmark" mode (see Mode). The default mode loses inline memos and colours,
// and prints a ref that also carries a link or a memo as ordinary text, which cannot be hidden.
//
// The kernel prints a paragraph that reads like markup exactly as it prints that markup. So an id found in
// kramdown is a claim, not proof: confirm with the kernel that the ids an Edit names belong to the document.
package kramdown

import (
	"iter"
	"strings"
)

// Mode is the "mode" argument of getBlockKramdown that loses nothing.
const Mode = "textmark"

// Block types, named as in SiYuan's index.
const (
	TypeParagraph  = "p"
	TypeHeading    = "h"
	TypeList       = "l"
	TypeItem       = "i"
	TypeQuote      = "b"
	TypeSuperBlock = "s"
	TypeCallout    = "callout"
	TypeCode       = "c"
	TypeMath       = "m"
	TypeTable      = "t"
	TypeBreak      = "tb"
	TypeHTML       = "html"
	TypeEmbed      = "query_embed"
	TypeDatabase   = "av"
	TypeIFrame     = "iframe"
	TypeWidget     = "widget"
	TypeVideo      = "video"
	TypeAudio      = "audio"
)

// Document is parsed text. ID, Title and Attrs are set only for the kernel's print of a whole document.
type Document struct {
	ID, Title string
	Attrs     Attrs
	Blocks    []Block
}

// Block is one block with everything inside it.
type Block struct {
	ID       string // as written, which even in a stored document may be malformed; "" when there is none
	Type     string
	Subtype  string // h1 to h6; u, o or t for lists and items; a callout's kind
	Attrs    Attrs
	Children []Block

	text string // a leaf's source; an item's marker; the first line of a callout or super block
	task string // an item's check box
}

// Heading is one entry of an outline.
type Heading struct {
	ID    string
	Level int
	Text  string
}

// IsContainer reports whether b is of a type that holds other blocks.
func (b Block) IsContainer() bool {
	switch b.Type {
	case TypeList, TypeItem, TypeQuote, TypeSuperBlock, TypeCallout:
		return true
	}
	return false
}

// IsEmpty reports whether b is a paragraph with no text, which clean Markdown cannot show.
func (b Block) IsEmpty() bool {
	return b.Type == TypeParagraph && strings.TrimLeft(b.text, " \t\n"+zeroWidth) == ""
}

func (b *Block) hasInlines() bool {
	return b.Type == TypeParagraph || b.Type == TypeHeading || b.Type == TypeTable
}

func (b *Block) setAttrs(attrs Attrs) { b.Attrs, b.ID = attrs, attrs.raw("id") }

// All yields every block, nested ones included, in reading order. The pointers lead into d.
func (d Document) All() iter.Seq[*Block] { return all(d.Blocks) }

func all(blocks []Block) iter.Seq[*Block] {
	return func(yield func(*Block) bool) { walk(blocks, yield) }
}

func walk(blocks []Block, yield func(*Block) bool) bool {
	for i := range blocks {
		if !yield(&blocks[i]) || !walk(blocks[i].Children, yield) {
			return false
		}
	}
	return true
}

// Find returns the block with the given id, at any depth.
func (d Document) Find(id string) (Block, bool) {
	for b := range d.All() {
		if b.ID == id && id != "" {
			return *b, true
		}
	}
	return Block{}, false
}

// IDs lists the ids of all blocks in reading order, without the document's own.
func (d Document) IDs() []string {
	var ids []string
	for b := range d.All() {
		if b.ID != "" {
			ids = append(ids, b.ID)
		}
	}
	return ids
}

// Count is the number of blocks, nested ones included.
func (d Document) Count() int {
	n := 0
	for range d.All() {
		n++
	}
	return n
}

// Outline lists the headings, nested ones included.
func (d Document) Outline() []Heading {
	var outline []Heading
	for b := range d.All() {
		if b.Type == TypeHeading {
			outline = append(outline, Heading{ID: b.ID, Level: run(b.text, '#'), Text: b.Text()})
		}
	}
	return outline
}

// ByID indexes every block, nested ones included. The pointers lead into d.
func (d Document) ByID() map[string]*Block {
	blocks := map[string]*Block{}
	for block := range d.All() {
		blocks[block.ID] = block
	}
	return blocks
}
