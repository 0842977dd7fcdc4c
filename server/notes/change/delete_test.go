package change_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

func setAttributes(w *world, id string, attributes args) {
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": attributes}, nil)
}

func lock(w *world, id string) { setAttributes(w, id, args{"custom-sy-readonly": "true"}) }

func TestADeletedSubtreeComesBackWhole(t *testing.T) {
	w := servertest.NewWorld(t)
	top := w.Owner.CreateDoc(w.Work, "/shelf/top", "# Head\n{: name=\"h\"}\n\n- [ ] task `<b>`")
	ids := []string{top, w.Owner.CreateDoc(w.Work, "/shelf/top/a", "findable"), w.Owner.CreateDoc(w.Work, "/shelf/top/a/deep & <hidden>", "text")}
	ownerAppends(w, top, "see (("+ids[2]+` "below"))`)
	setAttributes(w, ids[2], args{"custom-hidden": "true", "tags": "t", "icon": "1f600"})
	linking := w.Owner.CreateDoc(w.Reference, "/linking", "(("+paragraph(t, w, ids[1], "findable")+` "there"))`)
	w.Owner.CreateDoc(w.Private, "/"+marker, "(("+top+` "there"))`)
	state := func() (all string) {
		for _, id := range ids {
			all += whereIs(w, id) + string(document.Store(stored(w, id))) + "\n"
		}
		return all
	}
	before := state()

	w.Tool("delete_document", args{"document_id": ids[1]}).Want(http.StatusConflict, "with_children")
	arguments := args{"document_id": top, "with_children": true}
	w.Tool("delete_document", with(arguments, "dry_run", true)).Want(http.StatusOK, "-Work/shelf/top/a/deep & <hidden>", linking).Lacks(marker)
	var deleted result
	w.Tool("delete_document", arguments).Want(http.StatusOK, append(ids, linking, `"undoable":true`)...).Lacks(marker).Into(&deleted)
	equal(t, "place", whereIs(w, ids[2]), "")
	path, _ := w.Server.Tools().Changes().DeletedPath(ids[1])
	equal(t, "the name of a deleted document", path, "/shelf/top/a")

	undo(t, w.Client, deleted).Want(http.StatusOK)
	equal(t, "the subtree", state(), before)
	w.Tool("unified_search", args{"content": "findable"}).Want(http.StatusOK, ids[1])
	w.Tool("get_backlinks", args{"block_id": ids[2]}).Want(http.StatusOK, top)
	call(t, w.Client, "append_to_document", args{"document_id": ids[2], "content": "more"})

	deleted = call(t, w.Client, "delete_document", arguments)
	w.Owner.Call("/api/filetree/removeDocByID", args{"id": idsAt(w, w.Work, "/shelf")[0]}, nil)
	undo(t, w.Client, deleted).Want(http.StatusConflict, "changed")
}

func TestARestoredDocumentHasItsPlaceInTheOrder(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("only the real kernel keeps a custom order")
	}
	var paths []string
	for _, title := range []string{"a", "b", "c"} {
		paths = append(paths, "/"+w.Owner.CreateDoc(w.Work, "/"+title, "")+".sy")
	}
	w.Owner.Call("/api/filetree/changeSort", args{"notebook": w.Work, "paths": []string{paths[2], paths[0], paths[1]}}, nil)
	undo(t, w.Client, call(t, w.Client, "delete_document", args{"document_id": idsAt(w, w.Work, "/a")[0]})).Want(http.StatusOK)
	var listing struct {
		Files []struct {
			Name string `json:"name"`
		} `json:"files"`
	}
	w.Owner.Call("/api/filetree/listDocsByPath", args{"notebook": w.Work, "path": "/", "sort": 6}, &listing)
	equal(t, "order", fmt.Sprint(listing.Files), "[{c} {a} {b}]")
}

func TestADeletionWhoseRecordWouldNotFitIsRefused(t *testing.T) {
	t.Parallel()
	kernel := kerneltest.OpenSample(t)
	w := &world{Owner: kernel, Work: kernel.CreateNotebook("Work")}
	w.Gateway = servertest.Start(t, servertest.Options{KernelURL: kernel.URL, KernelToken: kernel.Token,
		Config: `{"notebooks": [], "gateway": {"undo": {"maxBytes": 16777216}}}`})
	w.Allow(w.Work, audit.Full)
	for i := range 9 {
		w.Owner.CreateDoc(w.Work, fmt.Sprint("/large/", i), "```\n"+strings.Repeat("x", 1<<20)+"\n```")
	}
	id := idsAt(w, w.Work, "/large")[0]
	w.Tool("delete_document", args{"document_id": id, "with_children": true}).Want(http.StatusRequestEntityTooLarge, "nothing was changed")
	equal(t, "place", whereIs(w, id), w.Work+"/large")
}

func TestDeletingAParentDoesNotGetRoundAPageRule(t *testing.T) {
	w := servertest.NewWorld(t)
	page := w.Owner.CreateDoc(w.Work, "/parent/"+marker, marker)
	for _, permissions := range []audit.Permissions{audit.None, audit.Read | audit.Write} {
		w.AllowPage(page, permissions)
		writes := writesDuring(w, func() {
			reply := w.Tool("delete_document", args{"document_id": idsAt(w, w.Work, "/parent")[0], "with_children": true}).Want(http.StatusForbidden)
			if permissions == audit.None {
				reply.Lacks(marker, page)
			}
		})
		equal(t, "writes", len(writes), 0)
	}

	created := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/new", "content": ""})
	ownerMoves(w, page, created.DocumentID)
	undo(t, w.Client, created).Want(http.StatusForbidden)
	equal(t, "place", whereIs(w, page), w.Work+"/new/"+marker)
}

func TestALockedDocumentIsNotWritten(t *testing.T) {
	w := servertest.NewWorld(t)
	calls := everyWrite(t, w, w.Work)
	earlier := call(t, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "content": "text"})
	lock(w, earlier.DocumentID)
	child := w.Owner.CreateDoc(w.Work, "/open/locked", "")
	lock(w, child)
	for _, c := range calls {
		lock(w, idsAt(w, w.Work, "/"+c.tool)[0])
	}
	writes := writesDuring(w, func() {
		for _, c := range calls[1:] {
			w.Tool(c.tool, c.arguments).Want(http.StatusForbidden, "document_locked")
		}
		undo(t, w.Client, earlier).Want(http.StatusForbidden, "document_locked")
		w.Tool("delete_document", args{"document_id": idsAt(w, w.Work, "/open")[0], "with_children": true}).Want(http.StatusForbidden, child)
	})
	equal(t, "writes", fmt.Sprint(writes), "[]")
}

func TestUndoSaysThatANotebookIsClosed(t *testing.T) {
	w := servertest.NewWorld(t)
	var writes []result
	for _, c := range everyWrite(t, w, w.Work) {
		if c.undoable {
			writes = append(writes, call(t, w.Client, c.tool, c.arguments))
		}
	}
	w.Owner.Call("/api/notebook/closeNotebook", args{"notebook": w.Work}, nil)
	w.Owner.Eventually("the notebook is closed", func() bool {
		return w.Owner.Raw("/api/filetree/getPathByID", args{"id": writes[0].DocumentID}).Code != 0
	})
	for _, written := range writes {
		undo(t, w.Client, written).Want(http.StatusConflict, "is closed").Lacks("changed, moved")
	}
}
