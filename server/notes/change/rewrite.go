package change

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// Shown gives a copy of a document as the caller may see it.
func (op *Operation) Shown(ctx context.Context, root *ast.Node) (*ast.Node, error) {
	shown := document.Clone(root)
	return shown, op.Notes.Content.Show(ctx, op.Grant, shown)
}

// Versioned is embedded in the result of a write to one document.
type Versioned struct {
	Version string `json:"version,omitzero" doc:"For the next expected_version."`
}

// ReportVersion makes a plan report the version that it leaves a document at. A dry run gives the present one.
func (op *Operation) ReportVersion(plan *Plan, draft *Draft) {
	// Without R, the version of a document that is left as it was would let its text be guessed.
	if op.DryRun && !op.Grant.Reads(draft.At) {
		return
	}
	plan.Then = func(ctx context.Context) {
		// Should this fail, the write still stands, and the caller reads again for a version.
		if root, err := op.Tree(ctx, draft.At); err == nil {
			if shown, err := op.Shown(ctx, root); err == nil {
				op.Report(Versioned{content.Version(shown)})
			}
		}
	}
}

// Overwrite plans to make a document that the guard has located read as written, by changing only the blocks that differ.
// It empties written.
func (op *Operation) Overwrite(ctx context.Context, documentID string, written *ast.Node, overwrite content.Overwrite) (Plan, Edited, error) {
	draft, shown, err := op.openShown(ctx, documentID)
	if err == nil {
		err = op.Notes.Content.CheckOverwrite(op.Grant, shown, written, overwrite)
	}
	if err != nil {
		return Plan{}, Edited{}, err
	}
	draft.Wanted, draft.Overwrites = document.Align(draft.Stored, shown, written), true
	*written = ast.Node{} // frees what may be the largest thing in memory, before planning makes further copies
	plan, edited, err := op.Edit(ctx, content.Tool, draft)
	op.ReportVersion(&plan, draft)
	return plan, edited, err
}

// Rewrite plans to give a block that the guard has located new content. Unless expected is empty, the block must still read as that.
func (op *Operation) Rewrite(ctx context.Context, blockID string, written *ast.Node, expected string) (Plan, Edited, error) {
	draft, shown, err := op.openShown(ctx, blockID)
	if err != nil {
		return Plan{}, Edited{}, err
	}
	if expected != "" && !readsAs(ctx, document.Find(shown, blockID), expected) {
		return Plan{}, Edited{}, problem.New(problem.VersionChanged,
			"block %s no longer reads as expected_text, so nothing was changed; read it again and redo the edit", blockID)
	}
	if draft.Wanted, err = document.AlignBlock(draft.Stored, shown, blockID, written); err != nil {
		return Plan{}, Edited{}, err
	}
	return op.Edit(ctx, content.Tool, draft)
}

func (op *Operation) openShown(ctx context.Context, id string) (*Draft, *ast.Node, error) {
	drafts, err := op.Open(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	shown, err := op.Shown(ctx, drafts[0].Stored)
	return drafts[0], shown, err
}

// listMarker starts an item. Which one a read shows depends on the item's neighbours.
var listMarker = regexp.MustCompile(`^(?:[-*+]|\d+[.)]) `)

// readsAs reports whether markdown is a block as some read gives it: with or without ids, indented or not,
// and for the first paragraph of an item also with the item's marker.
func readsAs(ctx context.Context, block *ast.Node, markdown string) bool {
	plain := func(blocks ...*ast.Node) string {
		if len(blocks) == 1 && blocks[0].Type == ast.NodeListItem && blocks[0].ListData != nil {
			item := document.Clone(blocks[0])
			item.ListData.Num, blocks = 1, []*ast.Node{item}
		}
		return strings.TrimSpace(document.Markdown(false, blocks...))
	}
	forms := []string{plain(block)}
	if item := block.Parent; item.Type == ast.NodeListItem && document.Children(item)[0] == block {
		line := contentOf(item).Node
		line.AppendChild(document.Clone(block))
		forms = append(forms, plain(line))
	}
	if slices.Contains(forms, strings.TrimSpace(markdown)) {
		return true
	}
	parsed, err := document.ParseMarkdown(ctx, markdown)
	if err != nil {
		return false
	}
	blocks := document.Children(parsed.Root)
	if len(blocks) == 1 && blocks[0].Type == ast.NodeList && block.Type != ast.NodeList {
		blocks = document.Children(blocks[0])
	}
	sent := plain(blocks...)
	return slices.ContainsFunc(forms, func(form string) bool {
		return listMarker.ReplaceAllString(form, "- ") == listMarker.ReplaceAllString(sent, "- ")
	})
}
