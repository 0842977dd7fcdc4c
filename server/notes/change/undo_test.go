package change_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

func TestEachWriteIsUndoneOnceAndAfterARestart(t *testing.T) {
	t.Parallel()
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		calls := everyWrite(t, w, w.Work)
		before, written := map[string]string{}, map[string]result{}
		for _, c := range calls {
			before[c.tool] = c.state()
		}
		for _, c := range calls {
			written[c.tool] = call(t, w.Client, c.tool, c.arguments)
			equal(t, "whether "+c.tool+" is undoable", written[c.tool].Undoable, c.undoable)
			equal(t, "whether "+c.tool+" says why not", written[c.tool].UndoNote == "", c.undoable)
		}
		w.Restart()
		for _, c := range calls {
			if !c.undoable {
				undo(t, w.Client, written[c.tool]).Want(http.StatusConflict, written[c.tool].UndoNote)
				continue
			}
			arguments := args{"operation_id": written[c.tool].OperationID, "idempotency_key": "undo " + c.tool}
			equal(t, "writes of a dry run", len(writesDuring(w, func() { call(t, w.Client, "undo_operation", with(arguments, "dry_run", true)) })), 0)
			undone := call(t, w.Client, "undo_operation", arguments)
			equal(t, "state after undoing "+c.tool, c.state(), before[c.tool])
			equal(t, "the retry of the undo", call(t, w.Client, "undo_operation", arguments).OperationID, undone.OperationID)
			undo(t, w.Client, written[c.tool]).Want(http.StatusConflict, "already been undone")
			undo(t, w.Client, undone).Want(http.StatusConflict, "itself an undo")
		}
	})
}

func TestUndoRefusesWhenTheTargetHasChanged(t *testing.T) {
	w := servertest.NewWorld(t)
	elsewhere := w.Owner.CreateDoc(w.Work, "/elsewhere", "")
	editBlock := func(r result) { w.Owner.UpdateBlock(r.BlockIDs[0], "the owner's") }
	appendTo := func(r result) { ownerAppends(w, r.DocumentID, "the owner's") }
	rename := func(r result) {
		w.Owner.Call("/api/filetree/renameDocByID", args{"id": r.DocumentID, "title": "the owner's"}, nil)
	}
	label := func(id string) {
		w.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"custom-k": "v"}}, nil)
	}

	for i, c := range []struct {
		tool   string
		change func(result)
	}{
		{"create_document", appendTo},
		{"create_document", rename},
		{"create_document", func(r result) { label(r.DocumentID) }},
		{"create_document", func(r result) { ownerMoves(w, r.DocumentID, elsewhere) }},
		{"create_document", func(r result) {
			w.Owner.CreateDoc(w.Work, strings.TrimPrefix(whereIs(w, r.DocumentID), w.Work)+"/child", "")
		}},
		{"append_to_document", editBlock},
		{"append_to_document", func(r result) { label(r.BlockIDs[0]) }},
		{"append_to_document", func(r result) { ownerMoves(w, r.DocumentID, w.Private) }},
		{"update_document", func(r result) { w.Owner.UpdateBlock(stored(w, r.DocumentID).FirstChild.ID, "the owner's") }},
		{"update_block", editBlock},
		{"insert_block", editBlock},
		{"delete_block", func(r result) { w.Owner.UpdateBlock(r.DocumentID, "all new") }},
		{"rename_document", rename},
		{"move_documents", func(r result) { ownerMoves(w, r.DocumentID, w.Reference) }},
	} {
		id := w.Owner.CreateDoc(w.Work, fmt.Sprint("/d", i), "zeroth\n\nfirst\n\nsecond")
		block := paragraph(t, w, id, "first")
		written := call(t, w.Client, c.tool, map[string]args{
			"create_document":    {"notebook_id": w.Work, "path": fmt.Sprint("/new", i), "content": "fresh"},
			"append_to_document": {"document_id": id, "content": "fresh"},
			"update_document":    {"document_id": id, "content": "zeroth, amended\n\nfirst\n\nsecond"},
			"update_block":       {"block_id": block, "content": "fresh"},
			"insert_block":       {"block_id": block, "content": "fresh"},
			"delete_block":       {"block_id": block},
			"rename_document":    {"document_id": id, "title": "fresh"},
			"move_documents":     {"from_ids": []string{id}, "to_parent_id": elsewhere},
		}[c.tool])
		if written.DocumentID == "" {
			written.DocumentID = id
		}
		c.change(written)
		writes := writesDuring(w, func() { undo(t, w.Client, written).Want(http.StatusConflict, "changed") })
		equal(t, fmt.Sprint("writes in case ", i), fmt.Sprint(writes), "[]")
	}
}

