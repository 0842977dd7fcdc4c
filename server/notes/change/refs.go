package change

import (
	"context"

	"gatewayd/server/notes/content"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

// PlanRefTransfer plans to point the refs to one block at another: those within the given blocks, which are
// targets of the call, or with none all of them.
func (op *Operation) PlanRefTransfer(ctx context.Context, fromID, toID string, withinIDs []string) (Plan, error) {
	var places []upstream.Location
	for _, id := range withinIDs {
		places = append(places, op.Grant.Location(id))
	}
	if len(withinIDs) == 0 {
		linking, err := op.documentsIn(ctx, "SELECT root_id FROM refs WHERE type = 'textmark' AND def_block_id = "+sqlscope.Literal(fromID))
		if err != nil {
			return Plan{}, err
		}
		for _, one := range linking {
			places, withinIDs = append(places, one.Location), append(withinIDs, one.DocumentID())
		}
	}
	drafts, err := op.OpenAt(ctx, places...)
	if err != nil {
		return Plan{}, err
	}
	for i, draft := range drafts {
		within := document.Find(draft.Wanted, withinIDs[i])
		if within == nil {
			return Plan{}, ErrChanged
		}
		for mark := range document.Nodes(within) {
			if mark.TextMarkBlockRefID != fromID {
				continue
			}
			// An anchor that is only the id gets the target's text when the content is checked.
			if mark.TextMarkBlockRefID = toID; mark.TextMarkBlockRefSubtype == "d" {
				mark.TextMarkTextContent = toID
			}
		}
	}
	plan, _, err := op.Edit(ctx, content.API, drafts...)
	plan.About = op.Grant.Location(toID)
	return plan, err
}
