package integration

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

type taskPage struct {
	Tasks []struct {
		ID         string `json:"id"`
		Text       string `json:"text"`
		Done       bool   `json:"done"`
		DocumentID string `json:"document_id"`
		Path       string `json:"path"`
	} `json:"tasks"`
	NextCursor string `json:"next_cursor"`
}

func TestTasksAreListedByStatusAndPlace(t *testing.T) {
	w := servertest.NewWorld(t)
	salary := w.Owner.Children(w.Owner.CreateDoc(w.Private, "/Diary", "- [ ] okapi"))[0].ID
	plan := w.Owner.CreateDoc(w.Work, "/Plan", fmt.Sprintf(
		"- [ ] send [x] contract\n  - [x] draft it\n  - [ ] see ((%s 'okapi'))\n\nbetween\n\n1. [X] numbered\n\n```\n- [ ] code\n```\n\n- no task", salary))
	w.Owner.CreateDoc(w.Reference, "/Reading", "- [ ] read")
	for want, arguments := range map[string]servertest.Args{
		"/Plan:send [x] contract /Plan: /Reading:read":                   {},
		"/Plan:draft it✓ /Plan:numbered✓":                                {"status": "done"},
		"/Reading:read":                                                  {"notebook_id": "Reference"},
		"/Plan:send [x] contract /Plan:draft it✓ /Plan: /Plan:numbered✓": {"document_id": plan, "status": "all"},
	} {
		var page taskPage
		w.Tool("list_tasks", arguments).Lacks("okapi").Into(&page)
		var got []string
		for _, task := range page.Tasks {
			got = append(got, task.Path+":"+task.Text+map[bool]string{true: "✓"}[task.Done])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v: got %q, want %q", arguments, got, want)
		}
	}
	w.Tool("list_tasks", servertest.Args{"notebook_id": w.Private}).Want(http.StatusForbidden)
}

func TestLongListsComeInPagesThatFitAContext(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Plan", strings.Repeat("- [ ] "+strings.Repeat("计划", 40)+"\n", 300))
	seen := map[string]bool{}
	for page := (taskPage{NextCursor: "0"}); page.NextCursor != ""; {
		reply := w.Tool("list_tasks", servertest.Args{"cursor": page.NextCursor})
		page = taskPage{}
		if reply.Into(&page); len(reply.Body) > 33_000 {
			t.Fatalf("a page has %d bytes", len(reply.Body))
		}
		for _, task := range page.Tasks {
			seen[task.ID] = true
		}
	}
	if len(seen) != 300 {
		t.Errorf("the pages have %d tasks", len(seen))
	}
	for statement, want := range map[string]string{"SELECT * FROM blocks WHERE type='p' LIMIT 300": "next_cursor", "SELECT id, markdown FROM blocks WHERE type='l'": "truncated"} {
		if reply := w.Tool("query_sql", servertest.Args{"stmt": statement}).Want(http.StatusOK, want); len(reply.Body) > 34_000 {
			t.Errorf("%s: a page has %d bytes", statement, len(reply.Body))
		}
	}
}
