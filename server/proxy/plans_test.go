package proxy_test

import (
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/88250/lute/html"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

// state describes a notebook's documents: where they are, their attributes and their blocks.
func (w *world) state(notebook string) string {
	var text strings.Builder
	var walk func(folder string)
	walk = func(folder string) {
		var entries []struct {
			Name  string `json:"name"`
			IsDir bool   `json:"isDir"`
		}
		w.Owner.Call("/api/file/readDir", args{"path": folder}, &entries)
		for _, entry := range entries {
			if path := folder + "/" + entry.Name; entry.IsDir && document.IsID(entry.Name) {
				walk(path)
			} else if strings.HasSuffix(path, ".sy") {
				root, err := document.Load(w.Owner.Raw("/api/file/getFile", args{"path": path}).Body)
				if err != nil {
					w.t.Fatal(err)
				}
				text.WriteString(path + " " + document.Fingerprint(root))
				for _, name := range []string{"title", "tags", "alias", "custom-sy-readonly"} {
					text.WriteString(" " + root.IALAttr(name))
				}
				for block := range document.Blocks(root) {
					text.WriteString(block.IALAttr("fold"))
				}
				text.WriteString("\n" + document.Markdown(false, root) + "\n")
			}
		}
	}
	walk("/data/" + notebook)
	return text.String()
}

func (w *world) approve(operationID string) {
	w.t.Helper()
	w.Admin().Post("/admin/v1/operations/"+operationID+"/approve", nil).Want(http.StatusOK)
}

func (w *world) undo(reply servertest.Reply) servertest.Reply {
	w.t.Helper()
	return w.Tool("undo_operation", args{"operation_id": reply.Header.Get("X-Operation-Id")})
}

// noteWrite is a call that changes notes, and a text that the notebook's state holds afterwards.
type noteWrite struct {
	path      string
	arguments args
	leaves    string
}

// everyNoteWrite has a call for each row that can be undone.
func (w *world) everyNoteWrite() []noteWrite {
	other := w.Owner.CreateDoc(w.Work, "/Other", "- [ ] task\n\nsee (("+w.heading+" \"goals\"))")
	child := w.Owner.CreateDoc(w.Work, "/Other/Child", "below")
	task, linking := w.Owner.Children(w.Owner.Children(other)[0].ID)[0].ID, w.Owner.Children(other)[1].ID
	w.Owner.Flush()
	blocks := func(more args) args {
		return args{"blocks": []args{markdown("one", maps.Clone(more)), markdown("two", more)}}
	}
	return []noteWrite{
		{"block/insertBlock", markdown("new", args{"previousID": w.heading}), "# Goals\n\nnew"},
		{"block/insertBlock", markdown("new", args{"nextID": w.plain}), "new\n\nplain"},
		{"block/prependBlock", markdown("new", args{"parentID": w.workDoc}), "new\n\n# Goals"},
		{"block/appendBlock", markdown("new", args{"parentID": child}), "below\n\nnew"},
		{"block/appendBlock", args{"parentID": child, "dataType": "dom",
			"data": `<div data-type="NodeParagraph" class="p"><div contenteditable="true">as DOM</div></div>`}, "as DOM"},
		{"block/updateBlock", markdown("## new", args{"id": w.plain}), "## new"},
		{"block/updateBlock", markdown("wiped", args{"id": w.workDoc}), "\nwiped"},
		{"block/batchInsertBlock", blocks(args{"previousID": w.heading}), "two\n\none"},
		{"block/batchPrependBlock", blocks(args{"parentID": child}), "two\n\none\n\nbelow"},
		{"block/batchAppendBlock", blocks(args{"parentID": child}), "below\n\none\n\ntwo"},
		{"block/batchUpdateBlock", args{"blocks": []args{markdown("one", args{"id": w.plain}), markdown("two", args{"id": linking})}}, "task\n\ntwo"},
		{"block/updateTaskListItemMarker", args{"id": task, "marker": "X"}, "[x] task"},
		{"block/batchUpdateTaskListItemMarker", args{"items": []args{{"id": task, "marker": "/"}}}, "[x] task"},
		{"block/deleteBlock", args{"id": w.borrowing}, "# Goals\n\nplain"},
		{"block/moveBlock", args{"id": w.plain, "parentID": child}, "#\n\nbelow"},
		{"block/foldBlock", args{"id": w.heading}, "111"},
		{"block/transferBlockRef", args{"fromID": w.heading, "toID": w.plain, "refIDs": []string{linking}}, "((" + w.plain},
		{"attr/setBlockAttrs", args{"id": other, "attrs": args{"Alias": " else ", "title": "Titled"}}, "Titled  else"},
		{"attr/batchSetBlockAttrs", args{"blockAttrs": []args{{"id": other, "attrs": args{"tags": "a, b"}}, {"id": task, "attrs": args{"memo": "m"}}}}, "a,b"},
		{"filetree/createDocWithMd", args{"notebook": w.Work, "path": "/New/Deep", "markdown": "body", "tags": "a，b"}, "Deep a,b"},
		{"filetree/createDailyNote", args{"notebook": w.Work}, "daily note"},
		{"filetree/duplicateDoc", args{"id": w.workDoc}, "Plan (Duplicated"},
		{"filetree/renameDoc", args{"notebook": w.Work, "path": storagePath(other), "title": "A/B\u200b"}, " AB "},
		{"filetree/renameDocByID", args{"id": other, "title": "👨‍💻 Dev"}, "👨‍💻 Dev"},
		{"filetree/removeDoc", args{"notebook": w.Work, "path": storagePath(other)}, ""},
		{"filetree/removeDocByID", args{"id": other}, ""},
		{"filetree/removeDocs", args{"paths": []string{storagePath(other), storagePath(w.workDoc)}}, ""},
		{"filetree/moveDocs", args{"fromPaths": []string{storagePath(other)}, "toNotebook": w.Work, "toPath": storagePath(w.workDoc)}, w.workDoc + "/" + other},
		{"filetree/moveDocsByID", args{"fromIDs": []string{child, w.workDoc}, "toID": other}, other + "/" + w.workDoc},
		{"block/appendDailyNoteBlock", markdown("today", args{"notebook": w.Work}), "today"},
		{"block/prependDailyNoteBlock", markdown("today", args{"notebook": w.Work}), "today"},
	}
}

// stateBefore makes the daily note that a write adds to, since an undo would leave a new one.
func (w *world) stateBefore(write noteWrite) string {
	if strings.HasSuffix(write.path, "DailyNoteBlock") {
		w.Owner.Call("/api/filetree/createDailyNote", args{"notebook": w.Work}, nil)
	}
	return w.state(w.Work)
}

func TestEveryWriteToNotesCanBeUndone(t *testing.T) {
	w := newWorld(t)
	writes := w.everyNoteWrite()
	for _, write := range writes {
		before := w.stateBefore(write)
		reply := w.ok(write.path, write.arguments).Lacks(secret)
		if after := w.state(w.Work); after == before || !strings.Contains(after, write.leaves) {
			t.Errorf("%s left no %q:\n%s", write.path, write.leaves, after)
		}
		w.undo(reply).Want(http.StatusOK).Lacks(secret)
		if undone := w.state(w.Work); undone != before {
			t.Fatalf("%s, undone:\n%s\nwant:\n%s", write.path, undone, before)
		}
	}
}

func TestEveryWriteCanWaitForApproval(t *testing.T) {
	w := newWorld(t)
	writes := append(w.everyNoteWrite(), noteWrite{"notebook/renameNotebook", args{"notebook": w.Work, "name": "Job"}, "Job"})
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Write | audit.Destructive})
	for _, write := range writes {
		before := w.stateBefore(write)
		reply := w.refused(http.StatusAccepted, write.path, write.arguments, `"status":"pending_approval"`)
		id := reply.Header.Get("X-Operation-Id")
		if !reply.Holds(`"operation_id":"`+id) || w.state(w.Work) != before {
			t.Fatalf("%s was not held as %q: %s", write.path, id, reply.Body)
		}
		w.approve(id)
		if after := w.state(w.Work); after == before || !strings.Contains(after, write.leaves) {
			t.Errorf("%s, approved, left no %q:\n%s", write.path, write.leaves, after)
		}
		if strings.HasPrefix(write.path, "notebook/") {
			w.undo(reply).Want(http.StatusConflict, "cannot be undone")
			continue
		}
		w.approve(regexp.MustCompile(`op-\w+`).FindString(string(w.undo(reply).Want(http.StatusAccepted).Body)))
		if undone := w.state(w.Work); undone != before {
			t.Fatalf("%s, undone:\n%s\nwant:\n%s", write.path, undone, before)
		}
	}
}

