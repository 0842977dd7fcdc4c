package undo

import (
	"errors"
	"slices"

	"gatewayd/upstream/kramdown"
)

// ErrChanged means that taking a write back would lose or tangle a later edit.
var ErrChanged = errors.New("the target has changed")

// Patch is the shortest run of sibling blocks that holds all that an edit changes, as the run stood before.
type Patch struct {
	// ParentID is empty at the document's top level. PreviousID and NextID are the run's neighbours, if it has any.
	ParentID   string  `json:"parent_id,omitzero"`
	PreviousID string  `json:"previous_id,omitzero"`
	NextID     string  `json:"next_id,omitzero"`
	Before     []Piece `json:"before"`
	// Whole makes the whole body the edit's target, so that a later edit anywhere in it prevents the undo.
	Whole bool `json:"whole,omitzero"`
	// Wordings covers the changed blocks before and after. It tells an interrupted edit's work from anyone else's.
	Wordings []string `json:"wordings"`
}

// Piece is a block of a Patch. One that the edit left as it was has no text.
type Piece struct {
	ID       string `json:"id"`
	Kramdown string `json:"kramdown,omitzero"`
	IsItem   bool   `json:"is_item,omitzero"`
}

// Runs are the blocks of a Patch, before and after the edit.
type Runs struct {
	Before, After []kramdown.Block
	// Replaced is those of Before that the edit changes or removes.
	Replaced []kramdown.Block
}

// NewPatch compares a document with what an edit will make of it.
func NewPatch(before, after kramdown.Document) (*Patch, Runs) {
	patch := &Patch{}
	runs := Runs{Before: before.Blocks, After: after.Blocks}
	for patch.trim(&runs); runs.isWithinOneContainer(); patch.trim(&runs) {
		*patch = Patch{ParentID: runs.Before[0].ID}
		runs = Runs{Before: runs.Before[0].Children, After: runs.After[0].Children}
	}

	texts := make(map[string]string, len(runs.After))
	for _, block := range runs.After {
		texts[block.ID] = block.Kramdown()
	}
	for _, block := range runs.Before {
		piece := Piece{ID: block.ID, Kramdown: block.Kramdown(), IsItem: block.Type == kramdown.TypeItem}
		if texts[block.ID] == piece.Kramdown {
			piece = Piece{ID: block.ID}
			delete(texts, block.ID)
		} else {
			runs.Replaced = append(runs.Replaced, block)
		}
		patch.Before = append(patch.Before, piece)
	}
	written := slices.DeleteFunc(slices.Clone(runs.After), func(block kramdown.Block) bool { return texts[block.ID] == "" })
	patch.Wordings = slices.Compact(slices.Sorted(slices.Values(wordings(slices.Concat(runs.Replaced, written)...))))
	return patch, runs
}

// trim drops the blocks that both runs start or end with.
func (p *Patch) trim(r *Runs) {
	for len(r.Before) > 0 && len(r.After) > 0 && r.Before[0].Kramdown() == r.After[0].Kramdown() {
		p.PreviousID, r.Before, r.After = r.Before[0].ID, r.Before[1:], r.After[1:]
	}
	for i, j := len(r.Before)-1, len(r.After)-1; i >= 0 && j >= 0 && r.Before[i].Kramdown() == r.After[j].Kramdown(); i, j = i-1, j-1 {
		p.NextID, r.Before, r.After = r.Before[i].ID, r.Before[:i], r.After[:j]
	}
}

func (r Runs) isWithinOneContainer() bool {
	if len(r.Before) != 1 || len(r.After) != 1 {
		return false
	}
	before, after := r.Before[0], r.After[0]
	if !before.IsContainer() || before.Type != after.Type || before.Subtype != after.Subtype {
		return false
	}
	before.Children, after.Children = nil, nil
	return before.ID != "" && Fingerprint(before) == Fingerprint(after)
}

