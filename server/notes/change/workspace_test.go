package change_test

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

func allowEverywhere(w *world, permissions audit.Permissions) {
	for _, notebook := range w.Owner.Notebooks() {
		w.Allow(notebook.ID, permissions)
	}
}

func tagsOf(w *world, id string) string {
	var tags []string
	for n := range document.Nodes(stored(w, id)) {
		if n.IsTextMarkType("tag") && !slices.Contains(tags, n.TextMarkTextContent) {
			tags = append(tags, n.TextMarkTextContent)
		}
	}
	return fmt.Sprint(tags)
}

func TestReplacingATagCountsOnlyWhatIsReadable(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		allowEverywhere(w, audit.Write)
		w.Allow(w.Work, audit.Full)
		twice, below := w.Owner.CreateDoc(w.Work, "/a", "a #shared# and #shared#"), w.Owner.CreateDoc(w.Work, "/b", "b #shared/part# #sharedx#")
		hidden := w.Owner.CreateDoc(w.Private, "/c", "c #shared# #shared/"+marker+"#")
		replace := func(old, new string) args { return args{"old_tag": old, "new_tag": new} }

		w.Tool("batch_replace_tag", with(replace("shared", "common"), "dry_run", true)).Want(http.StatusOK, `"changed_documents":2`, "+#common/part#").Lacks(marker)
		equal(t, "tags", tagsOf(w, twice), "[shared]")
		w.Tool("batch_replace_tag", replace("#shared#", "common")).Want(http.StatusOK, `"changed_documents":2`, `"undoable":false`).Lacks(marker)
		equal(t, "tags", tagsOf(w, twice)+tagsOf(w, below)+tagsOf(w, hidden), "[common][common/part sharedx][common common/"+marker+"]")

		w.Tool("batch_replace_tag", replace("common", "bad*[tag")).Want(http.StatusBadRequest, "SiYuan refused", "*")
		w.Tool("batch_replace_tag", replace("common", "#")).Want(http.StatusBadRequest, "empty string")
		w.Tool("batch_replace_tag", args{"old_tag": "common"}).Want(http.StatusBadRequest, "new_tag")
		equal(t, "documents with an absent tag", call(t, w.Client, "batch_replace_tag", replace("absent", "other")).ChangedDocuments, 0)

		equal(t, "documents moved below the tag", call(t, w.Client, "batch_replace_tag", replace("sharedx", "sharedx/old")).ChangedDocuments, 1)
		equal(t, "documents that lose the tag", call(t, w.Client, "batch_replace_tag", replace("common", "")).ChangedDocuments, 1)
		equal(t, "tags", tagsOf(w, twice)+tagsOf(w, below), "[][common/part sharedx/old]")

		interceptWrites(w, func(_ int, reply http.ResponseWriter, _ *http.Request, _ http.Handler) {
			io.WriteString(reply, `{"code":0,"msg":"","data":null}`)
		})
		w.Tool("batch_replace_tag", replace("common", "other")).Want(http.StatusBadGateway, "1 still have it").Lacks(marker)
	})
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