func TestAnApprovedRemovalTakesNoDocumentThatCameLater(t *testing.T) {
	w := newWorld(t)
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Destructive})
	ask := func() string {
		return w.api("notebook/removeNotebook", args{"notebook": w.Work}).Want(http.StatusAccepted).Header.Get("X-Operation-Id")
	}
	early := ask()
	later := w.Owner.CreateDoc(w.Work, "/Later", "written since")
	w.Admin().Post("/admin/v1/operations/"+early+"/approve", args{}).Want(http.StatusConflict, "changed")
	if !strings.Contains(w.Owner.Kramdown(later), "written since") {
		t.Fatal("the later document is gone")
	}
	w.approve(ask())
}

func TestALockedDocumentIsNeitherWrittenNorUnlocked(t *testing.T) {
	w := newWorld(t)
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": w.workDoc, "attrs": args{"custom-sy-readonly": "true"}}, nil)
	before := w.state(w.Work)
	for _, attributes := range []args{
		{"custom-sy-readonly": "false"}, {"custom-sy-readonly": nil}, {"Custom-SY-Readonly": ""}, {"custom-sy-readonly": "\u200b"}, {"alias": "x"},
	} {
		w.api("attr/setBlockAttrs", args{"id": w.workDoc, "attrs": attributes}).Want(http.StatusForbidden, "document_locked")
		w.api("attr/batchSetBlockAttrs", args{"blockAttrs": []args{{"id": w.workDoc, "attrs": attributes}}}).Want(http.StatusForbidden, "document_locked")
		w.Tool("set_attributes", args{"block_id": w.workDoc, "attributes": attributes}).Want(http.StatusForbidden, "document_locked")
	}
	for path, arguments := range map[string]args{
		"block/updateBlock":      markdown("x\n{: id=\""+w.workDoc+"\" custom-sy-readonly=\"false\" type=\"doc\"}", args{"id": w.workDoc}),
		"block/appendBlock":      markdown("x", args{"parentID": w.workDoc}),
		"block/deleteBlock":      {"id": w.plain},
		"block/foldBlock":        {"id": w.heading},
		"filetree/renameDocByID": {"id": w.workDoc, "title": "x"},
		"filetree/removeDocByID": {"id": w.workDoc},
	} {
		w.api(path, arguments).Want(http.StatusForbidden, "document_locked")
	}
	w.Tool("batch_replace_tag", args{"old_tag": "shared", "new_tag": "x", "notebook_id": w.Work}).
		Want(http.StatusOK, `"changed_documents":0`, `"skipped_documents":["`+w.workDoc)
	if after := w.state(w.Work); after != before {
		t.Errorf("the notebook became:\n%s", after)
	}
}

