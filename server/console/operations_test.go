package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/servertest"
)

// appendAsWriter has a named agent add text to a new document.
func appendAsWriter(w *servertest.World, text string) (documentID, operationID string) {
	var result struct {
		OperationID string `json:"operation_id"`
	}
	documentID = w.Owner.CreateDoc(w.Work, "/Plan", "The first line.")
	w.Agent("writer", audit.Grants{w.Work: audit.Read | audit.Write}).
		Tool("append_to_document", args{"document_id": documentID, "content": text}).Into(&result)
	return documentID, result.OperationID
}

func TestOwnerUndoesAWriteWhateverThePermissionsAreNow(t *testing.T) {
	w := servertest.NewWorld(t)
	document, operation := appendAsWriter(w, "An unwanted line.")
	w.Allow(w.Work, audit.None)
	path := "/admin/v1/operations/" + operation
	w.Admin().Get(path).Want(http.StatusOK, "+An unwanted line.", `"agent":"writer"`, `"undoable":true`, `"document_path":"/Plan"`)
	w.Admin().Post(path+"/undo", args{"dry_run": true}).Want(http.StatusBadRequest)

	w.Admin().Post(path+"/undo", nil).Want(http.StatusOK)
	if text := w.Owner.Kramdown(document); strings.Contains(text, "unwanted") || !strings.Contains(text, "The first line.") {
		t.Errorf("after the undo the document is %q", text)
	}
	w.Admin().Get(path).Want(http.StatusOK, `"undone":true`)
	if logged := w.Records(trail.Filter{Operation: "undo_operation", Agent: "admin", Outcome: trail.OutcomeOK}); len(logged) != 1 {
		t.Errorf("on record: %+v", logged)
	}
	w.Admin().Post(path+"/undo", nil).Want(http.StatusConflict)
	w.Admin().Post("/admin/v1/operations/unknown/undo", nil).Want(http.StatusNotFound)
}

// heldAppend has the default agent ask to add text to a new document.
func heldAppend(w *servertest.World, path, text string) (documentID, operationID string) {
	documentID = w.Owner.CreateDoc(w.Work, path, "The first line.")
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Write})
	w.Tool("append_to_document", args{"document_id": documentID, "content": text}).Want(http.StatusAccepted)
	held := w.Server.Tools().Changes().Held()
	return documentID, held[len(held)-1].ID
}

func TestHeldWritesAreListedApprovedOnceAndRejected(t *testing.T) {
	w := servertest.NewWorld(t)
	first, wanted := heldAppend(w, "/First", "Wanted.")
	second, unwanted := heldAppend(w, "/Second", "Unwanted.")
	const operations = "/admin/v1/operations/"
	w.Admin().Get("/admin/v1/approvals").Want(http.StatusOK, wanted, unwanted, `"expires"`)
	w.Admin().Get(operations+wanted).Want(http.StatusOK, "+Wanted.", `"path":"Work/First"`, "pending_approval")
	w.Post(operations+wanted+"/approve", nil).Want(http.StatusForbidden)
	w.Admin().Post(operations+wanted+"/approve", args{"dry_run": true}).Want(http.StatusBadRequest)

	w.Admin().Post(operations+wanted+"/approve", nil).Want(http.StatusOK, `"status":"done"`)
	w.Admin().Post(operations+wanted+"/approve", nil).Want(http.StatusConflict, "already_decided")
	w.Admin().Post(operations+unwanted+"/reject", args{"reason": "Not there."}).Want(http.StatusOK, `"status":"rejected"`)
	w.Admin().Post(operations+unwanted+"/approve", nil).Want(http.StatusConflict, "already_decided")
	w.Admin().Post(operations+"unknown/reject", nil).Want(http.StatusNotFound)
	if strings.Count(w.Owner.Kramdown(first), "Wanted.") != 1 || strings.Contains(w.Owner.Kramdown(second), "Unwanted.") {
		t.Errorf("the documents are %q and %q", w.Owner.Kramdown(first), w.Owner.Kramdown(second))
	}
	w.Tool("list_operations", args{"operation_id": unwanted}).Want(http.StatusOK, "Not there.")
	w.Admin().Get("/admin/v1/approvals").Want(http.StatusOK, `"operations":[]`)
}

