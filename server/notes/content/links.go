package content

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

type linkKind int

const (
	staticRef linkKind = iota
	dynamicRef
	embedByID
	embedBySQL
	database
	binding
)

// link is a way in which a document reaches beyond itself.
type link struct {
	kind linkKind
	// to is a block's id, an embed's SQL, a database's id, or a block's id with an attribute.
	to string
}

var plainEmbed = regexp.MustCompile(`^\s*(?i:select\s+\*\s+from\s+blocks\s+where\s+id)\s*=\s*(?:'(\d{14}-[a-z0-9]{7})'|"(\d{14}-[a-z0-9]{7})")\s*;?\s*$`)

func linksIn(root *ast.Node) iter.Seq[link] {
	return func(yield func(link) bool) {
		for node := range renderedNodes(root) {
			if found, ok := linkOf(node); ok && !yield(found) {
				return
			}
			for _, attribute := range node.KramdownIAL {
				if reachesOut(attribute[0]) && !yield(link{binding, node.ID + " " + attribute[0] + "=" + attribute[1]}) {
					return
				}
			}
		}
	}
}

func linkOf(node *ast.Node) (link, bool) {
	switch node.Type {
	case ast.NodeAttributeView:
		return link{database, node.AttributeViewID}, true
	case ast.NodeBlockQueryEmbed:
		if id := plainEmbed.FindStringSubmatch(document.Source(node)); id != nil {
			return link{embedByID, id[1] + id[2]}, true
		}
		return link{embedBySQL, document.Source(node)}, true
	case ast.NodeBlockRefID: // in a callout's title
		if node.Parent.ChildByType(ast.NodeBlockRefText) != nil {
			return link{staticRef, string(node.Tokens)}, true
		}
		return link{dynamicRef, string(node.Tokens)}, true
	}
	found, ok := refOf(node)
	if found.dynamic {
		return link{dynamicRef, found.target}, ok
	}
	return link{staticRef, found.target}, ok
}

// reachesOut reports whether an attribute ties its block to a database or a deck, which lie outside all notebooks.
func reachesOut(name string) bool {
	return name == "custom-avs" || name == "custom-riff-decks" || !query.ShowsAttribute(name)
}

// requireLinks has the guard decide on the links that after has and before has not.
func (f *Filter) requireLinks(ctx context.Context, grant *guard.Grant, before, after *ast.Node) (needs Needs, err error) {
	var held counted[link]
	var hint string
	needed := map[string]bool{}
	for one := range linksIn(after) {
		if held == nil {
			held = counted[link]{}
			for stored := range linksIn(before) {
				held[stored]++
			}
		}
		if held.take(one) {
			continue
		}
		switch {
		case one.kind == database:
			needs.Every |= audit.Read
			hint = " The content adds a database block, which can show text of any notebook."
		case one.kind == embedBySQL:
			needs.Every |= audit.Full
			hint = " The content adds an embed with SQL of its own; use {{SELECT * FROM blocks WHERE id='<block id>'}} instead."
		case one.kind == binding:
			needs.Every |= audit.Full
			hint = " The content has an attribute that ties a block to a database or a deck; leave it out."
		case !document.IsID(one.to):
			return Needs{}, problem.Invalid("the content has a ref whose target is not a block id")
		case !needed[one.to]:
			needed[one.to] = true
			needs.Targets = append(needs.Targets, guard.Target{Kind: guard.Block, ID: one.to, Needs: audit.Read, Link: true})
		}
	}
	if needs.Every == audit.None {
		if len(needs.Targets) == 0 {
			return needs, nil
		}
		hint = " The content adds a ref or an embed, which needs R on the block that it points at."
	}
	err = grant.Require(ctx, guard.Request{Targets: needs.Targets, Every: needs.Every})
	if denial, ok := errors.AsType[*problem.Problem](err); ok && denial.Code == problem.PermissionDenied {
		denial.Detail += hint
		if needs.Every != audit.None {
			grant.Blame(audit.Reason{Kind: audit.ContentLink, Missing: needs.Every})
		}
	}
	return needs, err
}

// KeepClosedRefs refuses to send a block with a ref that may lead into a closed notebook: the kernel erases, for good,
// a target that it cannot find. Check calls it; so must an undo, which writes stored blocks again.
// With no notebook closed such a target is gone, and erased says that a ref will lose it.
func (f *Filter) KeepClosedRefs(ctx context.Context, before, after *ast.Node) (erased bool, err error) {
	var stored, written map[string]*ast.Node
	var targets []string
	var block *ast.Node
	var compared, changed bool
	for node := range document.Nodes(after) {
		if document.IsBlock(node) {
			block, compared = node, false
		}
		found, ok := refOf(node)
		if !ok || found.target == "" {
			continue
		}
		if stored == nil {
			stored, written = document.ByID(before), document.ByID(after)
		}
		if !compared {
			compared, changed = true, stored[block.ID] == nil || document.Fingerprint(stored[block.ID]) != document.Fingerprint(block)
		}
		if changed && written[found.target] == nil {
			targets = append(targets, found.target)
		}
	}
	if targets = slices.Compact(slices.Sorted(slices.Values(targets))); len(targets) == 0 {
		return false, nil
	}
	existing, err := f.config.Kernel.Existing(ctx, targets)
	if err != nil || len(existing) == len(targets) {
		return false, err
	}
	notebooks, err := f.config.Kernel.Notebooks(ctx)
	if !slices.ContainsFunc(notebooks, func(notebook upstream.Notebook) bool { return notebook.Closed }) {
		return true, err
	}
	missing := slices.DeleteFunc(targets, func(id string) bool { return slices.Contains(existing, id) })
	return false, problem.New(problem.Conflict, "a block to be written links to %s, which may be in a closed notebook, and SiYuan would erase that link; "+
		"leave that block as it is, or ask the owner to open the notebook", missing[0])
}
