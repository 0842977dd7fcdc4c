package proxy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

type blockContent struct {
	Data     *string `json:"data" validate:"required"`
	DataType string  `json:"dataType" validate:"required,oneof=markdown dom"`
}

func (c blockContent) at(host string) []piece {
	return []piece{{text: c.Data, format: kramdown.FormatOf(c.DataType), host: host}}
}

type insertion struct {
	blockContent
	NextID     string `json:"nextID,omitzero" validate:"omitempty,id" target:"block W"`
	PreviousID string `json:"previousID,omitzero" validate:"omitempty,id" target:"block W"`
	ParentID   string `json:"parentID,omitzero" validate:"omitempty,id" target:"block W"`
	ignoredFields
}

func (i *insertion) pieces() []piece {
	pieces := i.at(cmp.Or(i.NextID, i.PreviousID, i.ParentID))
	pieces[0].alsoBeside = []string{i.PreviousID, i.ParentID}
	return pieces
}

func (i *insertion) declare(*guard.Request) error {
	if i.NextID+i.PreviousID+i.ParentID == "" {
		return problem.Invalid(`one of the arguments "nextID", "previousID" and "parentID" is required`)
	}
	return nil
}

type addition struct {
	blockContent
	ParentID string `json:"parentID" validate:"required,id" target:"block W"`
	ignoredFields
}

func (a *addition) pieces() []piece { return a.at(a.ParentID) }

type dailyAddition struct {
	writesNotebook
	blockContent
}

func (a *dailyAddition) pieces() []piece { return a.at("") }

type replacement struct {
	writesBlock
	blockContent
}

func (r *replacement) pieces() []piece {
	pieces := r.at(r.ID)
	pieces[0].replaces = true
	return pieces
}

type batch[Item carrying] struct {
	Blocks []Item `json:"blocks" validate:"required,min=1,max=1000,dive,required"`
	ignoredFields
}

