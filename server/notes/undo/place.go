package undo

import (
	"slices"

	"gatewayd/upstream/kramdown"
)

// Place is the run Siblings[From:To] of a document's blocks, which may be empty.
type Place struct {
	// ParentID is empty at the document's top level.
	ParentID string
	Siblings []kramdown.Block
	From, To int
}

// PlaceOf finds one block, at any depth.
func PlaceOf(document kramdown.Document, id string) (Place, bool) {
	place := Place{Siblings: document.Blocks}
	for {
		at, found := kramdown.Document{Blocks: place.Siblings}.IndexOf(id)
		if !found {
			return Place{}, false
		}
		block := place.Siblings[at]
		if block.ID == id {
			place.From, place.To = at, at+1
			return place, true
		}
		place = Place{ParentID: block.ID, Siblings: block.Children}
	}
}

// Blocks is the run itself.
func (p Place) Blocks() []kramdown.Block { return p.Siblings[p.From:p.To] }

// Replace copies the document, with blocks standing in the place.
func (p Place) Replace(document kramdown.Document, blocks ...kramdown.Block) kramdown.Document {
	children := slices.Concat(p.Siblings[:p.From], blocks, p.Siblings[p.To:])
	above, nested := PlaceOf(document, p.ParentID)
	if !nested {
		document.Blocks = children
		return document
	}
	parent := above.Blocks()[0]
	parent.Children = children
	return above.Replace(document, parent)
}

func indexOf(blocks []kramdown.Block, id string) int {
	return slices.IndexFunc(blocks, func(block kramdown.Block) bool { return block.ID == id })
}
