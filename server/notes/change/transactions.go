package change

import (
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

const (
	// longRun is just below the length from which the kernel takes a transaction for all inserts or all deletes.
	// It then saves much time, but skips the other operations, and looks in one document only.
	longRun = 30
	// maxUpdateWork bounds updates times blocks. The kernel indexes the whole document after each update, at about 10 µs a block.
	maxUpdateWork = 200_000
	// decksAttribute ties a block to flashcard decks. The kernel drops it from a block that is inserted.
	decksAttribute = "custom-riff-decks"
)

// compile gives the kernel transactions that make before into after.
func compile(before, after []*ast.Node) (transactions [][]document.Edit, err error) {
	if thinned := withoutBulk(before[0], after[0]); thinned != nil && len(before) == 1 {
		if transactions, err = compile(before, []*ast.Node{thinned}); err != nil {
			return nil, err
		}
		before = []*ast.Node{thinned}
	}
	edits, err := document.EditsAcross(before, after)
	if err != nil {
		return nil, err
	}
	repairs, err := repairs(edits, forestOf(before...), after)
	return append(transactions, split(append(edits, repairs...), len(before) == 1)...), err
}

// withoutBulk gives before without its changed top-level blocks if there are very many, so that they are deleted and inserted
// anew with their ids. It spares those that a database would forget, and one to keep the document from being empty.
func withoutBulk(before, after *ast.Node) *ast.Node {
	wanted := forestOf(after)
	changed := slices.DeleteFunc(document.Children(before), func(block *ast.Node) bool {
		return wanted[block.ID] == nil || document.IsContainer(block) || block.Type == ast.NodeAttributeView ||
			block.IALAttr("custom-avs") != "" || foldOf(block) != fold{} || sameContent(block, wanted[block.ID])
	})
	if len(changed) <= longRun+2 || len(changed)*len(wanted) < maxUpdateWork {
		return nil
	}
	thinned := document.Clone(before)
	copies := forestOf(thinned)
	for _, block := range changed[1:] {
		copies[block.ID].Unlink()
	}
	return thinned
}

// repairs makes good what the kernel drops from blocks that come back: their decks, and a ref that arrives before its target.
func repairs(edits []document.Edit, old forest, after []*ast.Node) (repairs []document.Edit, err error) {
	wanted := forestOf(after...)
	isNew := func(id string) bool { return wanted[id] != nil && old[id] == nil }
	for _, root := range after {
		for block := range document.Blocks(root) {
			isSent := func(edit document.Edit) bool { return strings.Contains(edit.Data, `data-node-id="`+block.ID) }
			if !document.IsContainer(block) && slices.ContainsFunc(refTargets(block), isNew) && slices.ContainsFunc(edits, isSent) {
				dom, err := document.DOM(block)
				if err != nil {
					return nil, err
				}
				repairs = append(repairs, document.Edit{Action: document.ActionUpdate, ID: block.ID, Data: dom})
			} else if decks := block.IALAttr(decksAttribute); decks != "" && isNew(block.ID) {
				repairs = append(repairs, setAttribute(block.ID, decksAttribute, decks))
			}
		}
	}
	return repairs, nil
}

func setAttribute(id, name, value string) document.Edit {
	return document.Edit{Action: document.ActionSetAttrs, ID: id, Data: string(problem.JSON(map[string]string{name: value}))}
}

// split keeps edits in one transaction, which the kernel saves once, but for long runs of inserts or deletes.
// Such a run gets a transaction of its own if all is in one document, and is otherwise cut short.
func split(edits []document.Edit, oneDocument bool) (transactions [][]document.Edit) {
	for start, end := 0, 0; start < len(edits); {
		run := 1
		for end+run < len(edits) && edits[end+run].Action == edits[end].Action {
			run++
		}
		if action := edits[end].Action; run < longRun || action != document.ActionInsert && action != document.ActionDelete {
			if end += run; end == len(edits) {
				return append(transactions, edits[start:])
			}
			continue
		}
		if start < end {
			transactions = append(transactions, edits[start:end])
		}
		size := run
		if !oneDocument {
			size = longRun
		}
		transactions = slices.AppendSeq(transactions, slices.Chunk(edits[end:end+run], size))
		start, end = end+run, end+run
	}
	return transactions
}
