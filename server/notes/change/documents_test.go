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

func TestWhatIsWrittenCanBeReadAndFoundAtOnce(t *testing.T) {
	t.Parallel()
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		for i := range 20 {
			first, second := fmt.Sprintf("created%02dx", i), fmt.Sprintf("appended%02dx", i)
			id := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": fmt.Sprint("/n", i), "content": first}).DocumentID
			added := call(t, w.Client, "append_to_document", args{"document_id": id, "content": second})
			equal(t, "content", call(t, w.Client, "get_document_content", args{"document_id": id}).Content, first+"\n\n"+second)
			w.Tool("unified_search", args{"content": second}).Want(http.StatusOK, added.BlockIDs[0])
		}
	})
}

func TestAPathIsCreatedOnce(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		for _, path := range []string{"/x/plan", `/R&D <2027>/it's "计划"`} {
			id := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": path, "content": ""}).DocumentID
			taken := w.Tool("create_document", args{"notebook_id": w.Work, "path": path[1:] + " /", "content": "b"}).Want(http.StatusConflict, "path_taken")
			equal(t, "the document in the way", taken.Problem().DocumentID, id)
		}

		statuses := make([]int, 14)
		atOnce(len(statuses), func(i int) {
			statuses[i] = w.Tool("create_document", args{"notebook_id": w.Work, "path": "/y/" + string(rune('a'+min(i, 9))), "content": "text"}).Status
		})
		equal(t, "documents made", strings.Count(fmt.Sprint(statuses), "200"), 10)
		equal(t, "parents", len(idsAt(w, w.Work, "/y")), 1)
		for title := 'a'; title <= 'j'; title++ {
			equal(t, "documents at one path", len(idsAt(w, w.Work, "/y/"+string(title))), 1)
		}
	})
}

func TestAPathThatSiYuanWouldAlterIsRefused(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, path := range []string{"/", "/a/../b", "/a/ /b", "/a\nb", "/notes.sy", "/20260101120000-abcdefg.sy/new", "/20260101120000-abcdefg/new", "/a\u200bb", "/" + strings.Repeat("长", 513), "/1/2/3/4/5/6/7/8"} {
		writes := writesDuring(w, func() {
			w.Tool("create_document", args{"notebook_id": w.Work, "path": path, "content": "text"}).Want(http.StatusBadRequest)
		})
		equal(t, "writes for "+path, len(writes), 0)
	}
}

func TestDailyAppendsShareOneNote(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		w.Owner.Call("/api/notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"dailyNoteSavePath": `/journal/{{now | date "2006"}}/today`}}, nil)
		results := make([]result, 11)
		add := func(i int) {
			results[i] = call(t, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "content": fmt.Sprintf("entry %02d", i)})
		}
		atOnce(10, add)
		add(10)

		notes := idsAt(w, w.Work, time.Now().Format("/journal/2006/today"))
		equal(t, "daily notes", len(notes), 1)
		today := time.Now().Format("20060102")
		equal(t, "the daily note's mark", stored(w, notes[0]).IALAttr("custom-dailynote-"+today), today)
		for i, one := range results {
			equal(t, "document", one.DocumentID, notes[0])
			equal(t, "block", body(w, one.BlockIDs[0]), fmt.Sprintf("entry %02d", i))
		}
		for _, one := range results {
			undo(t, w.Client, one).Want(http.StatusOK)
		}
		equal(t, "what is left", body(w, notes[0]), "")
	})
}

func TestADocumentThatTheOwnerHasJustHiddenIsDenied(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		id := w.Owner.CreateDoc(w.Work, "/plan", "text")
		w.Owner.Flush()
		ownerMoves(w, id, w.Private)
		w.Tool("append_to_document", args{"document_id": id, "content": "more"}).Want(http.StatusForbidden, w.Private)
		equal(t, "body", body(w, id), "text")
	})
}

func TestMovesAreConfirmed(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		child := w.Owner.CreateDoc(w.Work, "/a/b/c", "text")
		a, b := idsAt(w, w.Work, "/a")[0], idsAt(w, w.Work, "/a/b")[0]
		for _, bad := range []args{
			{"from_ids": []string{a}, "to_parent_id": child},
			{"from_ids": []string{a}, "to_parent_id": a},
			{"from_ids": []string{a}},
			{"from_ids": []string{a}, "to_parent_id": child, "to_notebook_root": w.Work},
			{"from_ids": []string{paragraph(t, w, child, "text")}, "to_notebook_root": w.Work},
			{"from_ids": []string{w.Work}, "to_parent_id": a},
		} {
			w.Tool("move_documents", bad).Want(http.StatusBadRequest)
		}
		equal(t, "place", whereIs(w, child), w.Work+"/a/b/c")

		equal(t, "moved", call(t, w.Client, "move_documents", args{"from_ids": []string{b, child, b}, "to_notebook_root": w.Work}).MovedCount, 1)
		equal(t, "place", whereIs(w, child), w.Work+"/b/c")
		equal(t, "moved to where it is", call(t, w.Client, "move_documents", args{"from_ids": []string{b}, "to_notebook_root": w.Work}).MovedCount, 0)

		w.Allow(w.Reference, audit.Write)
		equal(t, "moved", call(t, w.Client, "move_documents", args{"from_ids": []string{a, child}, "to_notebook_root": w.Reference}).MovedCount, 2)
		equal(t, "place", whereIs(w, child), w.Reference+"/c")
	})
}

func TestRenamingKeepsTheTitleAsGiven(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/a", "text")
	var renames []result
	for _, title := range []string{`R&D <b> it's "计划"`, "&amp; 100%", "plain"} {
		renames = append(renames, call(t, w.Client, "rename_document", args{"document_id": id, "title": " " + title}))
		equal(t, "place", whereIs(w, id), w.Work+"/"+title)
	}
	undo(t, w.Client, renames[1]).Want(http.StatusConflict)
	undo(t, w.Client, renames[2]).Want(http.StatusOK)
	undo(t, w.Client, renames[1]).Want(http.StatusOK)
	equal(t, "place", whereIs(w, id), w.Work+`/R&D <b> it's "计划"`)

	w.Tool("rename_document", args{"document_id": id, "title": "a/b"}).Want(http.StatusBadRequest, "slash")
	w.Tool("rename_document", args{"document_id": w.Work, "title": "mine"}).Want(http.StatusBadRequest, "notebook")
	w.Tool("rename_document", args{"document_id": paragraph(t, w, id, "text"), "title": "b"}).Want(http.StatusBadRequest, "not a document")
}

func TestDeletingADocumentTakesItsChildrenOnlyWhenMeant(t *testing.T) {
	w := servertest.NewWorld(t)
	child := w.Owner.CreateDoc(w.Work, "/a/b", "text")
	parent := idsAt(w, w.Work, "/a")[0]
	w.Tool("delete_document", args{"document_id": paragraph(t, w, child, "text")}).Want(http.StatusBadRequest)
	w.Tool("delete_document", args{"document_id": parent}).Want(http.StatusConflict, "with_children")
	equal(t, "place", whereIs(w, child), w.Work+"/a/b")

	call(t, w.Client, "delete_document", args{"document_id": parent, "with_children": true})
	equal(t, "place", whereIs(w, child), "")
}