// between finds all that now stands between the patch's neighbours.
func (p *Patch) between(document kramdown.Document) (Place, bool) {
	run := Place{ParentID: p.ParentID, Siblings: document.Blocks}
	if p.ParentID != "" {
		parent, found := document.Find(p.ParentID)
		if !found {
			return Place{}, false
		}
		run.Siblings = parent.Children
	}
	if run.To = len(run.Siblings); p.NextID != "" {
		run.To = indexOf(run.Siblings, p.NextID)
	}
	if p.PreviousID != "" {
		run.From = indexOf(run.Siblings, p.PreviousID) + 1
	}
	return run, run.From <= run.To && (run.From > 0 || p.PreviousID == "")
}

// gap finds where blocks that the edit only removed belong.
func (p *Patch) gap(document kramdown.Document) (Place, bool) {
	if previous, found := PlaceOf(document, p.PreviousID); found && previous.ParentID == p.ParentID {
		previous.From = previous.To
		return previous, true
	}
	if next, found := PlaceOf(document, p.NextID); found && next.ParentID == p.ParentID {
		next.To = next.From
		return next, true
	}
	return Place{}, false
}

// Mark describes what the finished edit left in the document. It is nil if the patch's neighbours are gone.
func (p *Patch) Mark(document kramdown.Document) *Mark {
	run, found := p.between(document)
	if !found {
		return nil
	}
	mark := MarkOf(run.Blocks())
	if p.Whole {
		mark.Fingerprint = Fingerprint(document.Blocks...)
	}
	return mark
}

// MarkOf describes a run of sibling blocks.
func MarkOf(blocks []kramdown.Block) *Mark {
	mark := &Mark{Fingerprint: Fingerprint(blocks...)}
	for _, block := range blocks {
		mark.BlockIDs = append(mark.BlockIDs, block.ID)
	}
	return mark
}

// Revert gives the document as it would be without the edit. left is nil for an edit that did not finish.
func (p *Patch) Revert(document kramdown.Document, left *Mark) (kramdown.Document, error) {
	run, unchanged := p.find(document, left)
	if !unchanged {
		return document, ErrChanged
	}
	standing := make(map[string]kramdown.Block, run.To-run.From)
	for _, block := range run.Blocks() {
		standing[block.ID] = block
	}
	var restored []kramdown.Block
	for _, piece := range p.Before {
		blocks := kramdown.ParseMarkdown(piece.Kramdown).Blocks
		if piece.IsItem && len(blocks) > 0 {
			blocks = blocks[0].Children
		}
		if piece.Kramdown == "" {
			block, stands := standing[piece.ID]
			if !stands {
				return document, ErrChanged
			}
			blocks = []kramdown.Block{block}
			delete(standing, piece.ID)
		}
		restored = append(restored, blocks...)
	}
	if left == nil && !p.accountsFor(standing) {
		return document, ErrChanged
	}

	reverted := run.Replace(document, restored...)
	if ids := slices.Sorted(slices.Values(reverted.IDs())); len(slices.Compact(ids)) != len(ids) {
		return document, ErrChanged // a removed block is back already
	}
	return reverted, nil
}

func (p *Patch) find(document kramdown.Document, left *Mark) (run Place, unchanged bool) {
	switch {
	case left == nil:
		return p.between(document)
	case p.Whole:
		run, unchanged = p.between(document)
		return run, unchanged && Fingerprint(document.Blocks...) == left.Fingerprint
	case len(left.BlockIDs) == 0:
		return p.gap(document)
	}
	run, found := PlaceOf(document, left.BlockIDs[0])
	run.To = run.From + len(left.BlockIDs)
	return run, found && run.ParentID == p.ParentID && run.To <= len(run.Siblings) && Fingerprint(run.Blocks()...) == left.Fingerprint
}

// accountsFor reports whether blocks hold no words but those that the edit found or wrote.
func (p *Patch) accountsFor(blocks map[string]kramdown.Block) bool {
	for _, block := range blocks {
		for _, wording := range wordings(block) {
			if _, known := slices.BinarySearch(p.Wordings, wording); !known {
				return false
			}
		}
	}
	return true
}
