package query

import (
	"context"
	"html"
	"slices"
	"strings"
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
	// Few spans are tags, so each is checked by itself.
	rows, err := Lookup[struct {
		Label     string `json:"label"`
		Uses      int    `json:"uses"`
		Documents string `json:"documents"`
	}](ctx, r, "SELECT content AS label, count(*) AS uses, group_concat(DISTINCT root_id) AS documents FROM spans WHERE type GLOB '*tag*' GROUP BY 1")
	tags := make([]Tag, len(rows))
	for i, row := range rows {
		tags[i] = Tag{html.UnescapeString(row.Label), row.Uses, strings.Split(row.Documents, ",")}
	}
	return MergeTags(tags), err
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
