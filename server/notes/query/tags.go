package query

import (
	"cmp"
	"context"
	"html"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gatewayd/audit"
)

// Tag is a label in use.
type Tag struct {
	Label string
	Uses  int
	// Documents holds the id of each document that uses the label, once.
	Documents []string
}

// Tags lists every readable tag, document tags included, sorted by label.
func (r *Reader) Tags(ctx context.Context) ([]Tag, error) {
	type row struct {
		Label string `json:"label"`
		// Uses has a document's id for each use.
		Uses    string `json:"uses"`
		Anchors int    `json:"anchors"`
	}
	const statement = "SELECT content AS label, group_concat(root_id) AS uses, max(instr(type, 'block-ref')) AS anchors FROM spans WHERE type GLOB '*tag*' GROUP BY 1"
	if err := r.awaitMoves(ctx); err != nil {
		return nil, err
	}
	// Deciding on each document here, meanwhile, costs the same with any number of page rules, unlike deciding on each use in SQL.
	var readable map[string]bool
	var documents errgroup.Group
	documents.Go(func() (err error) {
		readable, err = r.readableDocuments(ctx)
		return err
	})
	rows, err := Scan[row](ctx, r.pastScope(), statement)
	if slices.ContainsFunc(rows, func(one row) bool { return one.Anchors > 0 }) { // only a tag that is also an anchor can be borrowed
		rows, err = Lookup[row](ctx, r, statement)
	}
	if err = cmp.Or(err, documents.Wait()); err != nil {
		return nil, err
	}
	var tags []Tag
	for _, row := range rows {
		if uses := slices.DeleteFunc(strings.Split(row.Uses, ","), func(id string) bool { return !readable[id] }); len(uses) > 0 {
			tags = append(tags, Tag{html.UnescapeString(row.Label), len(uses), uses})
		}
	}
	return MergeTags(tags), nil
}

func (r *Reader) readableDocuments(ctx context.Context) (map[string]bool, error) {
	rows, err := Scan[struct {
		Places string `json:"places"`
	}](ctx, r.pastScope(), "SELECT group_concat(box || path) AS places FROM blocks WHERE parent_id = ''")
	readable := map[string]bool{}
	for _, row := range rows {
		for stored := range strings.SplitSeq(row.Places, ",") {
			if slash := strings.IndexByte(stored, '/'); slash > 0 {
				place := audit.Place{Notebook: stored[:slash], Path: stored[slash:]}
				readable[place.DocumentID()] = r.access.At(place).Has(audit.Read)
			}
		}
	}
	return readable, err
}

// MergeTags sorts tags by label and joins those of one label.
func MergeTags(tags []Tag) []Tag {
	slices.SortFunc(tags, func(a, b Tag) int { return strings.Compare(a.Label, b.Label) })
	merged := tags[:0]
	for _, tag := range tags {
		if last := len(merged) - 1; last >= 0 && merged[last].Label == tag.Label {
			merged[last].Uses += tag.Uses
			merged[last].Documents = append(merged[last].Documents, tag.Documents...)
		} else if tag.Label != "" {
			merged = append(merged, tag)
		}
	}
	for i := range merged {
		slices.Sort(merged[i].Documents)
		merged[i].Documents = slices.Compact(merged[i].Documents)
	}
	return merged
}

// CleanLabel reads a tag as people write it, with or without its # marks.
func CleanLabel(label string) string { return strings.Trim(label, "# \t\u200b") }
