package notes

import (
	"context"
	"slices"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// The most that one write may carry. The kernel takes minutes over a few times as much.
const (
	MaxContentBytes  = 2 << 20
	MaxContentBlocks = 10_000
)

// Destination is where content will be stored.
type Destination struct {
	// DocumentID is empty for a new document.
	DocumentID string
	// Replaced is the stored kramdown that the content takes the place of, and empty for an insert.
	Replaced string
}

// CheckSize refuses content past the limits. It belongs before the guard, which scans all of it.
func CheckSize(content string, format kramdown.Format) error {
	if len(content) > MaxContentBytes {
		return problem.New(problem.TooLarge, "the content has %d bytes, and the limit is %d; split it over several documents or calls", len(content), MaxContentBytes)
	}
	// Every block takes at least a byte.
	if len(content) <= MaxContentBlocks {
		return nil
	}
	var blocks int
	if format == kramdown.DOM {
		blocks = len(kramdown.Scan(content, format).IDs)
	} else {
		blocks = kramdown.ParseMarkdown(content).Count()
	}
	if blocks > MaxContentBlocks {
		return problem.New(problem.TooLarge, "the content has %d blocks, and the limit is %d; split it over several documents or calls", blocks, MaxContentBlocks)
	}
	return nil
}

// Clean gives a caller's content as it may be stored: without the block ids that are not its to give.
// The call must have declared the content to the guard.
func (n *Notes) Clean(ctx context.Context, grant *guard.Grant, content string, format kramdown.Format, to Destination) (string, error) {
	cleaned := kramdown.Prepare(content, format, to.Replaced)
	links := kramdown.Scan(cleaned, format)
	if err := n.Vet(ctx, grant, links, to.DocumentID); err != nil || to.Replaced == "" {
		return cleaned, err
	}
	replaced := kramdown.Parse(to.Replaced)
	claimed := kramdown.SetOf(slices.Concat(replaced.IDs(), kramdown.Scan(to.Replaced, kramdown.Markdown).IDs))
	if err := n.RequireOwn(ctx, to.DocumentID, slices.DeleteFunc(links.IDs, func(id string) bool { return !claimed[id] })); err != nil {
		return cleaned, err
	}
	n.noteReplacement(replaced, cleaned, format)
	return cleaned, nil
}

// Vet checks the links of text that Prepare or Align has made for a document, or for a new one if documentID is empty.
func (n *Notes) Vet(ctx context.Context, grant *guard.Grant, links kramdown.Links, documentID string) error {
	if err := grant.VetLinks(ctx, links, documentID); err != nil {
		return err
	}
	return n.VetRefs(ctx, grant, links, documentID)
}

// VetRefs is the part of Vet that also applies to stored text which is written again, as by an undo.
func (n *Notes) VetRefs(ctx context.Context, grant *guard.Grant, links kramdown.Links, documentID string) error {
	if err := n.vetAnchors(ctx, grant, links, documentID); err != nil {
		return err
	}
	return n.keepClosedRefs(ctx, links)
}

// keepClosedRefs refuses to write a ref that may lead into a closed notebook: the kernel erases, for good, a target that it cannot find.
func (n *Notes) keepClosedRefs(ctx context.Context, links kramdown.Links) error {
	var targets []string
	written := kramdown.SetOf(links.IDs)
	for _, ref := range links.Refs {
		if kramdown.IsID(ref.ID) && !written[ref.ID] {
			targets = append(targets, ref.ID)
		}
	}
	targets = distinct(targets)
	found, err := n.Kernel.Existing(ctx, targets)
	if err != nil || len(found) == len(targets) {
		return err
	}
	notebooks, err := n.Kernel.Notebooks(ctx)
	if !slices.ContainsFunc(notebooks, func(notebook upstream.Notebook) bool { return notebook.Closed }) {
		return err
	}
	exists := kramdown.SetOf(found)
	return problem.New(problem.Conflict,
		"a block to be written links to %s, which may be in a closed notebook, and SiYuan would erase that link; leave that block as it is, or ask the owner to open the notebook",
		slices.DeleteFunc(targets, func(id string) bool { return exists[id] })[0])
}

// RequireOwn proves that ids, which were found in a document's kramdown, are blocks of that document.
// A paragraph that only reads like an attribute line prints the same, and could name anyone's block.
func (n *Notes) RequireOwn(ctx context.Context, documentID string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if len(ids) > manyIDs {
		if err := n.Kernel.Settle(ctx); err != nil {
			return err
		}
	}
	locations, err := n.Kernel.Locate(ctx, nil, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if locations[id].DocumentID() != documentID {
			return problem.New(problem.NotOffered,
				"document %s has text that reads like the id line of a block which is not its own, so this edit is unsafe; ask the owner to remove that text", documentID)
		}
	}
	return nil
}

// manyIDs is where one flush becomes cheaper than a lookup for each block that the index lacks.
const manyIDs = 32
