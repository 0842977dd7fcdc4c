package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/console/history"
	"gatewayd/server/console/places"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func latestEntry(w *servertest.World, query string) history.Entry {
	var page console.RecordPage
	w.Admin().Get("/admin/v1/audit?limit=1&" + query).Into(&page)
	return page.Records[0]
}

func TestDocumentsAreNamedWhenShownAndNeverInTheLog(t *testing.T) {
	w := servertest.NewWorld(t)
	var made struct {
		DocumentID string `json:"document_id"`
	}
	w.Tool("create_document", args{"notebook_id": w.Work, "path": "/Projects/Apollo", "content": "text"}).Into(&made)
	w.Tool("update_block", args{"block_id": w.Owner.Children(made.DocumentID)[0].ID, "content": "other"}).Want(http.StatusOK)
	w.Tool("get_document_content", args{"document_id": made.DocumentID}).Want(http.StatusOK)
	wantNamed := func(wanted places.Place) {
		t.Helper()
		for _, operation := range []string{"create_document", "update_block", "get_document_content"} {
			if got := latestEntry(w, "operation="+operation).Places; !slices.Contains(got, wanted) {
				t.Errorf("%s concerns %+v, want %+v", operation, got, wanted)
			}
		}
	}

	w.Owner.Call("/api/filetree/renameDocByID", args{"id": made.DocumentID, "title": "Artemis"}, nil)
	wantNamed(places.Place{ID: made.DocumentID, Title: "Artemis", Path: "Work/Projects/Artemis", Link: "siyuan://blocks/" + made.DocumentID})
	w.Tool("delete_document", args{"document_id": made.DocumentID}).Want(http.StatusOK)
	w.Restart()
	wantNamed(places.Place{ID: made.DocumentID, Title: "Artemis", Path: "Work/Projects/Artemis", Deleted: true})

	log, err := os.ReadFile(filepath.Join(w.StateDir, trail.FileName))
	must(t, err)
	if strings.Contains(string(log), "Apollo") || strings.Contains(string(log), "Artemis") {
		t.Errorf("the log holds a title: %s", log)
	}
}

func TestDenialsGiveTheirCause(t *testing.T) {
	w := servertest.NewWorld(t)
	open, hidden := w.Owner.CreateDoc(w.Work, "/Open", "text"), w.Owner.CreateDoc(w.Work, "/HR", "text")
	diary := w.Owner.CreateDoc(w.Private, "/Diary", "text")
	w.AllowPage(hidden, audit.None)
	reader := w.Agent("reader", audit.Grants{w.Work: audit.Read})
	appendTo := func(client servertest.Client, id, content string) func() servertest.Reply {
		return func() servertest.Reply {
			return client.Tool("append_to_document", args{"document_id": id, "content": content})
		}
	}
	for wanted, call := range map[history.Cause]func() servertest.Reply{
		{Kind: audit.NotebookRule, Place: "Private", Missing: audit.Write}:     appendTo(w.Client, diary, "x"),
		{Kind: audit.PageRule, Place: "Work/HR", Missing: audit.Write}:         appendTo(w.Client, hidden, "x"),
		{Kind: audit.AgentGrant, Place: "Work", Missing: audit.Write}:          appendTo(reader, open, "x"),
		{Kind: audit.ContentLink, Place: "Private/Diary", Missing: audit.Read}: appendTo(w.Client, open, "(("+diary+" 'x'))"),
		{Kind: audit.NotOffered}: func() servertest.Reply { return w.Post("/api/riff/getRiffDecks", nil) },
	} {
		call().Want(http.StatusForbidden)
		causes := []history.Cause{wanted}
		if wanted.Kind == audit.ContentLink {
			causes = append(causes, history.Cause{Kind: audit.NotebookRule, Place: "Private", Missing: audit.Read})
		}
		if got := latestEntry(w, "").Causes; !slices.Equal(got, causes) {
			t.Errorf("the causes are %+v, want %+v", got, causes)
		}
	}
}

func TestSummaryListsWhatOneAgentReadChangedAndWasDenied(t *testing.T) {
	w := servertest.NewWorld(t)
	manual, diary := w.Owner.CreateDoc(w.Reference, "/Manual", "text"), w.Owner.CreateDoc(w.Private, "/Diary", "text")
	plan := w.Owner.CreateDoc(w.Work, "/Plan", "text")
	bot := w.Agent("bot", audit.Grants{w.Work: audit.Full, w.Reference: audit.Read})
	bot.Tool("get_document_content", args{"document_id": manual}).Want(http.StatusOK)
	bot.Post("/api/block/getBlockKramdown", args{"id": w.Owner.Children(manual)[0].ID}).Want(http.StatusOK)
	bot.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	bot.Tool("create_document", args{"notebook_id": w.Work, "path": "/Plan/New", "content": "text"}).Want(http.StatusOK)
	bot.Tool("append_to_document", args{"document_id": plan, "content": "x", "dry_run": true}).Want(http.StatusOK)
	bot.Tool("get_document_content", args{"document_id": diary}).Want(http.StatusForbidden)
	w.Tool("append_to_document", args{"document_id": plan, "content": "Another agent's."}).Want(http.StatusOK)

	var summary history.Summary
	w.Admin().Get("/admin/v1/audit/summary?agent=bot").Into(&summary)
	for path, tally := range map[string]history.Tally{"Reference/Manual": summary.Read, "Work/Plan/New": summary.Changed, "Private/Diary": summary.Denied} {
		if tally.Total != 1 || tally.Places[0].Path != path {
			t.Fatalf("tallied %+v, want only %s", tally, path)
		}
	}
	if summary.Calls != 6 || summary.Read.Places[0].Calls != 2 {
		t.Errorf("the summary is %+v", summary)
	}
	w.Admin().Get("/admin/v1/audit/summary?until=2020-01-01T00:00:00Z").Want(http.StatusOK, `"calls":0`)
}

func TestLogOfTheFirstReleaseIsDescribed(t *testing.T) {
	w := servertest.WorldOn(t, kerneltest.OpenSample(t))
	w.Stop()
	old, err := os.ReadFile("../../audit/trail/testdata/first-release/" + trail.FileName)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(w.StateDir, trail.FileName), old, 0o600))
	w.Restart()

	if got := latestEntry(w, "outcome=denied&operation=get_document_content").Causes; len(got) != 1 ||
		got[0] != (history.Cause{Kind: history.Unspecified, Place: "日记", Missing: audit.Read}) {
		t.Errorf("the causes are %+v", got)
	}
	var summary history.Summary
	if w.Admin().Get("/admin/v1/audit/summary?agent=writer").Into(&summary); summary.Calls != 8 || summary.Read.Total != 1 || summary.Denied.Total != 2 {
		t.Errorf("the summary is %+v", summary)
	}
}