func (b *batch[Item]) pieces() (pieces []piece) {
	for _, item := range b.Blocks {
		pieces = append(pieces, item.pieces()...)
	}
	return pieces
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

// cleanContent turns each text of the arguments into what may be stored.
func (x *exchange) cleanContent(arguments carrying) (err error) {
	for _, one := range arguments.pieces() {
		var to notes.Destination
		if one.host != "" {
			to.DocumentID = x.grant.Location(one.host).DocumentID()
		}
		if slices.ContainsFunc(one.alsoBeside, func(id string) bool { return id != "" && x.grant.Location(id).DocumentID() != to.DocumentID }) {
			return problem.Invalid("nextID, previousID and parentID are in different documents, and SiYuan would pick one by chance; send only one")
		}
		if one.replaces {
			if to.Replaced, err = x.kernel.Kramdown(x.ctx, one.host); err != nil {
				return err
			}
		}
		if *one.text, err = x.notes.Clean(x.ctx, x.grant, *one.text, one.format, to); err != nil {
			return err
		}
		if one.replaces && one.host != to.DocumentID && one.format == kramdown.Markdown && hasSecondBlock(*one.text) {
			return problem.Invalid("the data for block %s holds several blocks, and SiYuan would keep only the first; add the others with /api/block/insertBlock", one.host)
		}
	}
	return nil
}

func hasSecondBlock(markdown string) bool {
	blocks := kramdown.ParseMarkdown(markdown).Blocks
	return len(blocks) > 1 && slices.ContainsFunc(blocks[1:], func(block kramdown.Block) bool { return !block.IsEmpty() })
}

// transaction is the kernel's echo of a block write.
type transaction struct {
	Operations []operation `json:"doOperations"`
	Rest       jsonObject  `json:",embed"`
}

type operation struct {
	Action string         `json:"action"`
	ID     string         `json:"id"`
	Data   jsontext.Value `json:"data"`
	Rest   jsonObject     `json:",embed"`
}

func (o operation) deletes() bool { return o.Action == "delete" }

// witness is a block that exists if the operation was applied. A list that is added to a list leaves only its items.
func (o operation) witness() string {
	var dom string
	if json.Unmarshal(o.Data, &dom, kernelJSON) == nil && o.ID != "" {
		if opening, _, _ := strings.Cut(dom, ">"); strings.Contains(opening, `data-type="NodeList"`) {
			if ids := kramdown.Scan(dom, kramdown.DOM).IDs; len(ids) > 1 {
				return ids[1]
			}
		}
	}
	return o.ID
}

// writeBlocks forwards any call that the kernel echoes as transactions, and looks whether they were applied.
func writeBlocks[Arguments any](x *exchange, arguments *Arguments) error {
	if content, ok := any(arguments).(carrying); ok {
		if err := x.cleanContent(content); err != nil {
			return err
		}
	}
	echo, err := fetch[[]transaction](x, arguments)
	if err != nil {
		return err
	}
	var written []string
	for _, one := range echo {
		for _, operation := range one.Operations {
			if !operation.deletes() {
				written = append(written, operation.witness())
			}
		}
	}
	if len(written) == 0 {
		return x.nothingHappened("wrote nothing")
	}
	if err := x.confirmExistence(true, "did not write every block; read the document to see which are there", written...); err != nil {
		return err
	}
	return x.answerEcho(echo)
}

// answerEcho hides what an echo repeats of stored text: anchors that the kernel filled in and, without R, all of it.
func (x *exchange) answerEcho(echo []transaction) error {
	if x.readsAllTargets() {
		if shown, err := x.hideIn(echo, kramdown.DOM); err == nil {
			return x.answer(shown)
		}
		// The write has happened, so a failed look costs only the echo.
	}
	for i := range echo {
		if len(echo[i].Operations) > 1 {
			echo[i].Operations = slices.DeleteFunc(echo[i].Operations, operation.deletes)
		}
		for j := range echo[i].Operations {
			echo[i].Operations[j].Data = jsontext.Value(`""`)
			delete(echo[i].Operations[j].Rest, "retData")
		}
	}
	return x.answer(echo)
}

func (x *exchange) readsAllTargets() bool {
	return !slices.ContainsFunc(x.request.Targets, func(target guard.Target) bool {
		return target.ID != "" && !x.grant.CanRead(cmp.Or(x.grant.Location(target.ID).Notebook, target.ID))
	})
}

func deleteBlock(x *exchange, arguments *destroysBlock) error {
	if x.grant.Location(arguments.ID).DocumentID() == arguments.ID {
		return problem.Invalid("%s is a document, which this call leaves as it is; use /api/filetree/removeDocByID", arguments.ID)
	}
	echo, err := fetch[[]transaction](x, arguments)
	if err != nil {
		return err
	}
	// The kernel replies first and deletes later.
	if err := x.kernel.Settle(x.ctx); err != nil {
		return unconfirmed(err)
	}
	if err := x.confirmExistence(false, "the block is still there", arguments.ID); err != nil {
		return err
	}
	return x.answerEcho(echo)
}

type blockMove struct {
	destroysBlock
	PreviousID string `json:"previousID,omitzero" validate:"omitempty,id" target:"block W"`
	ParentID   string `json:"parentID,omitzero" validate:"omitempty,id" target:"block W"`
}

func (m *blockMove) declare(*guard.Request) error {
	if m.PreviousID+m.ParentID == "" {
		return problem.Invalid(`one of the arguments "previousID" and "parentID" is required`)
	}
	return nil
}

func moveBlock(x *exchange, move *blockMove) error {
	anchor := cmp.Or(move.PreviousID, move.ParentID)
	from, to := x.grant.Location(move.ID), x.grant.Location(anchor)
	if from.DocumentID() == move.ID {
		return problem.Invalid("%s is a document; use /api/filetree/moveDocsByID", move.ID)
	}
	if from == to {
		text, err := x.kernel.Kramdown(x.ctx, move.ID)
		if err != nil {
			return err
		}
		if _, inside := kramdown.Parse(text).Find(anchor); inside {
			return problem.Invalid("a block cannot be moved into itself")
		}
	}
	return x.relayMove(move, []string{move.ID}, func(now upstream.Location) bool { return now == to })
}

type taskMarker struct {
	writesBlock
	Marker string `json:"marker" validate:"required,len=1"`
}

type taskMarkers struct {
	Items []taskMarker `json:"items" validate:"required,min=1,max=1000,dive"`
	ignoredFields
}

type refTransfer struct {
	FromID   string   `json:"fromID" validate:"required,id" target:"block R"`
	ToID     string   `json:"toID" validate:"required,id" target:"block R"`
	RefIDs   []string `json:"refIDs,omitempty" validate:"max=1000,dive,id" target:"block W"`
	ReloadUI *bool    `json:"reloadUI,omitzero"`
	ignoredFields
}

func (t *refTransfer) declare(request *guard.Request) error {
	if len(t.RefIDs) == 0 {
		request.Every = audit.Write
	}
	return nil
}
