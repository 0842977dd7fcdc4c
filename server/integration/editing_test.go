package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

// editor is an agent with RW on Work and R on Reference, over MCP.
type editor struct {
	servertest.Client
	t *testing.T
	w *servertest.World
}

func newEditor(t *testing.T) editor {
	w := servertest.NewWorld(t)
	return editor{w.Agent("editor", audit.Grants{w.Work: audit.Read | audit.Write, w.Reference: audit.Read}).OverMCP(), t, w}
}

func (e editor) wantText(id, want string) {
	e.t.Helper()
	var read struct {
		Content string `json:"content"`
	}
	e.Tool("get_document_content", args{"document_id": id}).Into(&read)
	if strings.TrimSpace(read.Content) != want {
		e.t.Errorf("the document reads\n%s\nwant\n%s", read.Content, want)
	}
}

// write makes a call that must succeed with a small reply, and gives a function that undoes it.
func (e editor) write(tool string, arguments args, texts ...string) (undo func()) {
	e.t.Helper()
	var result struct {
		OperationID string `json:"operation_id"`
	}
	reply := e.Tool(tool, arguments).Want(http.StatusOK, texts...)
	if reply.Into(&result); len(reply.Body) > 1000 {
		e.t.Errorf("%s answers with %d bytes", tool, len(reply.Body))
	}
	return func() { e.Tool("undo_operation", args{"operation_id": result.OperationID}).Want(http.StatusOK) }
}

func (e editor) childIDs(id string) (ids []string) {
	for _, block := range e.w.Owner.Children(id) {
		ids = append(ids, block.ID)
	}
	return ids
}

func TestReplaceTextFixesOneSentenceOfALongDocument(t *testing.T) {
	e := newEditor(t)
	var text string
	for i := range 100 {
		text += fmt.Sprintf("Paragraph %d is about the plan.\n\n", i)
	}
	text += `We meet on <span data-type="inline-memo" data-inline-memo-content="ask Ann">Monday</span> at **noon**.`
	id := e.w.Owner.CreateDoc(e.w.Work, "/Long", text)
	before := e.childIDs(id)
	last := before[len(before)-1]

	for old, want := range map[string]string{"the plan": "matches 100 times", "Friday": "not in the document"} {
		if saw := e.w.Tap.During(func() {
			e.Tool("replace_text", args{"document_id": id, "old_text": old, "new_text": "x"}).Want(http.StatusConflict, want)
		}); slices.Contains(saw, "/api/transactions") {
			t.Errorf("%q was written", old)
		}
	}
	fix := args{"document_id": "/Work/Long", "old_text": "Monday at **noon**", "new_text": "Tuesday at **ten**", "dry_run": true}
	e.Tool("replace_text", fix).Want(http.StatusOK, "+We meet on Tuesday at **ten**.")
	delete(fix, "dry_run")
	undo := e.write("replace_text", fix, `"replaced":1`, `"version"`)
	stored := func() string {
		return string(e.w.Owner.Raw("/api/block/getBlockDOM", args{"id": last}).Body)
	}
	if dom := stored(); !strings.Contains(dom, "Tuesday") || !strings.Contains(dom, "ask Ann") || !slices.Equal(e.childIDs(id), before) {
		t.Errorf("the paragraph is %s", dom)
	}
	if undo(); !strings.Contains(stored(), "Monday") {
		t.Errorf("after the undo the paragraph is %s", stored())
	}
	e.write("replace_text", args{"document_id": id, "old_text": " about the plan", "new_text": "", "replace_all": true}, `"replaced":100`)
	if !slices.Equal(e.childIDs(id), before) {
		t.Error("ids changed")
	}
}

