package proxy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

type blockContent struct {
	Data     *string `json:"data" validate:"required"`
	DataType string  `json:"dataType" validate:"required,oneof=markdown dom"`
}

// parse gives at least an empty paragraph, as the kernel does. The limits on content hold for the call as a whole.
func (x *exchange) parse(c blockContent) (*ast.Node, error) {
	read := document.ParseKramdown
	if c.DataType == "dom" {
		read = document.ParseDOM
	}
	parsed, err := read(x.ctx, *c.Data)
	if err != nil {
		return nil, err
	}
	if parsed.Root.FirstChild == nil {
		parsed.Root.AppendChild(document.NewParagraph())
	}
	x.parsedBytes, x.parsedBlocks = x.parsedBytes+len(*c.Data), x.parsedBlocks+len(document.IDs(parsed.Root))
	if x.parsedBytes > document.MaxBytes || x.parsedBlocks > document.MaxBlocks {
		return nil, problem.New(problem.TooLarge, "together the blocks are over the limit of %d bytes or %d blocks; send them in several calls",
			document.MaxBytes, document.MaxBlocks)
	}
	return parsed.Root, nil
}

// blockEdit is one change that a call makes to a document.
type blockEdit interface {
	// anchor is a block of that document.
	anchor() string
	// apply changes the draft, and says what the reply echoes.
	apply(*exchange, *change.Draft) (echo, error)
}

type batch[Item blockEdit] struct {
	Blocks []Item `json:"blocks" validate:"required,min=1,max=1000,dive,required"`
	ignoredFields
}

func editOne[Edit blockEdit](x *exchange, op *change.Operation, edit Edit) (change.Plan, any, error) {
	return editBlocks(x, op, []Edit{edit})
}

func editBatch[Edit blockEdit](x *exchange, op *change.Operation, edits *batch[Edit]) (change.Plan, any, error) {
	return editBlocks(x, op, edits.Blocks)
}

// editBlocks makes one plan of all the edits, so that they are applied, and undone, together.
func editBlocks[Edit blockEdit](x *exchange, op *change.Operation, edits []Edit) (plan change.Plan, _ any, err error) {
	anchors := make([]string, len(edits))
	for i, edit := range edits {
		anchors[i] = edit.anchor()
	}
	drafts, err := op.Open(x.ctx, anchors...)
	if err != nil {
		return plan, nil, err
	}
	echoes := make([]echo, len(edits))
	for i, edit := range edits {
		if echoes[i], err = edit.apply(x, drafts[i]); err != nil {
			return plan, nil, err
		}
		echoes[i].draft = drafts[i]
	}
	if plan, _, err = op.Edit(x.ctx, content.API, drafts...); err != nil {
		return plan, nil, err
	}
	reply, err := x.transactions(echoes)
	return plan, reply, err
}

// insert puts new blocks at a position.
func (x *exchange) insert(draft *change.Draft, at document.Position, data blockContent) (echo, error) {
	written, err := x.parse(data)
	if err != nil {
		return echo{}, err
	}
	ids, err := document.Insert(draft.Wanted, at, written)
	return echo{action: "insert", blocks: blocksOf(draft.Wanted, ids), nextID: at.NextID}, err
}

type insertion struct {
	blockContent
	NextID     string `json:"nextID,omitzero" validate:"omitempty,id" target:"block W"`
	PreviousID string `json:"previousID,omitzero" validate:"omitempty,id" target:"block W"`
	ParentID   string `json:"parentID,omitzero" validate:"omitempty,id" target:"block W"`
	ignoredFields
}

func (i *insertion) anchor() string { return cmp.Or(i.NextID, i.PreviousID, i.ParentID) }

func (i *insertion) declare(*guard.Request) error {
	if i.anchor() == "" {
		return problem.Invalid(`one of the arguments "nextID", "previousID" and "parentID" is required`)
	}
	return nil
}

