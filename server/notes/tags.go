package notes

import (
	"context"
	"html"
	"slices"
	"strings"

	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Tag is a label in use.
type Tag struct {
	Label string
	Uses  int
	// Documents holds the id of each document that uses the label, once.
	Documents []string
}

// Tags lists every tag within scope, document tags included, sorted by label.
func (n *Notes) Tags(ctx context.Context, scope sqlscope.Scope) ([]Tag, error) {
	if err := n.Kernel.AwaitMoves(ctx); err != nil {
		return nil, err
	}
	// Only a tag that is also an anchor can be borrowed. Few are, and the test for it is slow to prepare.
	rows, err := n.tagRows(ctx, scope, scope.InNotebooks("spans", "s"))
	if slices.ContainsFunc(rows, func(row tagRow) bool { return row.Anchors > 0 }) {
		rows, err = n.tagRows(ctx, scope, scope.Visible("spans", "s"))
	}
	tags := make([]Tag, len(rows))
	for i, row := range rows {
		tags[i] = Tag{html.UnescapeString(row.Label), row.Uses, strings.Split(row.Documents, ",")}
	}
	return MergeTags(tags), err
}

type tagRow struct {
	Label     string `json:"label"`
	Uses      int    `json:"uses"`
	Anchors   int    `json:"anchors"`
	Documents string `json:"documents"`
}

func (n *Notes) tagRows(ctx context.Context, scope sqlscope.Scope, condition string) ([]tagRow, error) {
	return upstream.Query[tagRow](ctx, n.Kernel, scope.Wrap(`SELECT s.content AS label, count(*) AS uses,
		sum(instr(s.type, 'block-ref') > 0) AS anchors, group_concat(DISTINCT s.root_id) AS documents
		FROM main.spans s WHERE instr(s.type, 'tag') AND `+condition+` GROUP BY s.content`))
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
