package integration

import (
	"net/http"
	"strings"
	"testing"

	"gatewayd/audit"
)

func TestClosedAndMissingNotebooksAreNamed(t *testing.T) {
	s := newScene(t)
	s.write("text")
	s.setOpen(s.Work, false)
	s.Tool("create_document", args{"notebook_id": s.Work, "path": "/a", "content": "b"}).Want(http.StatusConflict, "(Work) is closed")
	s.Tool("append_to_daily_note", args{"notebook_id": s.Work, "content": "b"}).Want(http.StatusConflict, "(Work) is closed")
	s.Tool("get_document_tree", args{"id": s.Work}).Want(http.StatusConflict, "(Work) is closed")
	s.Tool("unified_search", args{"notebook_id": s.Work, "content": "b"}).Want(http.StatusOK, "(Work) is closed")

	s.Allow(unknownID, audit.Full)
	s.Tool("create_document", args{"notebook_id": unknownID, "path": "/a", "content": "b"}).Want(http.StatusForbidden, "no longer exists")
}

func TestEditNeverErasesALinkIntoAClosedNotebook(t *testing.T) {
	s := newScene(t)
	link := "((" + s.Owner.CreateDoc(s.Reference, "/Handbook", "text") + ` "the handbook"))`
	document, block := s.write("see " + link + "\n\nother")
	s.setOpen(s.Reference, false)

	s.Tool("update_document", args{"document_id": document, "content": "now see " + link + "\n\nother"}).Want(http.StatusConflict, "closed notebook")
	s.Post("/api/block/updateBlock", args{"id": block, "dataType": "markdown", "data": "now see " + link}).Want(http.StatusConflict, "closed notebook")
	s.Tool("update_document", args{"document_id": document, "content": "see " + link + "\n\nother, edited"}).Want(http.StatusOK)
	if stored := s.Owner.Kramdown(document); !strings.Contains(stored, link) || !strings.Contains(stored, "edited") {
		t.Errorf("the document is now %s", stored)
	}
}

func TestAnEditSaysThatALinkToADeletedBlockLosesItsTarget(t *testing.T) {
	s := newScene(t)
	target, _ := s.write("soon gone")
	document, _ := s.write("see ((" + target + ` "it"))` + "\n\nother")
	s.Tool("delete_document", args{"document_id": target}).Want(http.StatusOK)
	s.Tool("replace_text", args{"document_id": document, "old_text": "other", "new_text": "x"}).Want(http.StatusOK).Lacks("erases its target")
	s.Tool("replace_text", args{"document_id": document, "old_text": "see", "new_text": "x"}).Want(http.StatusOK, "erases its target")
}