func TestReplaceTextNeverMatchesAHiddenAnchor(t *testing.T) {
	e := newEditor(t)
	private := e.w.Owner.Children(e.w.Owner.CreateDoc(e.w.Private, "/Diary", marker))[0].ID
	id := e.w.Owner.CreateDoc(e.w.Work, "/Note", "See (("+private+" '"+marker+"')) today")
	for _, old := range []string{marker, "hidden by gatewayd", "gatewayd')) today"} {
		e.Tool("replace_text", args{"document_id": id, "old_text": old, "new_text": "x", "dry_run": true}).Want(http.StatusConflict).Lacks(marker)
	}
	e.write("replace_text", args{"document_id": id, "old_text": "today", "new_text": "tomorrow"})
	if stored := e.w.Owner.Kramdown(id); !strings.Contains(stored, marker+"')) tomorrow") {
		t.Errorf("stored: %s", stored)
	}
}

func TestEditingToolsNeedTheirPermissions(t *testing.T) {
	e := newEditor(t)
	work, reference := e.w.Owner.CreateDoc(e.w.Work, "/Note", "words"), e.w.Owner.CreateDoc(e.w.Reference, "/Manual", "- [ ] words")
	mine, theirs := e.childIDs(work)[0], e.childIDs(reference)[0]
	other := e.w.Owner.CreateNotebook("Other")
	e.w.Allow(other, audit.Read|audit.Write)
	elsewhere := e.w.Owner.CreateDoc(other, "/Elsewhere", "")
	blind := e.w.Agent("blind", audit.Grants{e.w.Work: audit.Write})
	keeper := e.w.Agent("keeper", audit.Grants{e.w.Work: audit.Read | audit.Write, other: audit.Read | audit.Write})
	taker := e.w.Agent("taker", audit.Grants{e.w.Work: audit.Write | audit.Destructive, other: audit.Read | audit.Write})
	saw := e.w.Tap.During(func() {
		for _, reply := range []servertest.Reply{
			e.Tool("replace_text", args{"document_id": reference, "old_text": "words", "new_text": "x"}),
			blind.Tool("replace_text", args{"document_id": work, "old_text": "words", "new_text": "x"}),
			e.Tool("set_task", args{"block_id": theirs, "done": true}),
			e.Tool("move_blocks", args{"block_ids": []string{theirs}, "document_id": work}),
			e.Tool("move_blocks", args{"block_ids": []string{mine}, "document_id": reference}),
			keeper.Tool("move_blocks", args{"block_ids": []string{mine}, "document_id": elsewhere}),
			taker.Tool("move_blocks", args{"block_ids": []string{mine}, "document_id": elsewhere}),
		} {
			reply.Want(http.StatusForbidden)
		}
	})
	if slices.Contains(saw, "/api/transactions") {
		t.Errorf("the kernel saw %v", saw)
	}
	e.w.Tool("move_blocks", args{"block_ids": []string{mine}, "document_id": elsewhere}).Want(http.StatusOK)
}

func TestSetTaskTicksOneBox(t *testing.T) {
	e := newEditor(t)
	id := e.w.Owner.CreateDoc(e.w.Work, "/Tasks", "- [ ] Send contract\n  - [ ] Sign it\n- [ ] Call\n\ntext")
	item := e.childIDs(e.childIDs(id)[0])[0]
	paragraph := e.childIDs(item)[0]
	undo := e.write("set_task", args{"block_id": paragraph, "done": true}, item)
	e.wantText(id, "- [x] Send contract\n  - [ ] Sign it\n- [ ] Call\n\ntext")
	e.Tool("set_task", args{"block_id": item, "done": true}).Want(http.StatusOK)
	undo()
	e.wantText(id, "- [ ] Send contract\n  - [ ] Sign it\n- [ ] Call\n\ntext")
	e.write("update_block", args{"block_id": paragraph, "content": "- [x] Send contract"})
	e.wantText(id, "- [x] Send contract\n  - [ ] Sign it\n- [ ] Call\n\ntext")
	e.write("set_task", args{"block_id": item, "done": false})
	e.wantText(id, "- [ ] Send contract\n  - [ ] Sign it\n- [ ] Call\n\ntext")
	e.Tool("set_task", args{"block_id": e.childIDs(id)[1], "done": true}).Want(http.StatusBadRequest, "not a task")
}

