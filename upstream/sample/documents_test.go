package sample_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/kerneltest"
)

type file struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Path         string `json:"path"`
	SubFileCount int    `json:"subFileCount"`
}

func (f fixture) list(notebook, path string) []file {
	f.t.Helper()
	return data[struct {
		Files []file `json:"files"`
	}](f, "/api/filetree/listDocsByPath", args{"notebook": notebook, "path": path}).Files
}

func (f fixture) idsAt(notebook, hpath string) []string {
	f.t.Helper()
	return data[[]string](f, "/api/filetree/getIDsByHPath", args{"notebook": notebook, "path": hpath})
}

func (f fixture) listed(notebook kerneltest.Notebook) bool {
	f.t.Helper()
	return slices.Contains(f.Notebooks(), notebook)
}

func TestNotebookHasHiddenDocument(t *testing.T) {
	f := open(t)
	f.Flush()
	equal(t, "owner", f.notebookOf(f.work), f.work)
	equal(t, "indexed documents", f.column("id", "blocks WHERE type = 'd' AND box = '%s'", f.work), []string{f.work})
	equal(t, "listed documents", f.list(f.work, "/"), []file{})
	equal(t, "found by the notebook's name", f.idsAt(f.work, "/Work"), []string{f.work})
	equal(t, "a path under the notebook's name", f.hpath(f.CreateDoc(f.work, "/Work/plan", "")), "/plan")

	f.Call("/api/filetree/renameDocByID", args{"id": f.work, "title": "Job"}, nil)
	f.Call("/api/notebook/renameNotebook", args{"notebook": f.private, "name": "Home"}, nil)
	equal(t, "renamed with its document", f.listed(kerneltest.Notebook{ID: f.work, Name: "Job"}), true)
	equal(t, "renamed", f.listed(kerneltest.Notebook{ID: f.private, Name: "Home"}), true)
}

func TestClosedNotebookIsListedButDoesNotResolve(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.private, "/a", "text")
	f.Flush()
	indexed := func() bool {
		f.Flush()
		return f.column("id", "blocks WHERE id = '%s'", doc) != nil
	}
	f.Call("/api/notebook/closeNotebook", args{"notebook": f.private}, nil)
	f.Eventually("its ids are unknown", func() bool { return f.notebookOf(doc) == "" && !indexed() })
	equal(t, "listed as closed", f.listed(kerneltest.Notebook{ID: f.private, Name: "Private", Closed: true}), true)

	f.Call("/api/notebook/openNotebook", args{"notebook": f.private}, nil)
	f.Eventually("its ids are back", func() bool { return f.notebookOf(doc) == f.private && indexed() })
}

func TestCreateMakesParentsAndTwins(t *testing.T) {
	f := open(t)
	one, twin := f.CreateDoc(f.work, "/a/b", "one"), f.CreateDoc(f.work, "/a/b", "two")
	equal(t, "twins", slices.Sorted(slices.Values(f.idsAt(f.work, "/a/b"))), slices.Sorted(slices.Values([]string{one, twin})))
	parent := f.idsAt(f.work, "/a")[0]
	equal(t, "top level", f.list(f.work, "/"), []file{{parent, "a", "/" + parent + ".sy", 2}})
	byPath := args{"notebook": f.work, "path": f.list(f.work, "/"+parent+".sy")[0].Path}
	equal(t, "title path", data[string](f, "/api/filetree/getHPathByPath", byPath), "/a/b")
}

func TestEighthLevelFailsAndLeavesItsParents(t *testing.T) {
	f := open(t)
	reply := f.Raw("/api/filetree/createDocWithMd", args{"notebook": f.work, "path": "/1/2/3/4/5/6/7/8", "markdown": ""})
	equal(t, "code", reply.Code, -1)
	equal(t, "seventh levels", len(f.idsAt(f.work, "/1/2/3/4/5/6/7")), 1)
}

func TestChildrenFollowRenameMoveAndRemoval(t *testing.T) {
	f := open(t)
	parent, child := f.CreateDoc(f.work, "/a", "text"), f.CreateDoc(f.work, "/a/b", "")
	target := f.CreateDoc(f.private, "/t", "")

	f.Call("/api/filetree/renameDoc", args{"notebook": f.work, "path": "/" + parent + ".sy", "title": "c/d"}, nil)
	equal(t, "after the rename", f.hpath(child), "/cd/b")

	f.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{f.Children(parent)[0].ID}, "toID": target}, nil)
	f.Flush()
	equal(t, "after the move", f.hpath(child), "/t/cd/b")
	equal(t, "in the index", f.column("box", "blocks WHERE root_id = '%s'", child), []string{f.private})

	f.Call("/api/filetree/moveDocs", args{"fromPaths": []string{"/" + target + "/" + parent + ".sy"}, "toNotebook": f.work, "toPath": "/"}, nil)
	equal(t, "after the move back", f.notebookOf(child)+f.hpath(child), f.work+"/cd/b")

	f.Call("/api/filetree/removeDoc", args{"notebook": f.work, "path": "/" + parent + ".sy"}, nil)
	f.Eventually("the child is gone", func() bool {
		f.Flush()
		return f.notebookOf(child) == "" && f.column("id", "blocks WHERE root_id = '%s'", child) == nil
	})
}

