package change

import (
	"context"
	"slices"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
)

// BrokenLinks is embedded in the result of a write that may remove blocks.
type BrokenLinks struct {
	BrokenLinks     []BrokenLink `json:"broken_links,omitzero" doc:"Links that you can read and that point at a removed block."`
	MoreBrokenLinks int          `json:"more_broken_links,omitzero"`
}

// BrokenLink is a ref whose target a write removes.
type BrokenLink struct {
	BlockID    string `json:"block_id"`
	DocumentID string `json:"document_id"`
	Path       string `json:"path"`
	TargetID   string `json:"target_id"`
}

// removing is a step that removes blocks.
type removing interface{ removes() []string }

const (
	maxBrokenLinks = 50
	idsPerQuery    = 5000
)

// reportBrokenLinks names the refs that steps will leave without a target, as far as the caller can read both ends.
func (op *Operation) reportBrokenLinks(ctx context.Context, steps Steps) error {
	var ids []string
	for _, step := range steps {
		if step, ok := step.(removing); ok && op.Grant.Reads(step.(Step).Needs()[0].At) {
			ids = append(ids, step.removes()...)
		}
	}
	// SiYuan's own replies have no place for them.
	if len(ids) == 0 || op.Grant.Caller.Surface == guard.API {
		return nil
	}
	removed := map[string]bool{}
	for _, id := range ids {
		removed[id] = true
	}
	reader := op.Notes.Index.For(op.Grant)
	if err := reader.CatchUp(ctx); err != nil {
		return err
	}
	var broken []BrokenLink
	for some := range slices.Chunk(ids, idsPerQuery) {
		links, err := query.Scan[BrokenLink](ctx, reader, `SELECT DISTINCT r.block_id AS block_id, r.root_id AS document_id, d.hpath AS path,
			r.def_block_id AS target_id FROM refs r JOIN blocks d ON d.id = r.root_id WHERE r.def_block_id IN (`+upstream.IDList(some)+`) LIMIT 100000`)
		if err != nil {
			return err
		}
		broken = append(broken, slices.DeleteFunc(links, func(link BrokenLink) bool { return removed[link.BlockID] })...)
	}
	op.Report(BrokenLinks{broken[:min(len(broken), maxBrokenLinks)], max(0, len(broken)-maxBrokenLinks)})
	return nil
}
