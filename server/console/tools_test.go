package console_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/catalogcache"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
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

// startWithCatalog serves the sample catalog, with pairs of old and new text replaced in it.
func startWithCatalog(t *testing.T, replacements ...string) *servertest.Gateway {
	file := filepath.Join(t.TempDir(), "plugins.json")
	must(t, os.WriteFile(file, []byte(strings.NewReplacer(replacements...).Replace(string(catalogcache.SampleCatalog()))), 0o600))
	kernel := kerneltest.OpenSample(t)
	kernel.CreateNotebook("Work")
	return servertest.Start(t, servertest.Options{KernelURL: kernel.URL, KernelToken: kernel.Token, CatalogFile: file})
}

func TestOnlyTheOwnersResolutionHasTheCatalogsText(t *testing.T) {
	g, need := startWithCatalog(t), args{"task": "transcribe audio recordings"}
	g.Admin().Post("/admin/v1/capabilities/resolve", need).Want(http.StatusOK, "consider-plugin", "Transcribes audio", "matchedTerms")
	g.Tool("capability_resolve", need).Want(http.StatusOK, "consider-plugin").Lacks("Transcribes audio")
	g.Admin().Post("/admin/v1/capabilities/resolve", args{"task": " "}).Want(http.StatusBadRequest, "task")

	log, err := os.ReadFile(filepath.Join(g.StateDir, trail.FileName))
	must(t, err)
	if !bytes.Contains(log, []byte(`"surface":"admin"`)) || bytes.Contains(log, []byte("recordings")) || strings.Contains(g.Log(), "recordings") {
		t.Errorf("the call must be on record without the need: %s", log)
	}
}