func TestAQueuedAppendDoesNotFollowItsDocumentIntoAHiddenNotebook(t *testing.T) {
	w := newWorld(t)
	first, decided, moved := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var firstOnce, decidedOnce sync.Once
	w.Tap.Intercept(func(out http.ResponseWriter, r *http.Request, kernel http.Handler) {
		kernel.ServeHTTP(out, r)
		select {
		case <-first:
			// The first write waits in the gateway, so this lookup is the second's.
			if r.URL.Path == "/api/filetree/getPathByID" {
				decidedOnce.Do(func() { close(decided) })
			}
		default:
			if r.URL.Path == "/api/transactions" {
				firstOnce.Do(func() { close(first) })
				<-moved
			}
		}
	})
	var calls sync.WaitGroup
	calls.Go(func() { w.api("block/updateBlock", markdown("first", args{"id": w.plain})) })
	<-first
	var queued servertest.Reply
	calls.Go(func() { queued = w.api("block/appendBlock", markdown("queued", args{"parentID": w.workDoc})) })
	<-decided
	w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{w.workDoc}, "toID": w.Private}, nil)
	close(moved)
	calls.Wait()
	if queued.Status == http.StatusOK || w.stored(w.workDoc, "queued") {
		t.Errorf("the append answered %s, and the document reads %s", queued.Body, w.Owner.Kramdown(w.workDoc))
	}
}