func (b *batch[Item]) declare(request *guard.Request) error {
	for _, item := range b.Blocks {
		if more, ok := any(item).(needsDeclarer); ok {
			if err := more.declare(request); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i *insertion) apply(x *exchange, draft *change.Draft) (echo, error) {
	if slices.ContainsFunc([]string{i.PreviousID, i.ParentID}, func(id string) bool { return id != "" && x.grant.Location(id) != x.grant.Location(i.anchor()) }) {
		return echo{}, problem.Invalid("nextID, previousID and parentID are in different documents; send only one")
	}
	if cmp.Or(i.NextID, i.PreviousID) == draft.At.DocumentID() {
		return echo{}, problem.Invalid("%s is a document, beside which no block can stand; send it as parentID", i.anchor())
	}
	at := document.Position{ParentID: i.ParentID}
	if i.NextID != "" {
		at = document.Position{NextID: i.NextID}
	} else if i.PreviousID != "" {
		at = document.Position{PreviousID: i.PreviousID}
	}
	return x.insert(draft, at, i.blockContent)
}

type addition struct {
	blockContent
	ParentID string `json:"parentID" validate:"required,id" target:"block W"`
	ignoredFields
}

func (a *addition) anchor() string { return a.ParentID }

type prepending struct{ addition }

func (p *prepending) apply(x *exchange, draft *change.Draft) (echo, error) {
	return x.insert(draft, document.Position{ParentID: p.ParentID}, p.blockContent)
}

type appending struct{ addition }

func (a *appending) apply(x *exchange, draft *change.Draft) (echo, error) {
	return x.insert(draft, document.Position{ParentID: a.ParentID, AtEnd: true}, a.blockContent)
}

type replacement struct {
	writesBlock
	blockContent
	// LockType refuses data that would make it another type of block.
	LockType bool `json:"lockType,omitzero"`
}

func (r *replacement) anchor() string { return r.ID }

func (r *replacement) apply(x *exchange, draft *change.Draft) (_ echo, err error) {
	written, err := x.parse(r.blockContent)
	if err != nil {
		return echo{}, err
	}
	isDocument := r.ID == draft.At.DocumentID()
	if !isDocument && slices.ContainsFunc(document.Children(written)[1:], func(block *ast.Node) bool { return !document.IsEmpty(block) }) {
		return echo{}, problem.Invalid("the data for block %s holds several blocks, and SiYuan would keep only the first; "+
			"add the others with /api/block/insertBlock", r.ID)
	}
	seen := document.Clone(draft.Wanted)
	if err := x.notes.Content.Show(x.ctx, x.grant, seen); err != nil {
		return echo{}, err
	}
	told, sent := echo{action: "update", id: r.ID}, document.ByID(document.Clone(written))
	if isDocument {
		draft.Wanted, draft.Overwrites, told.action = document.Align(draft.Wanted, seen, written), true, "insert"
	} else if draft.Wanted, err = document.AlignBlock(draft.Wanted, seen, r.ID, written); err != nil {
		return echo{}, err
	}
	replaced := document.Find(draft.Wanted, r.ID)
	if r.LockType && (replaced == nil || replaced.Type != document.Find(seen, r.ID).Type) {
		return echo{}, problem.Invalid("the data would change the type of block %s, which lockType forbids", r.ID)
	}
	if replaced != nil {
		dropOmitted(replaced, sent)
	}
	return told, nil
}

// dropOmitted takes a block that was sent with its own id as complete, as SiYuan does: attributes and sub-items that it leaves out go.
// Aligning alone would keep them, which is right only for a caller who could not have meant to remove them.
func dropOmitted(top *ast.Node, sent map[string]*ast.Node) {
	for _, block := range slices.Collect(document.Blocks(top)) {
		whole := sent[block.ID]
		if whole == nil {
			continue
		}
		for name := range document.Attrs(block) {
			if whole.IALAttr(name) == "" && (strings.HasPrefix(name, "custom-") || slices.Contains(handSetAttributes, name)) {
				block.RemoveIALAttr(name)
			}
		}
		for _, child := range document.Children(block) {
			if block.Type == ast.NodeListItem && child.Type == ast.NodeList && whole.ChildByType(ast.NodeList) == nil {
				child.Unlink()
			}
		}
	}
}

var handSetAttributes = []string{"name", "alias", "memo", "bookmark", "style"}

type deletion struct{ destroysBlock }

func (d *deletion) anchor() string { return d.ID }

func (d *deletion) apply(_ *exchange, draft *change.Draft) (echo, error) {
	if d.ID == draft.At.DocumentID() {
		return echo{}, problem.Invalid("%s is a document, which this call leaves as it is; use /api/filetree/removeDocByID", d.ID)
	}
	return echo{action: "delete", id: d.ID}, document.Remove(draft.Wanted, d.ID)
}

type taskMarker struct {
	writesBlock
	Marker string `json:"marker" validate:"required,len=1,printascii,excludesall=[]"`
}

func (m *taskMarker) anchor() string { return m.ID }

func (m *taskMarker) apply(_ *exchange, draft *change.Draft) (echo, error) {
	item := document.Find(draft.Wanted, m.ID)
	if item.Type != ast.NodeListItem || document.Task(item) == 0 {
		return echo{}, problem.Invalid("block %s is not a task list item", m.ID)
	}
	document.SetTask(item, m.Marker != " ").ChildByType(ast.NodeTaskListItemMarker).ReviveFromMarker(m.Marker[0])
	return echo{action: "update", id: m.ID}, nil
}

type taskMarkers struct {
	Items []*taskMarker `json:"items" validate:"required,min=1,max=1000,dive,required"`
	ignoredFields
}

func markTasks(x *exchange, op *change.Operation, markers *taskMarkers) (change.Plan, any, error) {
	return editBlocks(x, op, markers.Items)
}

func foldBlock(folded bool) planner[writesBlock] {
	return func(x *exchange, op *change.Operation, block *writesBlock) (change.Plan, any, error) {
		plan, err := op.PlanFold(x.ctx, block.ID, folded)
		return plan, nil, err
	}
}

type refTransfer struct {
	FromID   string   `json:"fromID" validate:"required,id" target:"block R"`
	ToID     string   `json:"toID" validate:"required,id" target:"block R"`
	RefIDs   []string `json:"refIDs,omitempty" validate:"max=1000,dive,id" target:"block W"`
	ReloadUI ignored  `json:"reloadUI,omitzero"`
	ignoredFields
}

func (t *refTransfer) declare(request *guard.Request) error {
	if len(t.RefIDs) == 0 {
		request.Every, request.Narrower = audit.Write, "/api/block/transferBlockRef with refIDs"
	}
	return nil
}

func transferRefs(x *exchange, op *change.Operation, transfer *refTransfer) (change.Plan, any, error) {
	plan, err := op.PlanRefTransfer(x.ctx, transfer.FromID, transfer.ToID, transfer.RefIDs)
	return plan, nil, err
}

type blockMove struct {
	destroysBlock
	PreviousID string `json:"previousID,omitzero" validate:"omitempty,id" target:"block W"`
	ParentID   string `json:"parentID,omitzero" validate:"omitempty,id" target:"block W"`
}

func (m *blockMove) anchor() string { return cmp.Or(m.PreviousID, m.ParentID) }

func (m *blockMove) declare(request *guard.Request) error {
	if request.Targets[0].Into = m.anchor(); m.anchor() == "" {
		return problem.Invalid(`one of the arguments "previousID" and "parentID" is required`)
	}
	return nil
}

func moveBlock(x *exchange, op *change.Operation, move *blockMove) (plan change.Plan, _ any, err error) {
	if x.grant.Location(move.ID).DocumentID() == move.ID {
		return plan, nil, problem.Invalid("%s is a document; use /api/filetree/moveDocsByID", move.ID)
	}
	drafts, err := op.Open(x.ctx, move.ID, move.anchor())
	if err != nil {
		return plan, nil, err
	}
	to, blocks := document.Position{ParentID: move.ParentID}, blocksOf(drafts[0].Wanted, []string{move.ID})
	// As in SiYuan, a folded heading takes along what it hides.
	if blocks[0].Type == ast.NodeHeading && blocks[0].IALAttr("fold") == "1" {
		blocks = document.Section(blocks[0])
	}
	if move.PreviousID != "" {
		to = document.Position{PreviousID: move.PreviousID}
	}
	if err := document.Move(blocks, drafts[1].Wanted, to); err != nil {
		return plan, nil, err
	}
	plan, err = op.Move(x.ctx, drafts...)
	return plan, nil, err
}
