package change_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/servertest"
	"gatewayd/server/tools"
)

// toolCall is a valid call on a fresh document of its own.
type toolCall struct {
	tool      string
	arguments args
	// needs is what the call needs on the document's notebook.
	needs    audit.Permissions
	undoable bool
	// state is all that the call could change.
	state func() string
}

// everyWrite has a call for each tool that changes one notebook.
func everyWrite(t *testing.T, w *world, notebook string) (calls []toolCall) {
	parent := w.Owner.CreateDoc(notebook, "/parent", "")
	add := func(tool string, needs audit.Permissions, undoable bool, arguments func(document, block string) args) {
		id := w.Owner.CreateDoc(notebook, "/"+tool, "first\n\nsecond")
		calls = append(calls, toolCall{tool, arguments(id, paragraph(t, w, id, "first")), needs, undoable, func() string {
			var daily string
			if tool == "append_to_daily_note" {
				var note struct {
					ID string `json:"id"`
				}
				w.Owner.Call("/api/filetree/createDailyNote", args{"notebook": notebook}, &note)
				daily = body(w, note.ID)
			}
			if whereIs(w, id) == "" {
				return "gone"
			}
			return fmt.Sprint(whereIs(w, id), withIDs(w, id), idsAt(w, notebook, "/new"), idsAt(w, notebook, "/new/child"), daily)
		}})
	}
	const write, destroy = audit.Write, audit.Destructive
	add("create_document", write, true, func(_, _ string) args { return args{"notebook_id": notebook, "path": "/new/child", "content": "fresh"} })
	add("append_to_document", write, true, func(id, _ string) args { return args{"document_id": id, "content": "fresh\n\n- a\n- b"} })
	add("append_to_daily_note", write, true, func(_, _ string) args { return args{"notebook_id": notebook, "content": "- fresh"} })
	add("update_document", write, true, func(id, _ string) args { return args{"document_id": id, "content": "second\n\nfresh"} })
	add("insert_block", write, true, func(_, block string) args { return args{"previous_id": block, "content": "fresh"} })
	add("update_block", write, true, func(_, block string) args { return args{"block_id": block, "content": "fresh"} })
	add("rename_document", write, true, func(id, _ string) args { return args{"document_id": id, "title": "fresh"} })
	add("set_attributes", write, true, func(_, block string) args { return args{"block_id": block, "attributes": args{"memo": "fresh"}} })
	add("move_documents", write|destroy, true, func(id, _ string) args { return args{"from_ids": []string{id}, "to_parent_id": parent} })
	add("delete_block", destroy, true, func(_, block string) args { return args{"block_id": block} })
	add("delete_document", destroy, true, func(id, _ string) args { return args{"document_id": id} })
	add("upload_asset", write, false, func(id, _ string) args { return args{"document_id": id, "filename": "fresh.txt", "content": "aGk="} })
	return calls
}

func TestEveryWritingToolIsCovered(t *testing.T) {
	w := servertest.NewWorld(t)
	covered := []string{"undo_operation", "batch_replace_tag", "create_snapshot", "rollback_to_snapshot",
		"replace_text", "move_blocks", "set_task", "edit_database"} // by tests of their own
	for _, c := range everyWrite(t, w, w.Work) {
		covered = append(covered, c.tool)
	}
	for _, tool := range w.Server.Tools().All() {
		if tool.Effect != tools.ReadOnly && !slices.Contains(covered, tool.Name) {
			t.Errorf("everyWrite has no call of %s", tool.Name)
		}
	}
}