func TestNoMoveMakesAnythingReadable(t *testing.T) {
	w := newWorld(t)
	moved := w.Owner.CreateDoc(w.Work, "/Moved", "text")
	w.Allow(w.Private, audit.Write|audit.Destructive)
	w.refused(http.StatusForbidden, "filetree/moveDocsByID", args{"fromIDs": []string{w.privateDoc}, "toID": w.Work})
	w.refused(http.StatusForbidden, "filetree/moveDocsByID", args{"fromIDs": []string{w.privateBlock}, "toID": w.plain})
	w.refused(http.StatusForbidden, "filetree/moveDocs", args{"fromPaths": []string{storagePath(w.privateDoc)}, "toNotebook": w.Work, "toPath": "/"})
	w.refused(http.StatusForbidden, "block/moveBlock", args{"id": w.privateBlock, "previousID": w.plain})
	w.refused(http.StatusForbidden, "block/moveBlock", args{"id": w.privateBlock, "parentID": w.workDoc})
	w.refused(http.StatusForbidden, "filetree/duplicateDoc", args{"id": w.privateDoc})
	w.Tool("move_documents", args{"from_ids": []string{w.privateDoc}, "to_parent_id": w.workDoc}).Want(http.StatusForbidden)

	// What the owner writes there afterwards must not come back with an undo.
	w.undo(w.ok("filetree/moveDocsByID", args{"fromIDs": []string{moved}, "toID": w.Private})).Want(http.StatusForbidden)
	w.undo(w.ok("block/moveBlock", args{"id": w.plain, "parentID": w.privateDoc})).Want(http.StatusForbidden)
}

func TestAParentDoesNotGetRoundAPageRule(t *testing.T) {
	w := newWorld(t)
	hidden := w.Owner.CreateDoc(w.Work, "/Plan/Salaries", "figures #shared#")
	other := w.Owner.CreateDoc(w.Work, "/Other", "text")
	w.Owner.Flush()
	w.AllowPage(hidden, audit.None)
	for path, arguments := range map[string]args{
		"filetree/moveDocsByID":   {"fromIDs": []string{w.workDoc}, "toID": other},
		"filetree/moveDocs":       {"fromPaths": []string{storagePath(w.workDoc)}, "toNotebook": w.Work, "toPath": storagePath(other)},
		"filetree/removeDocByID":  {"id": w.plain},
		"filetree/removeDoc":      {"notebook": w.Work, "path": storagePath(w.workDoc)},
		"filetree/removeDocs":     {"paths": []string{storagePath(w.workDoc)}},
		"filetree/duplicateDoc":   {"id": w.workDoc},
		"notebook/removeNotebook": {"notebook": w.Work},
	} {
		w.refused(http.StatusForbidden, path, arguments).Lacks(hidden, "Salaries")
	}
	w.Tool("move_documents", args{"from_ids": []string{w.workDoc}, "to_parent_id": other}).Want(http.StatusForbidden).Lacks(hidden, "Salaries")
	w.Tool("batch_replace_tag", args{"old_tag": "shared", "new_tag": "common", "notebook_id": w.Work}).Want(http.StatusOK, `"changed_documents":1`).Lacks(hidden)
	w.ok("filetree/createDocWithMd", args{"notebook": w.Work, "path": "/Plan/Salaries/Mine", "markdown": "x", "parentID": hidden})
	if state := w.state(w.Work); !w.stored(hidden, "#shared#") || strings.Contains(state, hidden+"/") {
		t.Errorf("the hidden page was touched:\n%s", state)
	}

	requestID := regexp.MustCompile(`"request_id":"\w+"`)
	for path, arguments := range map[string]func(id string) args{
		"filetree/renameDocByID": func(id string) args { return args{"id": id, "title": "x"} },
		"filetree/renameDoc": func(id string) args {
			return args{"notebook": w.Work, "path": "/" + w.workDoc + storagePath(id), "title": "x"}
		},
		"filetree/moveDocsByID": func(id string) args { return args{"fromIDs": []string{other}, "toID": id} },
		"block/appendBlock":     func(id string) args { return markdown("x", args{"parentID": id}) },
	} {
		answer := func(id string) string {
			return strings.ReplaceAll(requestID.ReplaceAllString(string(w.api(path, arguments(id)).Body), ""), id, "")
		}
		if onHidden, onUnknown := answer(hidden), answer(unknownID); onHidden != onUnknown {
			t.Errorf("%s tells them apart:\n%s\n%s", path, onHidden, onUnknown)
		}
	}
}

func TestACopyOfAPageSaysThatItNeedsTheParent(t *testing.T) {
	w := newWorld(t)
	w.Allow(w.Work, audit.Read)
	w.AllowPage(w.workDoc, audit.Full)
	w.refused(http.StatusForbidden, "filetree/duplicateDoc", args{"id": w.workDoc}, "needs W on their parent")
}

