package change_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func allowEverywhere(w *world, permissions audit.Permissions) {
	for _, notebook := range w.Owner.Notebooks() {
		w.Allow(notebook.ID, permissions)
	}
}

func TestSnapshotsWithoutAKeyNameTheSetting(t *testing.T) {
	// A real kernel keeps its key from other tests.
	w := servertest.WorldOn(t, kerneltest.OpenSample(t))
	allowEverywhere(w, audit.Full)
	for _, c := range []servertest.Client{w.Client, w.OverMCP()} {
		for tool, arguments := range map[string]args{"create_snapshot": {}, "list_snapshots": {}, "rollback_to_snapshot": {"snapshot_id": "abc"}} {
			c.Tool(tool, arguments).Want(http.StatusBadGateway, "Data repo key")
		}
	}
}

func TestSnapshotsAreMadeListedAndRolledBackTo(t *testing.T) {
	t.Parallel()
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		allowEverywhere(w, audit.Full)
		w.Owner.EnsureRepoKey()
		id := w.Owner.CreateDoc(w.Work, "/plan", "before")
		equal(t, "writes of a dry run", len(writesDuring(w, func() { call(t, w.Client, "create_snapshot", args{"dry_run": true}) })), 0)
		made := call(t, w.Client, "create_snapshot", args{"memo": "a checkpoint"})
		w.Owner.UpdateBlock(id, "after")
		next, again := call(t, w.Client, "create_snapshot", nil), call(t, w.Client, "create_snapshot", nil)
		equal(t, "created at first, after an edit, and after none", fmt.Sprint(made.Created, next.Created, again.Created), "true true false")
		equal(t, "the snapshot that still holds", again.SnapshotID, next.SnapshotID)
		w.Tool("list_snapshots", nil).Want(http.StatusOK, `{"id":"`+made.SnapshotID+`","memo":"a checkpoint"`, "page_count")
		w.Tool("list_snapshots", args{"page_number": 900}).Want(http.StatusOK, `"snapshots":[]`)

		writes := writesDuring(w, func() {
			w.Tool("rollback_to_snapshot", args{"snapshot_id": strings.Repeat("0", 40)}).Want(http.StatusBadRequest, "no snapshot")
			w.Tool("rollback_to_snapshot", args{"snapshot_id": made.SnapshotID, "dry_run": true}).Want(http.StatusOK, "not started")
		})
		equal(t, "writes", fmt.Sprint(writes), "[]")

		w.Tool("rollback_to_snapshot", args{"snapshot_id": made.SnapshotID}).Want(http.StatusOK, `"status":"started"`)
		w.Owner.Eventually("the document is back", func() bool {
			return strings.Contains(string(w.Owner.Raw("/api/block/getBlockKramdown", args{"id": id}).Body), "before")
		})
	})
}

func TestAnUploadNeverReplacesAnAsset(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		id := w.Owner.CreateDoc(w.Work, "/plan", "text")
		upload := func(name string, content any) args {
			return args{"document_id": id, "filename": name, "content": content}
		}
		first := call(t, w.Client, "upload_asset", upload("图表 1.png", []byte("\x89PNG\x00")))
		second := call(t, w.Client, "upload_asset", upload(path.Base(first.Path), []byte("other")))
		equal(t, "the first file", string(w.Owner.Raw("/api/file/getFile", args{"path": "/data/" + first.Path}).Body), "\x89PNG\x00")
		equal(t, "the second file", string(w.Owner.Raw("/api/file/getFile", args{"path": "/data/" + second.Path}).Body), "other")
		equal(t, "whether it links as an image", strings.HasPrefix(first.Markdown, "![图表 1.png](assets/"), true)

		for _, bad := range []args{upload("../a.txt", "aGk="), upload(`C:\a.txt`, "aGk="), upload(".hidden", "aGk="), upload("a.txt", "not Base64!"), upload("a.txt", "")} {
			w.Tool("upload_asset", bad).Want(http.StatusBadRequest)
		}
	})
}
