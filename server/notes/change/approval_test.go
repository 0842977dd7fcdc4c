package change_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
)

var owner = guard.Caller{Owner: true, Surface: guard.Admin, RequestID: "owner", Agent: audit.Agent{ID: policy.AdminName, Name: policy.AdminName}}

func askFor(w *world, letters audit.Permissions) {
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: letters})
}

var operationID = regexp.MustCompile(`op-[0-9a-f]{24}`)

// hold makes a call that must be held, and gives its operation id.
func hold(t testing.TB, c servertest.Client, tool string, arguments args) string {
	t.Helper()
	reply := c.For(t).Tool(tool, arguments).Want(http.StatusAccepted, `"status":"pending_approval"`, "nothing has been changed yet")
	return operationID.FindString(string(reply.Body))
}

// approve gives the reason of a refusal, and "" if the write was applied.
func approve(w *world, t *testing.T, id string) string {
	if _, err := w.Server.Tools().Changes().Approve(t.Context(), owner, id); err != nil {
		return fmt.Sprint(problem.From(err).Reason, " ", err)
	}
	return ""
}

func refusedFor(t *testing.T, refusal, reason string) {
	t.Helper()
	if !strings.HasPrefix(refusal, reason+" ") {
		t.Fatalf("the approval gave %q, and not the reason %s", refusal, reason)
	}
}

func statusOf(t *testing.T, c servertest.Client, id string) string {
	t.Helper()
	var list struct {
		Operations []struct {
			Status string `json:"status"`
		} `json:"operations"`
	}
	c.For(t).Tool("list_operations", args{"operation_id": id}).Into(&list)
	return list.Operations[0].Status
}

func TestEachWriteIsHeldAndThenAppliedOnceAfterARestart(t *testing.T) {
	t.Parallel()
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		calls := everyWrite(t, w, w.Work)
		askFor(w, audit.Write|audit.Destructive)
		ids, before := map[string]string{}, map[string]string{}
		for _, c := range calls {
			before[c.tool] = c.state()
			arguments := with(c.arguments, "idempotency_key", c.tool)
			w.Tool(c.tool, with(arguments, "dry_run", true)).Want(http.StatusOK, `"needs_approval":true`)
			equal(t, "writes of "+c.tool, fmt.Sprint(writesDuring(w, func() { ids[c.tool] = hold(t, w.Client, c.tool, arguments) })), "[]")
			equal(t, "outcome", w.Records(trail.Filter{})[0].Outcome, trail.OutcomeHeld)
			equal(t, "the retry of "+c.tool, hold(t, w.Client, c.tool, arguments), ids[c.tool])
		}
		w.Restart()
		w.Get("/metrics").Want(http.StatusOK, fmt.Sprint("gatewayd_approvals_pending ", len(calls)))
		for _, c := range calls {
			id := ids[c.tool]
			equal(t, "state of held "+c.tool, c.state(), before[c.tool])
			equal(t, "status", statusOf(t, w.Client, id), "pending_approval")
			if diff, err := w.Server.Tools().Changes().Diff(t.Context(), id); err != nil || !strings.Contains(diff, "Work") {
				t.Errorf("the owner sees %s as %q, %v", c.tool, diff, err)
			}
			equal(t, "the approval of "+c.tool, approve(w, t, id), "")
			equal(t, "whether "+c.tool+" was applied", c.state() != before[c.tool], c.undoable)
			equal(t, "status", statusOf(t, w.Client, id), "done")
			writes := writesDuring(w, func() {
				refusedFor(t, approve(w, t, id), "already_decided")
				equal(t, "the retry", call(t, w.Client, c.tool, with(c.arguments, "idempotency_key", c.tool)).OperationID, id)
			})
			equal(t, "writes after the approval", fmt.Sprint(writes), "[]")
			if c.undoable {
				equal(t, "the approval of the undo of "+c.tool, approve(w, t, hold(t, w.Client, "undo_operation", args{"operation_id": id})), "")
				equal(t, "state after undoing "+c.tool, c.state(), before[c.tool])
				equal(t, "status", statusOf(t, w.Client, id), "undone")
			}
		}
		w.Tool("list_operations", args{"operation_id": ids["upload_asset"]}).Want(http.StatusOK, "assets/fresh-")
	})
}

