package integration

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/upstream/database"
)

// job counts what an agent spends on one everyday job.
type job struct {
	agent        servertest.Client
	calls, bytes int
}

func (j *job) call(tool string, arguments args, wanted ...string) servertest.Reply {
	reply := j.agent.Tool(tool, arguments).Want(http.StatusOK, wanted...)
	j.calls, j.bytes = j.calls+1, j.bytes+len(problem.JSON(arguments))+len(reply.Body)
	return reply
}

// found gives what the first group of pattern matches in a reply, as an agent would pick it out.
func found(t *testing.T, reply servertest.Reply, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindSubmatch(reply.Body)
	if match == nil {
		t.Fatalf("no %s in %s", pattern, reply.Body)
	}
	return string(match[1])
}

func TestEverydayJobsTakeAtMostThreeSmallCallsWhileANotebookIsHidden(t *testing.T) {
	w := servertest.NewWorld(t)
	agent := w.Agent("helper", audit.Grants{w.Work: audit.Read | audit.Write, w.Reference: audit.Read}).OverMCP()
	w.Owner.CreateDoc(w.Private, "/Diary", "- [ ] "+marker+" #plan#")
	var long strings.Builder
	for i := range 600 {
		fmt.Fprintf(&long, "Paragraph %d of a long report, with enough words in it to fill several pages.\n\n", i)
	}
	report := w.Owner.CreateDoc(w.Work, "/Projects/Report", long.String()+"The launch is in Marhc.")
	plan := w.Owner.CreateDoc(w.Work, "/Projects/Plan", "## Goals\n\nShip it #plan#\n\n## Risks\n\nLate parts\n\n## Tasks\n\n- [ ] Send contract\n- [x] Book room")
	archive := w.Owner.CreateDoc(w.Work, "/Archive", "Old things")
	risks := w.Owner.Children(plan)[2].ID
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Budget", "Costs"), database.Number)

	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	upload := agent.Tool("upload_asset", args{"document_id": archive, "filename": "chart.png", "content": base64.StdEncoding.EncodeToString(picture.Bytes())}).Want(http.StatusOK)
	w.Owner.CreateDoc(w.Work, "/Chart", "![]("+found(t, upload, `(assets/[^")]+)`)+")")
	w.Owner.Flush()

	stored := func(t *testing.T, id, text string, wanted bool) {
		t.Helper()
		if strings.Contains(w.Owner.Kramdown(id), text) != wanted {
			t.Errorf("%q in %s: want %t", text, id, wanted)
		}
	}
	for _, test := range []struct {
		name string
		do   func(*testing.T, *job)
	}{
		{"fix a sentence", func(t *testing.T, j *job) {
			hit := j.call("unified_search", args{"content": "launch Marhc"})
			j.call("replace_text", args{"document_id": found(t, hit, `"document_id":"([^"]+)"`), "old_text": "Marhc", "new_text": "March"}, `"replaced":1`)
			stored(t, report, "in March.", true)
		}},
		{"see and undo an operation", func(t *testing.T, j *job) {
			j.call("undo_operation", args{"operation_id": found(t, j.call("list_operations", args{}, "replace_text"), `"operation_id":"([^"]+)"`)})
			stored(t, report, "in Marhc.", true)
		}},
		{"tick a task", func(t *testing.T, j *job) {
			tasks := j.call("list_tasks", args{}, "Send contract").Lacks(marker, "Book room")
			j.call("set_task", args{"block_id": found(t, tasks, `"id":"([^"]+)"`), "done": true})
			j.call("list_tasks", args{"status": "done"}, "Send contract")
		}},
		{"add to today's note and read the week", func(t *testing.T, j *job) {
			j.call("append_to_daily_note", args{"notebook_id": "Work", "heading": "Calls", "content": "Rang the bank"})
			j.call("get_daily_notes", args{"notebook_id": "Work"}, `Calls\n\nRang the bank`)
		}},
		{"read and move a section", func(t *testing.T, j *job) {
			j.call("get_document_outline", args{"document_id": "/Work/Projects/Plan"}, risks)
			j.call("get_document_content", args{"document_id": plan, "heading_id": risks, "section_only": true}, "Late parts").Lacks("Ship it", "Book room")
			j.call("move_blocks", args{"heading_id": risks, "document_id": "/Work/Archive"})
			stored(t, archive, risks, true)
			stored(t, plan, "Late parts", false)
		}},
		{"open a pasted link", func(t *testing.T, j *job) {
			j.call("get_document_content", args{"document_id": "siyuan://blocks/" + archive}, "Old things")
		}},
		{"add a database row", func(t *testing.T, j *job) {
			j.call("get_document_content", args{"document_id": "/Work/Budget"}, "get_database", made.BlockID)
			j.call("edit_database", args{"block_id": made.BlockID, "add": []args{{"Primary Key": "Rent", "number": 900}}})
			j.call("get_database", args{"block_id": made.BlockID}, `"number":900`)
		}},
		{"look at an image", func(t *testing.T, j *job) {
			path := found(t, j.call("get_document_content", args{"document_id": "/Work/Chart"}), `(assets/[^")]+)`)
			j.call("get_asset", args{"document_id": "/Work/Chart", "path": path}, "image/png")
		}},
		{"label a document and rename a tag", func(t *testing.T, j *job) {
			j.call("set_attributes", args{"block_id": "/Work/Archive", "attributes": args{"alias": "attic", "bookmark": "Later", "tags": "plan"}})
			j.call("batch_replace_tag", args{"notebook_id": "Work", "old_tag": "plan", "new_tag": "roadmap"}, `"changed_documents":2`)
			j.call("list_all_tags", args{}, `{"label":"roadmap","document_count":2}`).Lacks(`"plan"`)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			j := &job{agent: agent.For(t)}
			if test.do(t, j); j.calls > 3 || j.bytes > 3000 {
				t.Errorf("%d calls moved %d bytes", j.calls, j.bytes)
			}
			t.Logf("%d calls, %d bytes", j.calls, j.bytes)
		})
	}
	agent.Tool("batch_replace_tag", args{"old_tag": "roadmap", "new_tag": "plan"}).Want(http.StatusForbidden, "workspace-wide", "notebook_id")
}

func TestTheWholeToolListStaysUnderThirtyKilobytes(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, notebook := range w.Owner.Notebooks() {
		w.Allow(notebook.ID, audit.Full)
	}
	list := rpc(w.Client, "/mcp", "2025-11-25", "tools/list", "{}").Want(http.StatusOK, "rollback_to_snapshot", "((id")
	if t.Logf("%d bytes", len(list.Body)); len(list.Body) >= 30_000 {
		t.Errorf("the list has %d bytes", len(list.Body))
	}
}