func TestADeniedWriteNeverReachesTheKernel(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		denied := func(c servertest.Client, tool string, arguments args, texts ...string) {
			t.Helper()
			for _, dryRun := range []bool{false, true} {
				seen := w.Tap.During(func() {
					c.Tool(tool, with(arguments, "dry_run", dryRun)).Want(http.StatusForbidden, append(texts, "permission_denied", tool)...)
				})
				equal(t, "calls for "+tool, fmt.Sprint(seen), "[]")
			}
		}
		for _, c := range everyWrite(t, w, w.Reference) {
			for _, letter := range []audit.Permissions{audit.Write, audit.Destructive} {
				if c.needs.Has(letter) {
					w.Allow(w.Reference, audit.Full&^letter)
					denied(w.Client, c.tool, c.arguments, w.Reference, "missing "+letter.String())
				}
			}
		}
		snapshot := args{"snapshot_id": strings.Repeat("0", 40)}
		denied(w.Client, "batch_replace_tag", args{"old_tag": "a", "new_tag": "b"}, w.Private)
		denied(w.Client, "rollback_to_snapshot", snapshot, w.Private)
		blind := w.Agent("blind", audit.Grants{w.Work: audit.Write})
		denied(blind, "create_snapshot", args{})
		equal(t, "calls", len(w.Tap.During(func() { blind.Tool("list_snapshots", nil).Want(http.StatusForbidden) })), 0)
	})
}

func TestADryRunShowsTheChangeAndMakesNone(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, c := range everyWrite(t, w, w.Work) {
		var preview result
		before, arguments := c.state(), with(c.arguments, "idempotency_key", c.tool)
		writes := writesDuring(w, func() { preview = call(t, w.Client, c.tool, with(arguments, "dry_run", true)) })
		equal(t, "writes of "+c.tool, fmt.Sprint(writes), "[]")
		equal(t, "state after "+c.tool, c.state(), before)
		if !preview.DryRun || preview.OperationID != "" || preview.Undoable != c.undoable || !strings.Contains(preview.Diff, "@@") {
			t.Errorf("%s: %+v", c.tool, preview)
		}
		equal(t, "outcome", w.Records(trail.Filter{})[0].Outcome, trail.OutcomeDryRun)
		equal(t, "whether the key was still free", len(writesDuring(w, func() { call(t, w.Client, c.tool, arguments) })) > 0, true)
	}
}

func TestARetryGetsTheFirstResult(t *testing.T) {
	w := servertest.NewWorld(t)
	calls := everyWrite(t, w, w.Work)
	first := map[string]string{}
	for _, c := range calls {
		first[c.tool] = string(w.Tool(c.tool, with(c.arguments, "idempotency_key", c.tool)).Want(http.StatusOK).Body)
	}
	w.Restart()
	for _, c := range calls {
		writes := writesDuring(w, func() {
			again := w.Post("/v1/tools/"+c.tool, c.arguments, "Idempotency-Key", c.tool)
			equal(t, "the retry of "+c.tool, string(again.Body), first[c.tool])
		})
		equal(t, "writes of "+c.tool, fmt.Sprint(writes), "[]")
		if record := w.Records(trail.Filter{})[0]; record.Outcome != trail.OutcomeReplayed || !strings.Contains(first[c.tool], record.OperationID) {
			t.Errorf("%s was recorded as %+v", c.tool, record)
		}
	}
	w.Allow(w.Work, audit.Read)
	for _, c := range calls {
		w.Tool(c.tool, with(c.arguments, "idempotency_key", c.tool)).Want(http.StatusForbidden, w.Work)
	}
}

func TestAKeyBelongsToOneCallOfOneAgent(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	arguments := args{"document_id": id, "content": "once", "idempotency_key": "k"}
	results := make([]result, 8)
	atOnce(len(results), func(i int) { results[i] = call(t, w.Client, "append_to_document", arguments) })
	for _, one := range results {
		equal(t, "result", fmt.Sprint(one), fmt.Sprint(results[0]))
	}
	w.Tool("append_to_document", args{"document_id": id, "content": "other", "idempotency_key": "k"}).Want(http.StatusConflict, "idempotency key")
	w.Tool("update_document", arguments).Want(http.StatusConflict, "idempotency key")
	equal(t, "body", body(w, id), "start\n\nonce")

	call(t, w.Agent("second", audit.Grants{w.Work: audit.Full}), "append_to_document", arguments)
	equal(t, "body", body(w, id), "start\n\nonce\n\nonce")
}