// writeThrice has writer edit one document twice, and then another, in which the owner edits what it wrote.
func writeThrice(w *servertest.World) (writer servertest.Client, twice, contested string) {
	twice, contested = w.Owner.CreateDoc(w.Work, "/Twice", "Meet on Monday."), w.Owner.CreateDoc(w.Work, "/Contested", "Original.")
	writer = w.Agent("writer", audit.Grants{w.Work: audit.Full})
	for _, edit := range [][2]string{{twice, "Meet on Tuesday."}, {twice, "Meet on Friday."}, {contested, "The agent's."}} {
		writer.Tool("update_block", args{"block_id": w.Owner.Children(edit[0])[0].ID, "content": edit[1]}).Want(http.StatusOK)
	}
	w.Owner.UpdateBlock(w.Owner.Children(contested)[0].ID, "The owner's.")
	return writer, twice, contested
}

func TestPreviewDoesNotHoldAnAgentsLaterWritesAgainstItsNewDocument(t *testing.T) {
	w := servertest.NewWorld(t)
	request := args{"agent": "default", "since": time.Now(), "dry_run": true}
	for _, path := range []string{"/New", "/New/Child"} {
		w.Tool("create_document", args{"notebook_id": w.Work, "path": path, "content": "One."}).Want(http.StatusOK)
	}
	w.Tool("append_to_document", args{"document_id": "/Work/New/Child", "content": "Two."}).Want(http.StatusOK)
	w.Admin().Post("/admin/v1/undo", request).Want(http.StatusOK, "create_document").Lacks("obstacle")
	delete(request, "dry_run")
	w.Admin().Post("/admin/v1/undo", request).Want(http.StatusOK, `"undone":true`).Lacks("obstacle")
}

func TestAllOfAnAgentsWritesAreUndoneAsPreviewed(t *testing.T) {
	w := servertest.NewWorld(t)
	since := time.Now()
	writer, twice, contested := writeThrice(w)
	w.Tool("append_to_document", args{"document_id": contested, "content": "Another agent's."}).Want(http.StatusOK)
	undo := func(request args, wanted ...string) (ids []string) {
		t.Helper()
		request["agent"], request["since"] = "writer", since
		var list console.OperationList
		w.Admin().Post("/admin/v1/undo", request).Into(&list)
		var got []string
		for _, operation := range list.Operations {
			result := string(operation.Status)
			if operation.Obstacle != nil {
				result = operation.Obstacle.Reason
			}
			got, ids = append(got, operation.Places[0].Path+" "+result), append(ids, operation.ID)
		}
		if !slices.Equal(got, wanted) {
			t.Errorf("%v gave %q, want %q", request, got, wanted)
		}
		return ids
	}

	undo(args{"until": since})
	previewed := undo(args{"dry_run": true}, "Work/Contested target_changed", "Work/Twice done", "Work/Twice done")
	writer.Tool("append_to_document", args{"document_id": twice, "content": "After the preview."}).Want(http.StatusOK)
	undo(args{"operation_ids": previewed}, "Work/Contested target_changed", "Work/Twice undone", "Work/Twice undone")
	for id, texts := range map[string][]string{twice: {"Monday", "After the preview"}, contested: {"The owner's", "Another agent's"}} {
		if stored := w.Owner.Kramdown(id); !strings.Contains(stored, texts[0]) || !strings.Contains(stored, texts[1]) {
			t.Errorf("the document is %q, want %q in it", stored, texts)
		}
	}

	must(t, os.RemoveAll(filepath.Join(w.StateDir, "undo")))
	undo(args{"operation_ids": previewed[:1]}, "Work/Contested not_kept")
	w.Admin().Post("/admin/v1/undo", args{"agent": "writer"}).Want(http.StatusBadRequest, "since")
	w.Admin().Post("/admin/v1/undo", args{"agent": "writer", "since": since, "dryRun": true}).Want(http.StatusBadRequest, "dryRun")
}
