package integration

import (
	"net/http"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

func TestToolsTakeNamesPathsAndLinks(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		apollo := w.Owner.CreateDoc(w.Work, "/Projects/Apollo's 计划", "launch plan")
		for _, name := range []string{
			"/Work/Projects/Apollo's 计划", "work/projects/apollo's 计划/", "/Projects/Apollo's 计划", "siyuan://blocks/" + apollo, "siyuan://blocks/" + apollo + "?focus=1",
			"[plan](siyuan://blocks/" + apollo + ")", "((" + apollo + " 'plan'))", "/Work/ Projects //Apollo's\u00a0计划",
		} {
			w.Tool("get_document_content", servertest.Args{"document_id": name}).Want(http.StatusOK, "launch plan", apollo)
		}
		w.Tool("create_document", servertest.Args{"notebook_id": "Work", "path": "/Done", "content": "x"}).Want(http.StatusOK)
		w.Tool("move_documents", servertest.Args{"from_ids": []string{"/Work/Projects/Apollo's 计划"}, "to_parent_id": "/Work/Done"}).Want(http.StatusOK)
		w.Tool("get_document_tree", servertest.Args{"id": "/Work/Done"}).Want(http.StatusOK, apollo)
		w.Tool("get_document_tree", servertest.Args{"id": "Private"}).Want(http.StatusForbidden, w.Private)
		w.Tool("get_document_tree", servertest.Args{"id": "Wrok"}).Want(http.StatusBadRequest, "title path")
	})
}

func TestAnAmbiguousPathListsOnlyReadableCandidates(t *testing.T) {
	w := servertest.NewWorld(t)
	first, second := w.Owner.CreateDoc(w.Work, "/Notes", "one"), w.Owner.CreateDoc(w.Reference, "/Notes", "two")
	private, twin := w.Owner.CreateDoc(w.Private, "/Notes", "three"), w.Owner.CreateDoc(w.Work, "/Notes", "four")
	w.AllowPage(twin, audit.None)
	w.Tool("get_document_content", servertest.Args{"document_id": "/Notes"}).Want(http.StatusBadRequest, first, second, "/Reference/Notes").Lacks(private, twin)
	w.Tool("get_document_content", servertest.Args{"document_id": "/Work/Notes"}).Want(http.StatusOK, first)
}

func TestAHiddenPathAnswersLikeAnUnknownOne(t *testing.T) {
	w := servertest.NewWorld(t)
	w.AllowPage(w.Owner.CreateDoc(w.Work, "/Salaries", "x"), audit.None)
	w.Owner.CreateDoc(w.Private, "/Diary", "x")
	answer := func(path string) string {
		failure := w.Tool("append_to_document", servertest.Args{"document_id": path, "content": "y"}).Want(http.StatusForbidden).Problem()
		return string(failure.Code) + strings.ReplaceAll(failure.Detail, path, "")
	}
	for _, hidden := range []string{"/Work/Salaries", "/Private/Diary"} {
		if got, want := answer(hidden), answer("/Work/Nothing"); got != want {
			t.Errorf("%s: got %q, and for an unknown path %q", hidden, got, want)
		}
	}
}