func TestAWriteThatDidNothingIsAFailureAndCanBeRetried(t *testing.T) {
	w := servertest.NewWorld(t)
	const forged = `[{"doOperations":[{"action":"insert","id":"20200101000000-forged0","data":""}]}]`
	for _, c := range everyWrite(t, w, w.Work) {
		before, arguments := c.state(), with(c.arguments, "idempotency_key", c.tool)
		for _, data := range []string{"null", forged} {
			interceptWrites(w, func(_ int, reply http.ResponseWriter, r *http.Request, _ http.Handler) {
				if strings.Contains(r.URL.Path, "/block/") {
					io.WriteString(reply, `{"code":0,"msg":"","data":`+data+`}`)
				} else {
					io.WriteString(reply, `{"code":0,"msg":"","data":null}`)
				}
			})
			w.Tool(c.tool, arguments).Want(http.StatusBadGateway, "SiYuan accepted").Lacks("operation_id")
		}
		w.Tap.Intercept(nil)
		equal(t, "state after "+c.tool, c.state(), before)
		call(t, w.Client, c.tool, arguments)
	}
}

func TestNothingIsWrittenWithoutAnUndoRecord(t *testing.T) {
	w := servertest.NewWorld(t)
	blocked := filepath.Join(w.StateDir, "undo")
	if err := os.WriteFile(blocked, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	calls := everyWrite(t, w, w.Work)
	for _, c := range calls {
		writes := writesDuring(w, func() { w.Tool(c.tool, c.arguments).Want(http.StatusServiceUnavailable, "storage_unavailable") })
		equal(t, "writes of "+c.tool, fmt.Sprint(writes), "[]")
	}

	os.Remove(blocked)
	interceptWrites(w, func(_ int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if records, _ := os.ReadDir(blocked); len(records) != 1 {
			t.Errorf("the kernel was called with %d records on disk", len(records))
		}
		os.RemoveAll(blocked)
		kernel.ServeHTTP(reply, r)
	})
	if written := call(t, w.Client, calls[1].tool, calls[1].arguments); written.Undoable || len(written.BlockIDs) != 2 {
		t.Errorf("a write whose outcome could not be stored gave %+v", written)
	}
}

func TestACallerThatHangsUpDoesNotAbortItsWrite(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "# one\n\ntwo")
	arrived, release := holdFirstWrite(w)
	defer release()
	arguments := `{"document_id":"` + id + `","content":"> new\n\n# one more","idempotency_key":"k"}`
	ctx, hangUp := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, w.URL+"/v1/tools/update_document", strings.NewReader(arguments))
	request.Header.Set("Authorization", "Token "+w.Token)
	go func() {
		<-arrived
		hangUp()
	}()
	if _, err := http.DefaultClient.Do(request); err == nil {
		t.Fatal("the call was answered while the kernel was held")
	}
	release()

	w.Tool("update_document", arguments).Want(http.StatusOK, `"undoable":true`)
	equal(t, "body", body(w, id), "> new\n\n# one more")
}

func TestTheNotebookIsCheckedAgainAfterAWait(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, tool := range []string{"append_to_document", "update_document"} {
		id := w.Owner.CreateDoc(w.Work, "/"+tool, "start")
		arrived, release := holdFirstWrite(w)
		atOnce(3, func(i int) {
			switch i {
			case 0:
				w.Tool("append_to_document", args{"document_id": id, "content": "first"})
			case 1:
				<-arrived
				w.Tool(tool, args{"document_id": id, "content": "late"}).Want(http.StatusConflict, "moved")
			case 2:
				defer release()
				<-arrived
				awaitAdmitted(w, id, 2)
				ownerMoves(w, id, w.Private)
				time.Sleep(50 * time.Millisecond) // as long as a real write holds the turn
			}
		})
		equal(t, "whether the late write was made", strings.Contains(body(w, id), "late"), false)
	}
}

// awaitAdmitted returns once so many calls on a target have been allowed.
func awaitAdmitted(w *world, target string, count int) {
	w.Owner.Eventually("the calls are admitted", func() bool {
		requests := map[string]bool{}
		for _, record := range w.Records(trail.Filter{}) {
			if slices.Contains(record.Targets, target) {
				requests[record.RequestID] = true
			}
		}
		return len(requests) >= count
	})
}
