package sample_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatewayd/upstream/kerneltest"
	"gatewayd/upstream/sample"
)

// These cannot run on a real kernel: they need its clock, a workspace that never had a repo key, or the seed.

func seeded(t *testing.T) (demo sample.Demo, post func(path, body string) string) {
	workspace, err := sample.New(sample.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { equal(t, "close", workspace.Close(), nil) })
	if demo, err = workspace.SeedDemo(); err != nil {
		t.Fatal(err)
	}
	return demo, func(path, body string) string {
		recorder := httptest.NewRecorder()
		workspace.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
		return recorder.Body.String()
	}
}

func TestIndexShowsTheOldNotebookUntilTheTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		demo, post := seeded(t)
		lookup := `{"stmt": "SELECT box FROM blocks WHERE id = '` + demo.WorkDoc + `'"}`
		post("/api/filetree/moveDocsByID", `{"fromIDs": ["`+demo.WorkDoc+`"], "toID": "`+demo.Private+`"}`)
		time.Sleep(2 * time.Second)
		contains(t, "getPathByID", post("/api/filetree/getPathByID", `{"id": "`+demo.WorkDoc+`"}`), demo.Private)
		contains(t, "the index before the timer", post("/api/query/sql", lookup), `[{"box":"`+demo.Work+`"}]`)
		time.Sleep(time.Second)
		contains(t, "the index after the timer", post("/api/query/sql", lookup), `[{"box":"`+demo.Private+`"}]`)
	})
}

func TestDemoIsReadyToUse(t *testing.T) {
	demo, post := seeded(t)
	contains(t, "notebooks", post("/api/notebook/lsNotebooks", ""), `[{"id":"`+demo.Work+`","name":"Work"`)
	contains(t, "snapshots", post("/api/repo/getRepoSnapshots", `{"page": 1}`), `"totalCount":1`)
	contains(t, "links that resolve", post("/api/query/sql", `{"stmt": "SELECT count(*) AS n FROM refs JOIN blocks b ON b.id = def_block_id"}`), `"n":4`)
	contains(t, "tags", post("/api/query/sql", `{"stmt": "SELECT content FROM spans"}`), `"content":"备份"`)
}

func TestSnapshotsNeedARepoKey(t *testing.T) {
	k := kerneltest.OpenSample(t)
	contains(t, "create", k.Raw("/api/repo/createSnapshot", args{"memo": "m"}).Msg, "repo key")
	contains(t, "list", k.Raw("/api/repo/getRepoSnapshots", args{"page": 1}).Msg, "repo key")
	equal(t, "checkout", k.Raw("/api/repo/checkoutRepo", args{"id": strings.Repeat("0", 40)}).Code, 0)
}

func TestSQLWritesNoFile(t *testing.T) {
	k := kerneltest.OpenSample(t)
	dir := t.TempDir()
	file := filepath.Join(dir, "copy.db")
	k.Raw("/api/query/sql", args{"stmt": "VACUUM INTO '" + file + "'"})
	k.Raw("/api/query/sql", args{"stmt": "ATTACH '" + file + "' AS other"})
	entries, err := os.ReadDir(dir)
	equal(t, "error", err, nil)
	equal(t, "files", len(entries), 0)
}