func TestAPageThatIsOpenForWritingTakesWritesThatNameItsNotebook(t *testing.T) {
	w := newWorld(t)
	w.AllowPage(w.referenceDoc, audit.Full)
	var child string
	w.api("filetree/createDocWithMd", args{"notebook": w.Reference, "path": "/Handbook/Notes", "markdown": "x"}).Data(&child)
	childPath := "/" + w.referenceDoc + storagePath(child)
	w.ok("filetree/renameDoc", args{"notebook": w.Reference, "path": childPath, "title": "Mine"})
	w.refused(http.StatusForbidden, "filetree/createDocWithMd", args{"notebook": w.Reference, "path": "/Outside", "markdown": "x"})
	w.refused(http.StatusForbidden, "filetree/moveDocs", args{"fromPaths": []string{childPath}, "toNotebook": w.Reference, "toPath": "/"})
	w.refused(http.StatusForbidden, "filetree/duplicateDoc", args{"id": w.referenceDoc})
	w.ok("filetree/removeDoc", args{"notebook": w.Reference, "path": childPath})
}

func TestAttributesAndTitlesThatCouldRunOrLoadAreRefused(t *testing.T) {
	w := newWorld(t)
	before := w.state(w.Work)
	for path, arguments := range map[string]args{
		"attr/setBlockAttrs":       {"id": w.plain, "attrs": args{"STYLE": "background: u\u200brl(https://example.com/a)"}},
		"filetree/renameDocByID":   {"id": w.workDoc, "title": "<i\u200bmg src=x onerror=alert(1)>"},
		"filetree/createDocWithMd": {"notebook": w.Work, "path": "/<img src=x onerror=alert(1)>/a", "markdown": ""},
		"notebook/renameNotebook":  {"notebook": w.Work, "name": "<img src=x onerror=alert(1)>"},
		"notebook/setNotebookConf": {"notebook": w.Work, "conf": args{"icon": "https://example.com/a.png"}},
		"block/appendBlock":        markdown("![](https://example.com/a.png)", args{"parentID": w.workDoc}),
	} {
		if reply := w.api(path, arguments); reply.Status/100 != 4 {
			t.Errorf("%s: %s", path, reply.Body)
		}
	}
	if after := w.state(w.Work); after != before {
		t.Errorf("the notebook became:\n%s", after)
	}
}

func TestTagsWithSpecialCharactersAreRenamedInOneNotebookAndBack(t *testing.T) {
	w := newWorld(t)
	for _, label := range []string{"R&D", "it's", `say "hi"`, "50%", "C++", "标签", "a<b"} {
		span := `<span data-type="tag">` + html.EscapeHTMLStr(label)
		text := "x " + span + "</span> y " + span + "/sub</span> z " + span + "more</span>"
		id, elsewhere := w.Owner.CreateDoc(w.Work, "/Tagged", text), w.Owner.CreateDoc(w.Reference, "/Tagged", text)
		w.Owner.Call("/api/attr/setBlockAttrs", args{"id": id, "attrs": args{"tags": "kept," + label}}, nil)
		before, untouched := w.state(w.Work), w.Owner.Kramdown(elsewhere)

		var result struct {
			ID string `json:"operation_id"`
		}
		w.Tool("batch_replace_tag", args{"old_tag": label, "new_tag": "Q&A", "notebook_id": w.Work}).Want(http.StatusOK, `"changed_documents":1`).Into(&result)
		w.Tool("list_all_tags", args{"prefix": "Q&A"}).Want(http.StatusOK, `"label":"Q&A"`, `"label":"Q&A/sub"`).Lacks("Q&Amore")
		if state := w.state(w.Work); !strings.Contains(state, "kept,Q&A") || !w.stored(elsewhere, strings.Fields(untouched)[1]) {
			t.Errorf("%s:\n%s", label, state)
		}
		w.Tool("undo_operation", args{"operation_id": result.ID}).Want(http.StatusOK)
		if undone := w.state(w.Work); undone != before {
			t.Errorf("%s, undone:\n%s\nwant:\n%s", label, undone, before)
		}
	}
	w.Tool("batch_replace_tag", args{"old_tag": "shared", "new_tag": "x"}).Want(http.StatusForbidden, "notebook_id")

	w.allowEverywhere(audit.Full)
	before := w.state(w.Private)
	for path, arguments := range map[string]args{"tag/renameTag": {"oldLabel": "hush", "newLabel": "loud"}, "tag/removeTag": {"label": "hush"}} {
		reply := w.ok(path, arguments)
		if w.stored(w.privateDoc, "hush") {
			t.Errorf("%s left the tag", path)
		}
		if w.undo(reply).Want(http.StatusOK); w.state(w.Private) != before {
			t.Errorf("%s, undone:\n%s", path, w.state(w.Private))
		}
	}
}

