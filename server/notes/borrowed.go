package notes

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

// Hidden tells whether a dynamic ref's anchor is text that the caller may not read. Nil hides nothing.
type Hidden = func(kramdown.Ref) bool

// HideBorrowed replaces the anchors in text that were copied from where the caller cannot read.
func (n *Notes) HideBorrowed(ctx context.Context, grant *guard.Grant, text string, format kramdown.Format) (string, error) {
	hidden, err := n.Judge(ctx, grant, kramdown.Anchors(text, format))
	if err != nil {
		return "", err
	}
	return kramdown.Hide(text, format, hidden), nil
}

// Judge decides about all the anchors of a reply at once. An anchor shows only if its target
// is found, is readable and has itself borrowed nothing unreadable, now or when the anchor was copied.
func (n *Notes) Judge(ctx context.Context, grant *guard.Grant, anchors []kramdown.Ref) (Hidden, error) {
	if len(anchors) == 0 {
		return nil, nil
	}
	lenders, err := n.lenders(ctx, grant, anchors)
	var stale map[sqlscope.Anchor]bool
	if err == nil {
		stale, err = n.staleAnchors(ctx, grant.Scope(), anchors, lenders)
	}
	return func(ref kramdown.Ref) bool { return lenders[ref.ID].Lends == 0 || stale[anchorOf(ref)] }, err
}

func anchorOf(ref kramdown.Ref) sqlscope.Anchor {
	return sqlscope.Anchor{Target: ref.ID, Text: ref.Anchor}
}

// staleAnchors finds the anchors that may hold what their targets once borrowed.
func (n *Notes) staleAnchors(ctx context.Context, scope sqlscope.Scope, anchors []kramdown.Ref, lenders map[string]lender) (map[sqlscope.Anchor]bool, error) {
	stale := map[sqlscope.Anchor]bool{}
	for _, anchor := range anchors {
		if target := lenders[anchor.ID]; target.Lends != 0 && !target.opensWith(anchor) {
			stale[anchorOf(anchor)] = false
		}
	}
	if len(stale) == 0 {
		return nil, nil
	}
	doubtful := slices.Collect(maps.Keys(stale))
	rows, err := upstream.Query[struct {
		Position int `json:"position"`
	}](ctx, n.Kernel, scope.Stale(doubtful))
	for _, row := range rows {
		stale[doubtful[row.Position]] = true
	}
	return stale, err
}

var anchorSeed = maphash.MakeSeed()

// lender is the index row of an anchor's target.
type lender struct {
	ID      string `json:"id"`
	RootID  string `json:"root_id"`
	Box     string `json:"box"`
	Type    string `json:"type"`
	Content string `json:"content"`
	Name    string `json:"name"`
	Lends   int    `json:"lends"`
}

// accountsFor reports whether the row is recent enough to speak for the anchor. The kernel rewrites anchors before
// it updates its index, so one that says more than the row may hold what its target has only just borrowed.
func (l lender) accountsFor(anchor kramdown.Ref) bool {
	text := strings.TrimSuffix(anchor.Anchor, "...")
	return l.ID != "" && (l.Lends == 0 || l.Type == "d" || text == l.Name || strings.Contains(l.Content, text))
}

// opensWith reports whether the anchor is plainly the row's own text. A document's title borrows nothing.
func (l lender) opensWith(anchor kramdown.Ref) bool {
	return l.Type == "d" || anchor.Anchor == l.Name || strings.HasPrefix(strings.TrimSpace(l.Content), strings.TrimSuffix(anchor.Anchor, "..."))
}

// lenders gives the anchors' targets. If the index seems behind, it is flushed and asked again.
func (n *Notes) lenders(ctx context.Context, grant *guard.Grant, anchors []kramdown.Ref) (map[string]lender, error) {
	var lenders map[string]lender
	var err error
	// With this many, the flush is cheaper than asking first whether it is needed.
	behind := len(anchors) > 4*manyDocuments
	if !behind {
		lenders, behind, err = n.confirmedLenders(ctx, grant, anchors, false)
	}
	if err == nil && !behind {
		behind, err = n.indexTrails(ctx, grant, anchors, lenders)
	}
	if err == nil && behind {
		if err = n.Kernel.Flush(ctx); err == nil {
			lenders, _, err = n.confirmedLenders(ctx, grant, anchors, true)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, anchor := range anchors {
		if !lenders[anchor.ID].accountsFor(anchor) {
			n.settledAnchors.put(maphash.Comparable(anchorSeed, anchor), struct{}{})
		}
	}
	return lenders, nil
}

// confirmedLenders gives the targets that are still where the index has them, and whether a flush is called for.
func (n *Notes) confirmedLenders(ctx context.Context, grant *guard.Grant, anchors []kramdown.Ref, flushed bool) (byID map[string]lender, behind bool, err error) {
	ids := make([]string, len(anchors))
	for i, anchor := range anchors {
		ids[i] = anchor.ID
	}
	rows, err := n.lenderRows(ctx, grant.Scope(), distinct(ids))
	if err != nil {
		return nil, false, err
	}
	unconfirmed := func(row lender) bool { return row.Lends != 0 && grant.Location(row.RootID).Notebook != row.Box }
	byID = make(map[string]lender, len(rows))
	var documents []string
	for _, row := range rows {
		if byID[row.ID] = row; unconfirmed(row) {
			documents = append(documents, row.RootID)
		}
	}
	if documents = distinct(documents); len(documents) > manyDocuments {
		return byID, !flushed, nil
	}
	locations, err := n.Kernel.Confirm(ctx, documents)
	maps.DeleteFunc(byID, func(_ string, row lender) bool { return unconfirmed(row) && locations[row.RootID].Notebook != row.Box })
	return byID, len(byID) < len(rows), err
}

// indexTrails reports whether a flush could change the verdict on an anchor that none has followed yet.
// It could not for a target that is unreadable or gone, and a lookup tells that far sooner.
func (n *Notes) indexTrails(ctx context.Context, grant *guard.Grant, anchors []kramdown.Ref, lenders map[string]lender) (bool, error) {
	var missing []string
	for _, anchor := range anchors {
		target, found := lenders[anchor.ID]
		if target.accountsFor(anchor) {
			continue
		}
		if _, settled := n.settledAnchors.get(maphash.Comparable(anchorSeed, anchor)); settled {
			continue
		}
		if found {
			return true, nil
		}
		missing = append(missing, anchor.ID)
	}
	if missing = distinct(missing); len(missing) > manyDocuments {
		return true, nil
	}
	locations, err := n.Kernel.Confirm(ctx, missing)
	for _, location := range locations {
		if grant.CanRead(location.Notebook) {
			return true, err
		}
	}
	return false, err
}

func distinct(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// Unborrowed gives those of the blocks that are readable and hold no text from where the caller cannot read.
func (n *Notes) Unborrowed(ctx context.Context, scope sqlscope.Scope, ids []string) (map[string]bool, error) {
	rows, err := n.lenderRows(ctx, scope, ids)
	clean := make(map[string]bool, len(rows))
	for _, row := range rows {
		clean[row.ID] = row.Lends != 0
	}
	return clean, err
}

func (n *Notes) lenderRows(ctx context.Context, scope sqlscope.Scope, ids []string) ([]lender, error) {
	rows, err := upstream.Query[lender](ctx, n.Kernel, scope.QuickLenders(ids))
	if err != nil || !slices.ContainsFunc(rows, func(row lender) bool { return row.Lends == sqlscope.Undecided }) {
		return rows, err
	}
	return upstream.Query[lender](ctx, n.Kernel, scope.Lenders(ids))
}
