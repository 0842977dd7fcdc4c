package proxy

import (
	"cmp"
	"fmt"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
)

type attributeChange struct {
	writesBlock
	// A null value removes the attribute, as an empty one does.
	Attributes map[string]string `json:"attrs" validate:"required"`
}

type attributeChanges struct {
	Blocks []attributeChange `json:"blockAttrs" validate:"required,min=1,max=1000,dive"`
	ignoredFields
}

func setAttributes(x *exchange, op *change.Operation, one *attributeChange) (change.Plan, any, error) {
	return setAttributesOfAll(x, op, &attributeChanges{Blocks: []attributeChange{*one}})
}

func setAttributesOfAll(x *exchange, op *change.Operation, all *attributeChanges) (change.Plan, any, error) {
	blocks := make([]change.BlockAttributes, len(all.Blocks))
	for i, one := range all.Blocks {
		blocks[i] = change.BlockAttributes{ID: one.ID, Values: one.Attributes}
	}
	plan, err := op.PlanAttributes(x.ctx, blocks...)
	return plan, nil, err
}

const narrowerRetagging = "the tool batch_replace_tag with notebook_id"

type tagRenaming struct {
	OldLabel string `json:"oldLabel" validate:"required,max=500"`
	NewLabel string `json:"newLabel" validate:"required,max=500"`
	ignoredFields
}

func (r *tagRenaming) declare(request *guard.Request) error {
	request.Narrower = narrowerRetagging
	if r.NewLabel = strings.Trim(r.NewLabel, "/ "); r.NewLabel == "" {
		return problem.Invalid(`argument "newLabel" names no tag`)
	}
	return change.CheckNewTag(r.NewLabel)
}

func renameTag(x *exchange, op *change.Operation, renaming *tagRenaming) (change.Plan, any, error) {
	return x.changeTag(op, change.TagChange{Old: strings.TrimSpace(renaming.OldLabel), New: renaming.NewLabel})
}

type tagRemoval struct {
	Label string `json:"label" validate:"required,max=500"`
	ignoredFields
}

func (*tagRemoval) declare(request *guard.Request) error {
	request.Narrower = narrowerRetagging
	return nil
}

func removeTag(x *exchange, op *change.Operation, removal *tagRemoval) (change.Plan, any, error) {
	return x.changeTag(op, change.TagChange{Old: strings.TrimSpace(removal.Label)})
}

// changeTag tells of an absent tag only to a caller who could list it.
func (x *exchange) changeTag(op *change.Operation, tag change.TagChange) (change.Plan, any, error) {
	plan, result, err := op.PlanTags(x.ctx, tag)
	if err != nil {
		return plan, nil, err
	}
	if len(result.Skipped) > 0 {
		x.message = fmt.Sprintf("these documents are locked, and keep the tag: %s", strings.Join(result.Skipped, ", "))
	}
	everything, err := x.grant.ReadsEverything(x.ctx)
	if everything && result.Changed == 0 && tag.Old != tag.New {
		err = nothingToDo("%s", cmp.Or(x.message, "no block has that tag; /api/tag/getTag lists them"))
	}
	return plan, nil, err
}
