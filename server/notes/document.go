package notes

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"gatewayd/server/guard"
	"gatewayd/upstream/kramdown"
)

// Document is a document, or one block, at one moment.
type Document struct {
	// Stored is what the kernel holds, and must not reach the caller. Shown has the Hidden anchors replaced.
	Stored, Shown kramdown.Document
	Hidden        Hidden
}

// Read fetches a document or a block. It expands no ref, embed or database.
func (n *Notes) Read(ctx context.Context, grant *guard.Grant, id string) (Document, error) {
	text, err := n.Kernel.Kramdown(ctx, id)
	if err != nil {
		return Document{}, err
	}
	return n.View(ctx, grant, text)
}

// View parses stored text, as Kernel.Kramdown gives it, for the caller.
func (n *Notes) View(ctx context.Context, grant *guard.Grant, text string) (Document, error) {
	hidden, err := n.Judge(ctx, grant, kramdown.Anchors(text, kramdown.Textmark))
	if err != nil {
		return Document{}, err
	}
	stored := kramdown.Parse(text)
	document := Document{stored, stored, hidden}
	if shown := kramdown.Hide(text, kramdown.Textmark, hidden); shown != text {
		document.Shown = kramdown.Parse(shown)
	}
	return document, nil
}

// Version changes with any edit that the caller can see, and with no other, so it tells nothing of hidden text.
func (d Document) Version() string { return digest(d.Shown.Markdown(true)) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