func TestMoveBlocksKeepsIDsAcrossDocuments(t *testing.T) {
	e := newEditor(t)
	const text = "# A\n\none\n\n## Below\n\n- two\n- three\n\n# B\n\nfour"
	from, to := e.w.Owner.CreateDoc(e.w.Work, "/From", text), e.w.Owner.CreateDoc(e.w.Work, "/To", "# Here\n\nstart\n\n# Last")
	blocks, here := e.childIDs(from), e.childIDs(to)[0]
	undo := e.write("move_blocks", args{"heading_id": blocks[0], "block_id": here, "position": "end"}, `"moved_count":4`)
	e.wantText(from, "# B\n\nfour")
	e.wantText(to, "# Here\n\nstart\n\n# A\n\none\n\n## Below\n\n- two\n- three\n\n# Last")
	if got := e.childIDs(to)[2:6]; !slices.Equal(got, blocks[:4]) {
		t.Errorf("the section's ids are %v, and were %v", got, blocks[:4])
	}
	e.write("update_block", args{"block_id": e.childIDs(blocks[3])[0], "content": "2"})()
	undo()
	e.wantText(from, text)

	items := e.childIDs(blocks[3])
	undo = e.write("move_blocks", args{"block_ids": []string{items[1], items[0]}, "document_id": to, "position": "start"})
	e.wantText(to, "- three\n- two\n\n# Here\n\nstart\n\n# Last")
	e.wantText(from, "# A\n\none\n\n## Below\n\n# B\n\nfour")
	undo()
	e.wantText(from, text)
	e.Tool("move_blocks", args{"heading_id": blocks[0], "previous_id": blocks[1]}).Want(http.StatusBadRequest, "among those to move")
	e.Tool("move_blocks", args{"heading_id": blocks[1], "document_id": to}).Want(http.StatusBadRequest, "not a heading")
	e.Tool("move_blocks", args{"block_ids": []string{from}, "document_id": to}).Want(http.StatusBadRequest, "move_documents")
}

func TestAppendUnderAHeadingOfTheDailyNote(t *testing.T) {
	e := newEditor(t)
	var note struct {
		DocumentID string `json:"document_id"`
	}
	for _, line := range [][2]string{{"Log", "one"}, {"Ideas", "two"}, {"Log", "three"}} {
		e.Tool("append_to_daily_note", args{"notebook_id": "Work", "heading": line[0], "content": line[1]}).Into(&note)
	}
	e.wantText(note.DocumentID, "## Log\n\none\n\nthree\n\n## Ideas\n\ntwo")
}

func TestOrdinaryTextSurvivesEveryWritingTool(t *testing.T) {
	e := newEditor(t)
	const text = "take 1~2 g per 100~200 ml, 2^10 and 3^4, user:id:name, costs $5 and $10, Fixes #83 and PR#84\n\n{{date}}\n\n" +
		"H<sub>2</sub>O $x^2$ #two words# #R&D# **List\\<T>** `<b>x</b>` a\\*b\\*c"
	var created struct {
		DocumentID string `json:"document_id"`
	}
	e.Tool("create_document", args{"notebook_id": e.w.Work, "path": "/Text", "content": "---\na: b\n---\n" + text}).Want(http.StatusOK, "front matter").Into(&created)
	id := created.DocumentID
	e.wantText(id, "```yaml\na: b\n```\n\n"+text)
	e.write("update_document", args{"document_id": id, "content": `\(y\)`})
	e.write("append_to_document", args{"document_id": id, "content": text})
	e.write("insert_block", args{"document_id": id, "position": "start", "content": text})
	e.wantText(id, text+"\n\n$y$\n\n"+text)
}
