package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

// tagMarkers are the characters for which the kernel refuses a label.
const tagMarkers = "*_[]!\\`<>&~${}()=#^"

// replacement is a tag's new label, or none.
type replacement struct{ from, to string }

// of gives what becomes of a label. Tags below a renamed one follow it, and those below a removed one stay.
func (r replacement) of(label string) string {
	if label == r.from || r.to != "" && strings.HasPrefix(label, r.from+"/") {
		return r.to + label[len(r.from):]
	}
	return label
}

func (r replacement) affected(tags []notes.Tag) []notes.Tag {
	return slices.DeleteFunc(tags, func(tag notes.Tag) bool { return r.of(tag.Label) == tag.Label })
}

func documentsOf(tags []notes.Tag) (ids []string) {
	for _, tag := range tags {
		ids = append(ids, tag.Documents...)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// ReplaceTag renames a tag in every open notebook or, with no new label, removes it.
// What it counts, shows and confirms is only what the caller can read.
func (op *Operation) ReplaceTag(ctx context.Context, oldLabel, newLabel string) (changedDocuments int, err error) {
	change := replacement{oldLabel, newLabel}
	if err := op.kernel.Flush(ctx); err != nil {
		return 0, err
	}
	everywhere, err := op.notes.Tags(ctx, sqlscope.Scope{Unrestricted: true})
	if err != nil {
		return 0, err
	}
	everywhere = change.affected(everywhere)
	// The kernel rewrites these documents outside its write queue.
	defer op.notes.Turns.Take(documentsOf(everywhere)...)()
	readable, err := op.notes.Tags(ctx, op.Grant.Scope())
	if err != nil {
		return 0, err
	}
	readable = change.affected(readable)
	op.show(change.diff(readable))

	return len(documentsOf(readable)), op.perform(undo.Record{Diff: change.diff(everywhere),
		Final: "it may have merged or removed tags in any notebook; SiYuan's file history keeps the documents as they were",
	}, func() error {
		err := op.kernel.ReplaceTag(ctx, oldLabel, newLabel)
		switch {
		case upstream.Failed(err, upstream.Refused) && strings.ContainsAny(newLabel, tagMarkers):
			return problem.Invalid("argument \"new_tag\": %v", err)
		case err != nil && !upstream.Failed(err, upstream.Refused):
			return err
		}
		return op.confirmTags(ctx, change, readable, err)
	})
}

// confirmTags looks for the old labels again. refusal is the kernel's own error, which may have come halfway.
func (op *Operation) confirmTags(ctx context.Context, change replacement, before []notes.Tag, refusal error) error {
	err := op.kernel.Flush(ctx)
	var now []notes.Tag
	if err == nil {
		now, err = op.notes.Tags(ctx, op.Grant.Scope())
	}
	if err != nil {
		return unconfirmed(cmp.Or(refusal, err))
	}
	// A tag that is renamed to one below itself makes labels that look like old ones.
	made := map[string]bool{}
	for _, tag := range before {
		made[change.of(tag.Label)] = true
	}
	remaining := kramdown.SetOf(documentsOf(slices.DeleteFunc(change.affected(now), func(tag notes.Tag) bool { return made[tag.Label] })))
	documents := documentsOf(before)
	left := slices.DeleteFunc(slices.Clone(documents), func(id string) bool { return !remaining[id] })
	if len(left) == 0 && refusal == nil {
		return nil
	}
	failure := adding(cmp.Or(refusal, upstream.NothingHappened("the new tag", "did not replace the old one everywhere")),
		"Of the %d documents with this tag that you can read, %d still have it; repeat the call to finish", len(documents), len(left))
	if len(left) < len(documents) {
		return unsettled{failure}
	}
	return failure
}

func (r replacement) diff(tags []notes.Tag) string {
	var before, after []string
	for _, tag := range tags {
		uses := fmt.Sprintf("# in %d documents", len(tag.Documents))
		if before = append(before, "#"+tag.Label+uses); r.to != "" {
			after = append(after, "#"+r.of(tag.Label)+uses)
		}
	}
	return kramdown.Diff(strings.Join(before, "\n"), strings.Join(after, "\n"))
}