func TestADocumentsOwnTagIsRenamedAfterItsBodyWasEdited(t *testing.T) {
	w := newWorld(t)
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": w.workDoc, "attrs": args{"tags": "draft"}}, nil)
	w.Owner.UpdateBlock(w.plain, "edited")
	w.Tool("batch_replace_tag", args{"old_tag": "draft", "new_tag": "final", "notebook_id": w.Work}).Want(http.StatusOK, `"changed_documents":1`)
	if !w.stored(w.workDoc, `tags="final"`) {
		t.Errorf("the document reads %s", w.Owner.Kramdown(w.workDoc))
	}
	w.Owner.Call("/api/notebook/closeNotebook", args{"notebook": w.Work}, nil)
	w.Tool("batch_replace_tag", args{"old_tag": "final", "new_tag": "x", "notebook_id": w.Work}).Want(http.StatusConflict, "closed")
}

func TestUndoingAFoldLeavesFoldedWhatWasBefore(t *testing.T) {
	w := newWorld(t)
	w.ok("block/foldBlock", args{"id": w.plain})
	before := w.state(w.Work)
	w.undo(w.ok("block/foldBlock", args{"id": w.heading})).Want(http.StatusOK)
	if after := w.state(w.Work); after != before || !w.stored(w.plain, `fold="1"`) || w.stored(w.workDoc, "heading-fold") {
		t.Errorf("the document reads %s", w.Owner.Kramdown(w.workDoc))
	}
}

func TestAnEchoNamesWhatWasWritten(t *testing.T) {
	w := newWorld(t)
	var echo []struct {
		Operations []map[string]any `json:"doOperations"`
	}
	w.api("block/appendBlock", markdown("**new**", args{"parentID": w.workDoc})).Data(&echo)
	told, added := echo[0].Operations[0], w.Owner.Children(w.workDoc)[3].ID
	dom, _ := told["data"].(string)
	if told["action"] != "insert" || told["id"] != added || told["parentID"] != w.workDoc || told["previousID"] != w.plain ||
		!strings.Contains(dom, `data-node-id="`+added) || !strings.Contains(dom, ">new<") {
		t.Errorf("the echo of block %s is %v", added, told)
	}
}

func TestOnlyABlockSentWithItsIDLosesWhatItLeavesOut(t *testing.T) {
	w := newWorld(t)
	list := w.Owner.Children(w.Owner.CreateDoc(w.Work, "/List", "- {: custom-k=\"v\"}item\n  - sub"))[0].ID
	item := w.Owner.Children(list)[0].ID
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": item, "attrs": args{"custom-k": "v"}}, nil)
	w.ok("block/updateBlock", markdown("- bare", args{"id": item}))
	if !w.stored(list, "bare") || !w.stored(list, "sub") || !w.stored(list, "custom-k") {
		t.Errorf("after a bare update: %s", w.Owner.Kramdown(list))
	}
	w.ok("block/updateBlock", markdown(`- {: id="`+item+`"}whole`, args{"id": item}))
	if !w.stored(item, "whole") || w.stored(list, "sub") || w.stored(list, "custom-k") {
		t.Errorf("after a whole update: %s", w.Owner.Kramdown(list))
	}
}

func TestARetryWithItsKeyChangesNothingMore(t *testing.T) {
	w := newWorld(t)
	for path, arguments := range map[string]args{
		"/api/block/appendBlock":      markdown("once", args{"parentID": w.workDoc}),
		"/api/block/deleteBlock":      {"id": w.plain},
		"/api/filetree/duplicateDoc":  {"id": w.workDoc},
		"/api/filetree/removeDocByID": {"id": w.Owner.CreateDoc(w.Work, "/Gone", "text")},
	} {
		first := w.Post(path, arguments, "Idempotency-Key", path).Want(http.StatusOK)
		after := w.state(w.Work)
		if again := w.Post(path, arguments, "Idempotency-Key", path); string(again.Body) != string(first.Body) || w.state(w.Work) != after {
			t.Errorf("%s answered %s, and then %s", path, first.Body, again.Body)
		}
	}
}

