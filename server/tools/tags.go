package tools

import (
	"context"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
)

const tagsPerPage = 5000

type listTagsArguments struct {
	Prefix string `json:"prefix" validate:"max=500" doc:"Only tags that start with this."`
	Depth  int    `json:"depth" validate:"min=0,max=100" doc:"Levels to show; deeper tags count toward their parent. All by default."`
	Paged
}

type tagCount struct {
	Label         string `json:"label"`
	DocumentCount int    `json:"document_count"`
}

type tagList struct {
	Tags []tagCount `json:"tags"`
	More
}

func (t *Table) listAllTags() *Tool {
	return define(About{
		Name: "list_all_tags", Somewhere: audit.Read,
		Summary:  "List the tags of the readable notebooks, each with the number of documents that use it.",
		Keywords: "tag, label, hashtag, 标签",
	}, always[listTagsArguments](guard.Request{Any: audit.Read}), func(ctx context.Context, grant *guard.Grant, arguments *listTagsArguments) (tagList, error) {
		offset, err := arguments.offset()
		if err != nil {
			return tagList{}, err
		}
		tags, err := t.notes.Index.For(grant).Tags(ctx)
		if err != nil {
			return tagList{}, err
		}
		prefix := strings.ToLower(query.CleanLabel(arguments.Prefix))
		tags = slices.DeleteFunc(tags, func(tag query.Tag) bool { return !strings.HasPrefix(strings.ToLower(tag.Label), prefix) })
		if depth := arguments.Depth; depth > 0 {
			for i := range tags {
				levels := strings.Split(tags[i].Label, "/")
				tags[i].Label = strings.Join(levels[:min(depth, len(levels))], "/")
			}
			tags = query.MergeTags(tags)
		}
		var list tagList
		tags, list.More = cut(tags[min(offset, len(tags)):], offset, tagsPerPage)
		for _, tag := range tags {
			list.Tags = append(list.Tags, tagCount{tag.Label, len(tag.Documents)})
		}
		return list, nil
	})
}
