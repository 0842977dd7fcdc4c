package notes

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream/kramdown"
)

// The kernel fills a dynamic anchor from a cache that misses edits made while nothing linked to the target. So a caller could take
// the ref out of a block that borrows hidden text, link to that block afterwards, and get its old text in an anchor that looks typed.
// This file remembers the blocks that lost a dynamic ref, and keeps restricted callers from linking to them dynamically.

// idFilter never forgets an id, so no flood of edits can empty it. It may claim one that it was not given.
type idFilter [1 << 17]atomic.Uint64

func (f *idFilter) place(id string) (word *atomic.Uint64, bit uint64) {
	hash := maphash.String(anchorSeed, id)
	return &f[hash/64%uint64(len(f))], 1 << (hash % 64)
}

func (f *idFilter) add(id string) {
	word, bit := f.place(id)
	word.Or(bit)
}

func (f *idFilter) mayHave(id string) bool {
	word, bit := f.place(id)
	return word.Load()&bit != 0
}

func dynamicTargets(links kramdown.Links) (ids []string) {
	for _, ref := range links.Refs {
		if ref.Dynamic {
			ids = append(ids, ref.ID)
		}
	}
	return ids
}

// noteRewrite hears that a stored block is about to read as text.
func (n *Notes) noteRewrite(stored kramdown.Block, text string, format kramdown.Format) {
	// An anchor to a container is checked against its text on every read.
	if stored.IsContainer() {
		return
	}
	had := dynamicTargets(kramdown.Scan(stored.Kramdown(), kramdown.Markdown))
	if len(had) == 0 {
		return
	}
	kept := kramdown.SetOf(dynamicTargets(kramdown.Scan(text, format)))
	if slices.ContainsFunc(had, func(id string) bool { return !kept[id] }) {
		n.unlinked.add(stored.ID)
	}
}

// NoteRevision is noteRewrite for each block that differs between two states of a document.
func (n *Notes) NoteRevision(before, after kramdown.Document) {
	now := after.ByID()
	for block := range before.All() {
		if next := now[block.ID]; next != nil && !block.IsContainer() && next.Kramdown() != block.Kramdown() {
			n.noteRewrite(*block, next.Kramdown(), kramdown.Markdown)
		}
	}
}

// vetAnchors refuses a new dynamic ref to a block that has lost one of its own.
func (n *Notes) vetAnchors(ctx context.Context, grant *guard.Grant, links kramdown.Links, documentID string) error {
	risky := slices.DeleteFunc(dynamicTargets(links), func(id string) bool { return !n.unlinked.mayHave(id) })
	if len(risky) == 0 {
		return nil
	}
	if everything, err := grant.ReadsEverything(ctx); everything || err != nil {
		return err
	}
	var stored string
	if documentID != "" {
		var err error
		if stored, err = n.Kernel.Kramdown(ctx, documentID); err != nil {
			return err
		}
	}
	// A ref that was there all along has kept the cache current.
	held := map[string]bool{}
	for _, ref := range kramdown.Anchors(stored, kramdown.Textmark) {
		held[ref.ID] = true
	}
	for _, id := range risky {
		if !held[id] {
			return problem.New(problem.NotOffered,
				`a link was taken out of block %s, and SiYuan could fill a dynamic ref to it with its old text; write the static form ((%[1]s "your words")) instead`, id)
		}
	}
	return nil
}

// noteReplacement hears that text is about to be sent in place of a block or a whole body.
func (n *Notes) noteReplacement(replaced kramdown.Document, text string, format kramdown.Format) {
	switch {
	case replaced.ID == "" && replaced.Count() == 1:
		// The kernel gives the new text the block's id, whatever it says.
		n.noteRewrite(replaced.Blocks[0], text, format)
	case format == kramdown.Markdown && replaced.ID != "":
		n.NoteRevision(replaced, kramdown.ParseMarkdown(text))
	default: // which new block is which old one is the kernel's to say
		for block := range replaced.All() {
			n.noteRewrite(*block, "", format)
		}
	}
}