func TestOnlyTheMarkedLetterIsHeld(t *testing.T) {
	w := servertest.NewWorld(t)
	id, page := w.Owner.CreateDoc(w.Work, "/plan", "one"), w.Owner.CreateDoc(w.Work, "/parent/page", "text")
	w.SetRule(audit.Rule{ID: page, Document: true, Permissions: audit.Full, Ask: audit.Write | audit.Destructive})
	hold(t, w.Client, "delete_document", args{"document_id": idsAt(w, w.Work, "/parent")[0], "with_children": true})
	hold(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/parent/page/child", "content": "text"})

	token, err := w.Server.Tokens().Add(policy.NewAgent{Name: "careful", Grants: audit.Grants{w.Work: audit.Full, w.Reference: audit.Full}, Ask: audit.Destructive})
	if err != nil {
		t.Fatal(err)
	}
	call(t, w.As(token), "append_to_document", args{"document_id": id, "content": "two"})
	hold(t, w.As(token), "delete_document", args{"document_id": id})
	w.As(token).Tool("delete_document", args{"document_id": w.Owner.CreateDoc(w.Reference, "/source", "")}).Want(http.StatusForbidden)
}

func TestAnApprovalFailsOnceTheTargetOrTheRulesHaveChanged(t *testing.T) {
	w := servertest.NewWorld(t)
	elsewhere := w.Owner.CreateDoc(w.Work, "/elsewhere", "")
	source := w.Owner.CreateDoc(w.Reference, "/source", "")
	edit := func(id string) { w.Owner.UpdateBlock(stored(w, id).FirstChild.ID, "the owner's") }
	for i, c := range []struct {
		tool, reason string
		change       func(id string)
	}{
		{"update_block", "target_changed", edit},
		{"delete_block", "target_changed", edit},
		{"update_document", "target_changed", func(id string) { ownerAppends(w, id, "the owner's") }},
		{"delete_document", "target_changed", edit},
		{"delete_document", "target_changed", func(id string) { w.Owner.CreateDoc(w.Work, strings.TrimPrefix(whereIs(w, id), w.Work)+"/child", "") }},
		{"append_to_document", "target_changed", func(id string) { ownerMoves(w, id, w.Private) }},
		{"append_to_document", "target_changed", func(id string) { ownerMoves(w, id, elsewhere) }},
		{"append_to_document", "document_locked", func(id string) { lock(w, id) }},
		{"append_to_document", "rules_changed", func(string) { w.Allow(w.Work, audit.Read) }},
		{"append_to_document", "rules_changed", func(id string) { w.AllowPage(id, audit.None) }},
		{"append_to_document", "rules_changed", func(string) { w.Allow(w.Reference, audit.None) }},
	} {
		askFor(w, audit.Write|audit.Destructive)
		id := w.Owner.CreateDoc(w.Work, fmt.Sprint("/d", i), "first\n\nsecond")
		held := hold(t, w.Client, c.tool, map[string]args{
			"update_block":       {"block_id": paragraph(t, w, id, "first"), "content": "fresh"},
			"delete_block":       {"block_id": paragraph(t, w, id, "first")},
			"update_document":    {"document_id": id, "content": "fresh\n\nsecond"},
			"delete_document":    {"document_id": id, "with_children": true},
			"append_to_document": {"document_id": id, "content": "see ((" + source + ` "this"))`},
		}[c.tool])
		c.change(id)
		equal(t, fmt.Sprint("writes in case ", i), fmt.Sprint(writesDuring(w, func() { refusedFor(t, approve(w, t, held), c.reason) })), "[]")
		equal(t, "status", statusOf(t, w.Client, held), "failed")
	}
}

func TestHeldWritesThatDoNotCollideAreAllApplied(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "first\n\nsecond")
	askFor(w, audit.Write)
	create := func(path string) string {
		return hold(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": path, "content": "text"})
	}
	held := []string{
		create("/y/a"), create("/y/b"),
		hold(t, w.Client, "update_block", args{"block_id": paragraph(t, w, id, "first"), "content": "one"}),
		hold(t, w.Client, "insert_block", args{"block_id": paragraph(t, w, id, "second"), "content": "three"}),
	}
	twin := create("/y/a")
	w.Owner.UpdateBlock(paragraph(t, w, id, "second"), "the owner's")
	for _, one := range held {
		equal(t, "the approval", approve(w, t, one), "")
	}
	equal(t, "body", body(w, id), "one\n\nthe owner's\n\nthree")
	equal(t, "whether a taken path was refused", strings.Contains(approve(w, t, twin), "already a document"), true)
	equal(t, "documents", fmt.Sprint(len(idsAt(w, w.Work, "/y")), len(idsAt(w, w.Work, "/y/a")), len(idsAt(w, w.Work, "/y/b"))), "1 1 1")
}

func TestApprovalsAtOnceApplyOnce(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	askFor(w, audit.Write)
	held := hold(t, w.Client, "append_to_document", args{"document_id": id, "content": "once"})
	var applied atomic.Int32
	atOnce(9, func(i int) {
		if i == 0 {
			w.Tool("list_operations", args{"operation_id": held, "wait_seconds": 50}).Want(http.StatusOK, `"status":"done"`, "block_ids")
		} else if approve(w, t, held) == "" {
			applied.Add(1)
		}
	})
	equal(t, "approvals", applied.Load(), 1)
	equal(t, "body", body(w, id), "start\n\nonce")

	var steps []string
	for _, record := range slices.Backward(w.Records(trail.Filter{})) {
		if record.OperationID == held {
			steps = append(steps, fmt.Sprint(record.Agent, " ", record.Operation, " ", record.Outcome))
		}
	}
	equal(t, "the audit log", strings.Join(steps, ", "), "default append_to_document held, admin approve ok, default append_to_document ok")
}

func TestAnApprovalThatCannotReachSiYuanGoesOnWaiting(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	askFor(w, audit.Write)
	held := hold(t, w.Client, "append_to_document", args{"document_id": id, "content": "later"})
	w.Tap.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	equal(t, "whether it was refused", approve(w, t, held) != "", true)
	w.Tap.Intercept(nil)
	equal(t, "the second approval", approve(w, t, held), "")
	equal(t, "body", body(w, id), "start\n\nlater")
}

func TestAWriteAtTheTopOfAClosedNotebookGoesOnWaiting(t *testing.T) {
	w := servertest.NewWorld(t)
	askFor(w, audit.Write)
	held := []string{
		hold(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/new", "content": "later"}),
		hold(t, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "content": "later"}),
	}
	w.Owner.Call("/api/notebook/closeNotebook", args{"notebook": w.Work}, nil)
	for _, id := range held {
		refusedFor(t, approve(w, t, id), "notebook_closed")
		equal(t, "status", statusOf(t, w.Client, id), "pending_approval")
	}
}

func TestAHeldWriteEndsByRejectionExpiryOrRevocation(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	askFor(w, audit.Write)
	bot := w.Agent("bot", audit.Grants{w.Work: audit.Full})
	arguments := args{"document_id": id, "content": "never", "idempotency_key": "k"}
	rejected, revoked := hold(t, w.Client, "append_to_document", arguments), hold(t, bot, "append_to_document", arguments)
	expired := hold(t, w.Client, "append_to_document", with(args{"document_id": id}, "content", "late"))

	bot.Tool("list_operations", args{"operation_id": rejected}).Want(http.StatusForbidden)
	bot.Tool("list_operations", nil).Want(http.StatusOK, revoked).Lacks(rejected)
	undo(t, w.Client, result{OperationID: rejected}).Want(http.StatusConflict, "not changed anything")
	equal(t, "the rejection", w.Server.Tools().Changes().Reject(owner, rejected, "wrong page"), nil)
	w.Tool("list_operations", args{"operation_id": rejected, "wait_seconds": 50}).Want(http.StatusOK, `"rejected"`, "wrong page")
	w.Tool("append_to_document", arguments).Want(http.StatusConflict, "wrong page")
	refusedFor(t, approve(w, t, rejected), "already_decided")

	equal(t, "the revocation", w.Server.Tokens().Revoke("bot"), nil)
	w.Agent("bot", audit.Grants{w.Work: audit.Full})
	equal(t, "whether a revoked agent's write was refused", approve(w, t, revoked) != "", true)

	w.Stop()
	file, err := os.OpenFile(filepath.Join(w.StateDir, "held", expired+".jsonl"), os.O_APPEND|os.O_WRONLY, 0)
	equal(t, "opening the held write", err, nil)
	fmt.Fprintf(file, "\n{\"asked\":%q}", time.Now().Add(-25*time.Hour).Format(time.RFC3339))
	file.Close()
	w.Restart()
	equal(t, "status", statusOf(t, w.Client, expired), "expired")
	equal(t, "whether an expired write was refused", approve(w, t, expired) != "", true)
	equal(t, "body", body(w, id), "start")
	equal(t, "writes that wait", len(w.Server.Tools().Changes().Held()), 0)
}

func TestEachAgentMayHaveOnlySoManyWaiting(t *testing.T) {
	w := servertest.NewWorld(t)
	arguments := args{"document_id": w.Owner.CreateDoc(w.Work, "/"+marker, "start"), "content": marker}
	askFor(w, audit.Write)
	var notices []string
	w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/pushMsg") {
			notices = append(notices, peek(r))
		}
		kernel.ServeHTTP(reply, r)
	})
	for range 50 {
		hold(t, w.Client, "append_to_document", arguments)
	}
	w.Tool("append_to_document", arguments).Want(http.StatusTooManyRequests, "waiting for approval")
	hold(t, w.Agent("other", audit.Grants{w.Work: audit.Full}), "append_to_document", arguments)
	if len(notices) == 0 || strings.Contains(fmt.Sprint(notices), marker) {
		t.Errorf("SiYuan's window was told %q", notices)
	}

	listed := map[string]bool{}
	for page := (result{}); len(listed) == 0 || page.NextCursor != ""; {
		reply := w.Tool("list_operations", args{"cursor": page.NextCursor})
		page = result{}
		reply.Into(&page)
		for _, id := range operationID.FindAllString(string(reply.Body), -1) {
			listed[id] = true
		}
	}
	equal(t, "operations on all pages", len(listed), 50)
}
