package write

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream/kramdown"
)

// UpdateDocument makes a granted document read as the new Markdown, by changing only the blocks that differ.
// It gives the document's version afterwards.
func (op *Operation) UpdateDocument(ctx context.Context, documentID string, overwrite notes.Overwrite) (version string, err error) {
	r, release, err := op.openRevision(ctx, documentID)
	if err != nil {
		return "", err
	}
	defer release()
	before, err := op.notes.View(ctx, op.Grant, r.text)
	if err != nil {
		return "", err
	}
	if err := op.notes.CheckOverwrite(op.Grant, before, overwrite); err != nil {
		return "", err
	}
	r.edits, r.whole = kramdown.Align(before.Stored, overwrite.Markdown, before.Hidden), true
	result, err := op.revise(ctx, r)
	// Without R, the version of a document that is left as it was would let its text be guessed.
	if err != nil || op.dryRun && !op.Grant.CanRead(r.notebookID) {
		return "", err
	}
	return op.versionAfter(ctx, r.text, before.Hidden, result), nil
}

// versionAfter judges anchors anew only if there are new ones, since that waits for the index.
// Should that fail, the write still stands, and the version is one that no later overwrite will match.
func (op *Operation) versionAfter(ctx context.Context, oldText string, hidden notes.Hidden, result revised) string {
	judged := map[string]bool{}
	for _, anchor := range kramdown.Anchors(oldText, kramdown.Textmark) {
		judged[anchor.ID] = true
	}
	if slices.ContainsFunc(kramdown.Anchors(result.text, kramdown.Textmark), func(anchor kramdown.Ref) bool { return !judged[anchor.ID] }) {
		after, _ := op.notes.View(ctx, op.Grant, result.text)
		return after.Version()
	}
	if hidden != nil {
		result.stored = kramdown.Parse(kramdown.Hide(result.text, kramdown.Textmark, hidden))
	}
	return notes.Document{Shown: result.stored}.Version()
}

// UpdateBlock gives a granted block new content. It gives the ids of the further blocks that the content made.
func (op *Operation) UpdateBlock(ctx context.Context, blockID, markdown string) (newIDs []string, err error) {
	return op.reviseAt(ctx, blockID, func(r *revision, place undo.Place) ([]kramdown.Edit, error) {
		hidden, err := op.notes.Judge(ctx, op.Grant, kramdown.Anchors(place.Blocks()[0].Kramdown(), kramdown.Textmark))
		return kramdown.AlignBlock(r.before, blockID, markdown, hidden), err
	})
}

// DeleteBlock removes a granted block with all that is inside it, and a list that this leaves empty.
func (op *Operation) DeleteBlock(ctx context.Context, blockID string) error {
	_, err := op.reviseAt(ctx, blockID, func(r *revision, place undo.Place) ([]kramdown.Edit, error) {
		if isList(place) && len(place.Siblings) == 1 {
			place, _ = undo.PlaceOf(r.before, place.ParentID)
		}
		return splice(r.before, place, nil), nil
	})
	return err
}

// Position says where new blocks go, from a block or a document.
type Position string

const (
	Before Position = "before"
	After  Position = "after"
	Start  Position = "start"
	End    Position = "end"
)

// InsertBlock adds markdown at a granted block or document, and gives the ids of the new blocks.
func (op *Operation) InsertBlock(ctx context.Context, anchorID string, position Position, markdown string) (newIDs []string, err error) {
	return op.reviseAt(ctx, anchorID, func(r *revision, place undo.Place) ([]kramdown.Edit, error) {
		if position == Start || position == End {
			if anchorID != r.before.ID {
				parent := place.Blocks()[0]
				if !parent.IsContainer() {
					return nil, problem.Invalid("block %s cannot hold other blocks; insert before or after it (a heading's section is the blocks after it)", anchorID)
				}
				place = undo.Place{ParentID: anchorID, Siblings: parent.Children}
			}
			place.From, place.To = 0, len(place.Siblings)
		}
		if position == Before || position == Start {
			place.To = place.From
		} else {
			place.From = place.To
		}
		cleaned, err := op.clean(ctx, markdown, r.before.ID)
		return splice(r.before, place, kramdown.ParseMarkdown(cleaned).Blocks), err
	})
}

// reviseAt plans from the place of a granted block. A document's place is its top level.
func (op *Operation) reviseAt(ctx context.Context, id string, plan func(*revision, undo.Place) ([]kramdown.Edit, error)) (newIDs []string, err error) {
	r, release, err := op.openRevision(ctx, id)
	if err != nil {
		return nil, err
	}
	defer release()
	place, found := undo.PlaceOf(r.before, id)
	if id == r.before.ID {
		place = undo.Place{Siblings: r.before.Blocks}
	} else if !found {
		return nil, problem.New(problem.Conflict, "block %s is no longer in its document; read the document again", id)
	}
	if r.edits, err = plan(r, place); err != nil {
		return nil, err
	}
	result, err := op.revise(ctx, r)
	return result.newIDs, err
}

func isList(place undo.Place) bool {
	return len(place.Siblings) > 0 && place.Siblings[0].Type == kramdown.TypeItem
}

// splice gives the edits that put blocks in a place. In a list they become items of its kind, numbered in order.
func splice(document kramdown.Document, place undo.Place, blocks []kramdown.Block) []kramdown.Edit {
	if isList(place) {
		first := place.Siblings[0]
		blocks = slices.Concat(place.Siblings[:place.From], asItems(blocks), place.Siblings[place.To:])
		for i := range blocks {
			if blocks[i].ID == "" || first.Subtype == "o" {
				blocks[i] = itemLike(first, i, blocks[i])
			}
		}
		place.From, place.To = 0, len(place.Siblings)
	}
	return kramdown.Restore(document, place.Replace(document, blocks...))
}

// asItems takes lists apart. Any other block joins the item before it, or starts one.
func asItems(blocks []kramdown.Block) (items []kramdown.Block) {
	for _, block := range blocks {
		switch {
		case block.Type == kramdown.TypeList && blocks[0].Type == kramdown.TypeList:
			items = append(items, block.Children...)
		case len(items) == 0:
			items = []kramdown.Block{{Type: kramdown.TypeItem, Children: []kramdown.Block{block}}}
		default:
			last := &items[len(items)-1]
			last.Children = append(last.Children, block)
		}
	}
	return items
}

// itemLike gives item the marker that it needs as number index of the list that first opens.
func itemLike(first kramdown.Block, index int, item kramdown.Block) kramdown.Block {
	marker, _ := markerOf(first)
	if number, err := strconv.Atoi(marker[:len(marker)-1]); err == nil {
		marker = strconv.Itoa(number+index) + marker[len(marker)-1:]
	}
	if _, box := markerOf(item); first.Subtype == "t" && box != "" {
		marker += " " + box
	} else if first.Subtype == "t" {
		marker += " [ ]"
	}
	like := kramdown.ParseMarkdown(marker + " item").Blocks[0].Children[0]
	like.ID, like.Attrs, like.Children = item.ID, item.Attrs, item.Children
	return like
}

func markerOf(item kramdown.Block) (marker, checkBox string) {
	item.Attrs, item.Children = "", nil
	marker, checkBox, _ = strings.Cut(item.Kramdown(), " ")
	return marker, strings.TrimSpace(checkBox)
}