func TestUndoLeavesLaterEditsOfOtherBlocks(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "- a\n- b\n- c\n\nd\n\ne")
	writes := []result{
		call(t, w.Client, "update_block", args{"block_id": paragraph(t, w, id, "a"), "content": "A"}),
		call(t, w.Client, "delete_block", args{"block_id": paragraph(t, w, id, "d")}),
		call(t, w.Client, "append_to_document", args{"document_id": id, "content": "f"}),
		call(t, w.Client, "update_document", args{"document_id": id, "content": "- A\n- b, amended\n- c\n\ne\n\nf"}),
	}
	w.Owner.UpdateBlock(paragraph(t, w, id, "c"), "owner's c")
	ownerAppends(w, id, "owner's end")
	for _, written := range writes {
		undo(t, w.Client, written).Want(http.StatusOK)
	}
	equal(t, "body", body(w, id), "- a\n- b\n- owner's c\n\nd\n\ne\n\nowner's end")
}

func TestOverwritesAreUndoneLastFirst(t *testing.T) {
	w := servertest.NewWorld(t)
	created := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/plan", "content": "# a\n\nb #tag#\n\n- c\n- d\n\n|x|y|\n|---|---|\n|1|2|"})
	writes := []result{created}
	for _, content := range []string{"- d\n- c\n\n# a\n\nb #tag# more", "", "> all **new**"} {
		writes = append(writes, call(t, w.Client, "update_document", args{"document_id": created.DocumentID, "content": content}))
	}
	undo(t, w.Client, writes[1]).Want(http.StatusConflict)
	for i := range writes {
		undo(t, w.Client, writes[len(writes)-1-i]).Want(http.StatusOK)
	}
	equal(t, "place", whereIs(w, created.DocumentID), "")
}

func TestUndoRestoresARefWhoseTargetWasDeletedWithIt(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start\n\ntarget")
	target := paragraph(t, w, id, "target")
	w.Owner.UpdateBlock(paragraph(t, w, id, "start"), "see (("+target+` "below"))`)
	original := withIDs(w, id)
	undo(t, w.Client, call(t, w.Client, "update_document", args{"document_id": id, "content": "# other"})).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)
}

func TestUndoTakesNoIDFromAnotherDocument(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "1. a\n2. b\n3. c\n4. d\n\nend")
	original, last := withIDs(w, id), paragraph(t, w, id, "end")
	undo(t, w.Client, call(t, w.Client, "delete_block", args{"block_id": blockWith(t, w, id, "i", "a")})).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)

	deleted := call(t, w.Client, "delete_block", args{"block_id": last})
	w.Owner.CreateDoc(w.Private, "/diary", "taken over\n{: id=\""+last+"\"}")
	undo(t, w.Client, deleted).Want(http.StatusConflict, "changed")
	equal(t, "place", whereIs(w, last), w.Private+"/diary")
}

func TestUndoingACreationSparesParentsInUse(t *testing.T) {
	w := servertest.NewWorld(t)
	created := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/a/b/c", "content": "text"})
	ownerAppends(w, idsAt(w, w.Work, "/a")[0], "the owner's")
	undo(t, w.Client, created).Want(http.StatusOK)
	equal(t, "documents at /a and /a/b", fmt.Sprint(len(idsAt(w, w.Work, "/a")), len(idsAt(w, w.Work, "/a/b"))), "1 0")
}