func TestARetryOfAnApprovedDailyNoteCallNamesWhatWasWritten(t *testing.T) {
	w := newWorld(t)
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Write})
	approved := func(path string, arguments args) string {
		w.approve(w.Post(path, arguments, "Idempotency-Key", path).Want(http.StatusAccepted).Header.Get("X-Operation-Id"))
		reply := w.Post(path, arguments, "Idempotency-Key", path).Want(http.StatusOK, `"id":"2`)
		return regexp.MustCompile(`"id":"(.*?)"`).FindStringSubmatch(string(reply.Body))[1]
	}
	note := approved("/api/filetree/createDailyNote", args{"notebook": w.Work})
	block := approved("/api/block/appendDailyNoteBlock", markdown("later", args{"notebook": w.Work}))
	if stored := w.Owner.Kramdown(note); !strings.Contains(stored, block) {
		t.Errorf("the note lacks block %s: %s", block, stored)
	}
}

func TestSetAttributesSetsAndRemoves(t *testing.T) {
	w := newWorld(t)
	set := func(id string, attributes args) servertest.Reply {
		return w.Tool("set_attributes", args{"block_id": id, "attributes": attributes})
	}
	set(w.workDoc, args{"alias": "a,b", "bookmark": "Soon", "tags": "#x#， y", "memo": "two\nlines", "custom-k": `"q" <&>`}).Want(http.StatusOK, `"undoable":true`)
	set(w.workDoc, args{"bookmark": nil}).Want(http.StatusOK)
	var stored map[string]string
	w.Owner.Call("/api/attr/getBlockAttrs", args{"id": w.workDoc}, &stored)
	if stored["alias"] != "a,b" || stored["bookmark"] != "" || stored["tags"] != "x,y" || stored["memo"] != "two\nlines" || stored["custom-k"] != `"q" <&>` {
		t.Errorf("stored %q", stored)
	}
	w.Tool("set_attributes", args{"block_id": w.workDoc, "attributes": args{"alias": "c"}, "dry_run": true}).Want(http.StatusOK, `-alias: a,b\n+alias: c`)
	set(w.workDoc, args{"status": "done"}).Want(http.StatusBadRequest, "custom-")
	set(w.plain, args{"tags": "x"}).Want(http.StatusBadRequest, "#tag#")
	set(w.plain, args{"custom-a b": "x"}).Want(http.StatusBadRequest, "no attribute name")
	set(w.referenceDoc, args{"alias": "x"}).Want(http.StatusForbidden, "missing W")
}

func TestADuplicateIsIndexedWithNewIDsAndItsOwnRefs(t *testing.T) {
	w := newWorld(t)
	const target = "20200101000000-target0"
	source := w.Owner.CreateDoc(w.Work, "/Source", "- item\n\ntarget\n{: id=\""+target+"\"}\n\n(("+target+" \"inner\"))")
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": source, "attrs": args{"alias": "kept"}}, nil)
	var made struct {
		ID string `json:"id"`
	}
	w.api("filetree/duplicateDoc", args{"id": source}).Data(&made)
	if w.stored(made.ID, target) || !w.stored(made.ID, "(("+w.Owner.Children(made.ID)[1].ID) || !w.stored(made.ID, `alias="kept"`) {
		t.Errorf("the copy reads %s", w.Owner.Kramdown(made.ID))
	}
	w.ok("query/sql", args{"stmt": "SELECT subtype FROM blocks WHERE type = 'l' AND root_id = '" + made.ID + "'"}).Want(http.StatusOK, `"subtype":"u"`)
}

func TestAllRefsAreTransferredAndGetTheNewTargetsText(t *testing.T) {
	w := newWorld(t)
	linking := w.Owner.CreateDoc(w.Reference, "/Linking", "(("+w.heading+" 'Goals')) (("+w.heading+` "own words"))`)
	transfer := args{"fromID": w.heading, "toID": w.workDoc}
	w.refused(http.StatusForbidden, "block/transferBlockRef", transfer, "refIDs")
	w.allowEverywhere(audit.Full)
	if w.ok("block/transferBlockRef", transfer); !w.stored(linking, "(("+w.workDoc+" 'Plan')) (("+w.workDoc+` "own words"))`) {
		t.Errorf("the refs read %s", w.Owner.Kramdown(linking))
	}
}