func TestDailyNoteFollowsTheSavePath(t *testing.T) {
	f := open(t)
	const savePath = `/journal/{{now | date "2006"}}`
	f.Call("/api/notebook/setNotebookConf", args{"notebook": f.work, "conf": args{"DAILYNOTESAVEPATH": savePath}}, nil)
	contains(t, "conf", string(f.Raw("/api/notebook/getNotebookConf", args{"notebook": f.work}).Data), `"dailyNoteSavePath":"/journal/`)

	f.Call("/api/block/appendDailyNoteBlock", markdown("entry", args{"notebook": f.work}), nil)
	note := data[map[string]string](f, "/api/filetree/createDailyNote", args{"notebook": f.work})["id"]
	equal(t, "path", f.hpath(note), "/journal/"+time.Now().Format("2006"))
	equal(t, "body", f.body(note), []string{"", "entry"})
	contains(t, "attributes", f.Kramdown(note), "custom-dailynote-2")
}

func TestSearchDocsSpansNotebooks(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.private, "/Zebrafish", "")
	f.Flush()
	equal(t, "hits", data[[]map[string]string](f, "/api/filetree/searchDocs", args{"k": "zebraf"}),
		[]map[string]string{{"box": f.private, "boxIcon": "", "hPath": "Private/Zebrafish", "path": "/" + doc + ".sy"}})
}

func TestFilesReachEveryNotebook(t *testing.T) {
	f := open(t)
	doc := f.CreateDoc(f.private, "/a", "marker")
	contains(t, "folder", string(f.Raw("/api/file/readDir", args{"path": "/data/" + f.private}).Data), doc+".sy")
	stored := f.Raw("/api/file/getFile", args{"path": "/data/" + f.work + "/../" + f.private + "/" + doc + ".sy"})
	contains(t, "file", string(stored.Body), "marker")
	missing := f.Raw("/api/file/getFile", args{"path": "/data/missing"})
	equal(t, "a missing file", []int{missing.Status, missing.Code}, []int{http.StatusAccepted, http.StatusNotFound})
}

func (f fixture) upload(dir, name, content string) string {
	f.t.Helper()
	var body bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&body)
	form.WriteField("assetsDirPath", dir)
	part, _ := form.CreateFormFile("file[]", name)
	part.Write([]byte(content))
	form.Close()
	var result struct {
		Stored map[string]string `json:"succMap"`
	}
	reply := f.Post("/api/asset/upload", form.FormDataContentType(), &body)
	if err := json.Unmarshal(reply.Data, &result); err != nil {
		f.t.Fatalf("upload: %s", reply.Body)
	}
	return result.Stored[name]
}

func TestUploadCanReplaceAnAssetOrLeaveTheFolder(t *testing.T) {
	f := open(t)
	stored := f.upload("/assets/", "note.txt", "first "+f.work)
	contains(t, "name", stored, "assets/note-2")
	f.upload("/assets/", strings.TrimPrefix(stored, "assets/"), "second "+f.work)
	equal(t, "content", string(f.Raw("/api/file/getFile", args{"path": "/data/" + stored}).Body), "second "+f.work)

	f.upload("/"+f.private+"/", "stray.txt", "third "+f.work)
	contains(t, "the notebook's folder", string(f.Raw("/api/file/readDir", args{"path": "/data/" + f.private}).Data), "stray-")
}

type snapshot struct {
	ID   string `json:"id"`
	Memo string `json:"memo"`
}

func (f fixture) newestSnapshot() snapshot {
	f.t.Helper()
	return data[struct {
		Snapshots []snapshot `json:"snapshots"`
	}](f, "/api/repo/getRepoSnapshots", args{"page": 1}).Snapshots[0]
}

func TestSnapshotAndRollback(t *testing.T) {
	f := open(t)
	f.EnsureRepoKey()
	kept := f.paragraph(f.work, "/a", "before")
	f.Call("/api/repo/createSnapshot", args{"memo": "wanted"}, nil)
	wanted := f.newestSnapshot()
	equal(t, "memo", wanted.Memo, "wanted")
	f.Call("/api/repo/createSnapshot", args{"memo": "nothing changed"}, nil)
	equal(t, "after a snapshot of the same data", f.newestSnapshot(), wanted)

	if f.Real {
		time.Sleep(time.Second) // the repository tells versions of a file apart by their time in seconds
	}
	f.UpdateBlock(kept, "after")
	later := f.CreateDoc(f.work, "/b", "")
	f.Call("/api/repo/checkoutRepo", args{"id": wanted.ID}, nil)
	f.Eventually("the rollback is over", func() bool {
		f.Flush()
		return f.notebookOf(later) == "" && slices.Equal(f.column("content", "blocks WHERE id = '%s'", kept), []string{"before"})
	})
	equal(t, "newest snapshot", f.newestSnapshot().Memo, "Backup before checkout")
}