func TestOnlyItsAgentOrTheOwnerUndoesAWrite(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	author, other := w.Agent("author", audit.Grants{w.Work: audit.Full}), w.Agent("other", audit.Grants{w.Work: audit.Full})
	written := call(t, author, "append_to_document", args{"document_id": id, "content": "mine"})

	seen := w.Tap.During(func() {
		foreign := undo(t, other, written).Want(http.StatusForbidden).Problem()
		for _, unknown := range []string{"op-" + strings.Repeat("0", 24), "../audit"} {
			refusal := undo(t, other, result{OperationID: unknown}).Problem()
			refusal.RequestID = foreign.RequestID
			equal(t, "the refusal of an unknown id", fmt.Sprint(refusal), fmt.Sprint(foreign))
		}
		w.Allow(w.Work, audit.None)
		undo(t, author, written).Want(http.StatusForbidden, "missing W")
	})
	equal(t, "calls", fmt.Sprint(seen), "[]")

	operation := "/admin/v1/operations/" + written.OperationID
	w.Admin().Get(operation).Want(http.StatusOK, `"agent":"author"`, "append_to_document", id, `"undoable":true`, "+mine", "Work/plan")
	w.Admin().Post(operation+"/undo", nil).Want(http.StatusOK)
	equal(t, "body", body(w, id), "start")
	w.Admin().Get(operation).Want(http.StatusOK, `"undoable":false`)
}

func TestUndoNeedsWhatTheInverseNeeds(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Allow(w.Reference, audit.Read|audit.Write)
	id := w.Owner.CreateDoc(w.Work, "/p/plan", "start")
	created := call(t, w.Client, "create_document", args{"notebook_id": w.Reference, "path": "/new", "content": "text"})
	moved := call(t, w.Client, "move_documents", args{"from_ids": []string{id}, "to_notebook_root": w.Reference})
	for _, written := range []result{created, moved} {
		if written.Undoable || !strings.Contains(written.UndoNote, "needs D") {
			t.Errorf("the result does not say that its agent cannot undo it: %+v", written)
		}
		equal(t, "calls", len(w.Tap.During(func() { undo(t, w.Client, written).Want(http.StatusForbidden, w.Reference, "missing D") })), 0)
	}

	w.Allow(w.Reference, audit.Full)
	w.Allow(w.Work, audit.Read)
	undo(t, w.Client, moved).Want(http.StatusForbidden, w.Work, "missing W")
	w.Allow(w.Work, audit.Write)
	undo(t, w.Client, moved).Want(http.StatusOK)
	equal(t, "place", whereIs(w, id), w.Work+"/p/plan")
}

func TestAPreviewOfSeveralUndosForetellsTheirOutcome(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "one\n\ntwo")
	one, two := paragraph(t, w, id, "one"), paragraph(t, w, id, "two")
	call(t, w.Client, "update_block", args{"block_id": two, "content": "the agent's"})
	w.Owner.UpdateBlock(two, "the owner's")
	made := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/new", "content": "text"}).DocumentID
	for _, content := range []string{"first try", "second try"} {
		call(t, w.Client, "update_block", args{"block_id": one, "content": content})
		call(t, w.Client, "append_to_document", args{"document_id": made, "content": content})
	}
	call(t, w.Client, "delete_document", args{"document_id": made})

	for _, dryRun := range []bool{true, false} {
		outcomes, err := w.Server.Tools().Changes().UndoSince(t.Context(), owner, "default", time.Time{}, nil, dryRun)
		var undone []bool
		for _, outcome := range outcomes {
			undone = append(undone, outcome.Obstacle == nil)
		}
		equal(t, fmt.Sprint("outcomes with dry run ", dryRun), fmt.Sprint(undone, err), "[true true true true true true false] <nil>")
	}
	equal(t, "what is left", body(w, id)+whereIs(w, made), "one\n\nthe owner's")
}

func TestABlockWithARefThatLeadsNowhereCanBeEdited(t *testing.T) {
	w := servertest.NewWorld(t)
	id, secret := borrowing(t, w)
	w.Owner.Call("/api/filetree/removeDocByID", args{"id": secret}, nil)
	read := call(t, w.Client, "get_document_content", args{"document_id": id}).Content
	written := call(t, w.Client, "update_document", args{"document_id": id, "content": strings.Replace(read, "here", "there", 1)})
	w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK, "there").Lacks(marker)
	w.Tool("unified_search", args{"content": marker}).Want(http.StatusOK).Lacks(id)
	undo(t, w.Client, written).Want(http.StatusOK)
	w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK, " here").Lacks(marker)
}
