package change_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

// borrowing makes a Work document whose second paragraph shows Private's text in a dynamic anchor.
func borrowing(t *testing.T, w *world) (documentID, secretID string) {
	secretID = paragraph(t, w, w.Owner.CreateDoc(w.Private, "/diary", marker), marker)
	return w.Owner.CreateDoc(w.Work, "/notes", "intro\n\nsee (("+secretID+" '"+marker+"')) here\n\nend"), secretID
}

func TestChangingAWordKeepsAllElse(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		target := paragraph(t, w, w.Owner.CreateDoc(w.Reference, "/source", "a source"), "a source")
		id := w.Owner.CreateDoc(w.Work, "/plan", "# Plan\n\nword0 with #topic# and (("+target+" \"a ref\"))\n{: name=\"intro\" custom-k=\"v\"}\n\n- one\n  - two\n\n```go\ncode\n```")
		edited, ids := paragraph(t, w, id, "word0"), document.IDs(stored(w, id))
		original := body(w, id)

		for i := range 3 {
			read := call(t, w.Client, "get_document_content", args{"document_id": id})
			var written result
			writes := writesDuring(w, func() {
				written = call(t, w.Client, "update_document", args{"document_id": id, "expected_version": read.Version,
					"content": strings.Replace(read.Content, fmt.Sprint("word", i), fmt.Sprint("word", i+1), 1)})
			})
			equal(t, "writes", fmt.Sprint(writes), "[/api/transactions]")
			equal(t, "version", written.Version, call(t, w.Client, "get_document_content", args{"document_id": id}).Version)
		}
		equal(t, "body", body(w, id), strings.Replace(original, "word0", "word3", 1))
		equal(t, "ids", fmt.Sprint(document.IDs(stored(w, id))), fmt.Sprint(ids))
		block := stored(w, edited)
		equal(t, "attributes and tags", fmt.Sprint(block.IALAttr("name"), block.IALAttr("custom-k"), strings.Count(body(w, edited), "#topic#")), "introv1")
	})
}

func TestAnEditDatesTheDocument(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/old", "old words\n{: id=\"20200101000000-oldword\" updated=\"20200101000000\"}")
	started := time.Now().Format("20060102150405")
	call(t, w.Client, "update_document", args{"document_id": id, "content": "old words, amended"})
	if updated := stored(w, id).IALAttr("updated"); updated < started {
		t.Errorf("the document is dated %s, before the edit at %s", updated, started)
	}
}

func TestTheSameMarkupCanBeWrittenTwice(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("only the real kernel respells markup")
	}
	id := w.Owner.CreateDoc(w.Work, "/a", "text")
	for range 3 {
		call(t, w.Client, "update_document", args{"document_id": id, "content": "text __bold__ &copy; :smile: <b>b</b>"})
	}
}

func TestAStaleVersionIsRefused(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		id := w.Owner.CreateDoc(w.Work, "/plan", "one")
		read := call(t, w.Client, "get_document_content", args{"document_id": id})
		ownerAppends(w, id, "the owner's")
		w.Tool("update_document", args{"document_id": id, "content": "two", "expected_version": read.Version}).Want(http.StatusConflict, "version_changed")
		equal(t, "body", body(w, id), "one\n\nthe owner's")
	})
}

func paragraphs(count int, format string) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(lines, "\n\n")
}

func TestOnePageCannotDropTheRest(t *testing.T) {
	w := servertest.NewWorld(t)
	whole := paragraphs(60, "paragraph %d "+strings.Repeat("of a long document ", 50)+"ends")
	id := w.Owner.CreateDoc(w.Work, "/long", whole)
	first := call(t, w.Client, "get_document_content", args{"document_id": id})
	last := call(t, w.Client, "get_document_content", args{"document_id": id, "cursor": first.NextCursor})
	for _, version := range []string{"", first.Version, last.Version} {
		w.Tool("update_document", args{"document_id": id, "content": first.Content, "expected_version": version}).Want(http.StatusConflict)
	}
	equal(t, "body", body(w, id), whole)

	call(t, w.Client, "update_document", args{"document_id": id, "content": first.Content, "expected_version": last.Version, "drop_other_pages": true})
	equal(t, "body", body(w, id), strings.TrimSpace(first.Content))
}

func TestBlocksAndDocumentsAreToldApart(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		id := w.Owner.CreateDoc(w.Work, "/plan", "first\n{: name=\"intro\"}\n\nlast")
		block := paragraph(t, w, id, "first")
		w.Tool("update_document", args{"document_id": block, "content": "x"}).Want(http.StatusBadRequest, "not a document")
		w.Tool("append_to_document", args{"document_id": block, "content": "x"}).Want(http.StatusBadRequest, "not a document")
		w.Tool("update_block", args{"block_id": id, "content": "x"}).Want(http.StatusBadRequest, "update_document")
		w.Tool("delete_block", args{"block_id": id}).Want(http.StatusBadRequest, "delete_document")
		w.Tool("update_block", args{"block_id": block, "content": " \n"}).Want(http.StatusBadRequest, "blank")

		written := call(t, w.Client, "update_block", args{"block_id": block, "content": "one\n\ntwo"})
		equal(t, "body", body(w, id), "one\n\ntwo\n\nlast")
		equal(t, "ids", fmt.Sprint(written.BlockIDs), fmt.Sprint([]string{block, paragraph(t, w, id, "two")}))
		equal(t, "name", stored(w, id).FirstChild.IALAttr("name"), "intro")
	})
}

func TestContentCannotReachIntoAnotherNotebook(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		diary := w.Owner.CreateDoc(w.Private, "/diary", marker)
		secret := paragraph(t, w, diary, marker)
		id := w.Owner.CreateDoc(w.Work, "/notes", "text")
		for tool, target := range map[string]func() args{
			"create_document":      func() args { return args{"notebook_id": w.Work, "path": "/new"} },
			"append_to_daily_note": func() args { return args{"notebook_id": w.Work} },
			"append_to_document":   func() args { return args{"document_id": id} },
			"update_document":      func() args { return args{"document_id": id} },
			"insert_block":         func() args { return args{"document_id": id} },
			"update_block":         func() args { return args{"block_id": stored(w, id).FirstChild.ID} },
		} {
			for _, content := range []string{"{{SELECT * FROM blocks}}", "{{select * from blocks where id='" + secret + "'}}", "((" + secret + " 'x'))"} {
				w.Tool(tool, with(target(), "content", content)).Want(http.StatusForbidden).Lacks(marker)
			}
			written := call(t, w.Client, tool, with(target(), "content", "by "+tool+"\n{: id=\""+secret+"\"}\n\n- {: id=\""+diary+"\"}item"))
			w.Tool("get_document_content", args{"document_id": written.DocumentID}).Want(http.StatusOK, "by "+tool).Lacks(marker)
			equal(t, "the place of Private's block after "+tool, whereIs(w, secret), w.Private+"/diary")
			equal(t, "the place of Private's document after "+tool, whereIs(w, diary), w.Private+"/diary")
		}
	})
}

func TestAHiddenAnchorSurvivesAndStaysHidden(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *world) {
		id, secret := borrowing(t, w)
		original, block := body(w, id), paragraph(t, w, id, "see")
		edited := strings.Replace(call(t, w.Client, "get_document_content", args{"document_id": id}).Content, "here", "there", 1)
		for tool, arguments := range map[string]args{
			"update_document": {"document_id": id, "content": edited},
			"update_block":    {"block_id": block, "content": "see ((" + secret + " '" + content.Placeholder + "')) there"},
			"insert_block":    {"previous_id": block, "content": "new"},
			"delete_block":    {"block_id": block},
		} {
			w.Tool(tool, with(arguments, "dry_run", true)).Want(http.StatusOK, "@@").Lacks(marker)
			written := call(t, w.Client, tool, arguments)
			if strings.HasPrefix(tool, "update") {
				equal(t, "body after "+tool, body(w, id), strings.Replace(original, "here", "there", 1))
			}
			read := w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK, written.Version).Lacks(marker)
			w.Tool("undo_operation", args{"operation_id": written.OperationID, "dry_run": true}).Want(http.StatusOK, "@@").Lacks(marker)
			undo(t, w.Client, written).Want(http.StatusOK).Lacks(marker)
			equal(t, "body after undoing "+tool+" from "+string(read.Body), body(w, id), original)
		}
	})
}

func TestWithoutRNothingExistingIsShown(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/"+marker, marker+"\n\nsecond "+marker)
	w.Owner.CreateDoc(w.Work, "/"+marker+"/child"+marker, "")
	taken := w.Owner.CreateDoc(w.Work, "/taken", "")
	block := paragraph(t, w, id, marker)
	w.Allow(w.Work, audit.Write|audit.Destructive)

	w.Tool("create_document", args{"notebook_id": w.Work, "path": "/taken", "content": ""}).Want(http.StatusConflict).Lacks(taken)
	for tool, arguments := range map[string]args{
		"update_document": {"document_id": id, "content": "new"},
		"update_block":    {"block_id": block, "content": "new"},
		"insert_block":    {"block_id": block, "content": "new"},
		"delete_block":    {"block_id": block},
		"rename_document": {"document_id": id, "title": "new"},
		"move_documents":  {"from_ids": []string{id}, "to_parent_id": taken},
		"delete_document": {"document_id": id, "with_children": true},
	} {
		w.Tool(tool, with(arguments, "dry_run", true)).Want(http.StatusOK).Lacks(marker, `"diff"`, `"version"`)
		if tool != "delete_document" {
			var written result
			w.Tool(tool, arguments).Lacks(marker).Into(&written)
			w.Tool("undo_operation", args{"operation_id": written.OperationID, "dry_run": true}).Want(http.StatusOK).Lacks(marker, `"diff"`)
			undo(t, w.Client, written).Want(http.StatusOK).Lacks(marker)
		}
	}
}

func TestInsertsAndDeletionsLandInPlaceAndAreUndone(t *testing.T) {
	w := servertest.NewWorld(t)
	const source = "# Head\n\n1. one\n2. two\n\npara\n\n- [x] done\n\n> quoted\n\n- solo"
	id := w.Owner.CreateDoc(w.Work, "/plan", source)
	original := withIDs(w, id)
	item := func(text string) string { return blockWith(t, w, id, document.TypeItem, text) }
	para, quote, list := paragraph(t, w, id, "para"), blockWith(t, w, id, document.TypeQuote, "quoted"), blockWith(t, w, id, document.TypeList, "one")

	for _, c := range []struct {
		tool      string
		arguments args
		old, new  string
		blocks    int
	}{
		{"insert_block", args{"previous_id": para, "content": "a\n\nb"}, "para", "para\n\na\n\nb", 2},
		{"insert_block", args{"next_id": para, "content": "a\n\nb"}, "para", "a\n\nb\n\npara", 2},
		{"insert_block", args{"block_id": para, "document_id": id, "content": "a"}, "para", "para\n\na", 1},
		{"insert_block", args{"block_id": para, "position": "before", "content": "## a"}, "para", "## a\n\npara", 1},
		{"insert_block", args{"document_id": id, "position": "start", "content": "a"}, "# Head", "a\n\n# Head", 1},
		{"insert_block", args{"parent_id": id, "content": "a"}, "# Head", "a\n\n# Head", 1},
		{"insert_block", args{"document_id": id, "content": "a"}, "- solo", "- solo\n\na", 1},
		{"insert_block", args{"parent_id": quote, "content": "a"}, "> quoted", "> a\n>\n> quoted", 1},
		{"insert_block", args{"block_id": quote, "position": "end", "content": "a"}, "> quoted", "> quoted\n>\n> a", 1},
		{"insert_block", args{"previous_id": item("one"), "content": "- a\n- b"}, "2. two", "2. a\n3. b\n4. two", 2},
		{"insert_block", args{"next_id": item("one"), "content": "a"}, "1. one\n2. two", "1. a\n2. one\n3. two", 1},
		{"insert_block", args{"parent_id": list, "position": "end", "content": "a"}, "2. two", "2. two\n3. a", 1},
		{"insert_block", args{"block_id": item("done"), "content": "a"}, "done", "done\n- [ ] a", 1},
		{"insert_block", args{"block_id": item("solo"), "position": "end", "content": "- a"}, "- solo", "- solo\n  - a", 1},
		{"update_block", args{"block_id": item("done"), "content": "- [ ] done"}, "[x]", "[ ]", 1},
		{"update_block", args{"block_id": para, "content": "## para"}, "para", "## para", 1},
		{"delete_block", args{"block_id": para}, "para\n\n", "", 0},
		{"delete_block", args{"block_id": item("one")}, "1. one\n2. two", "2. two", 0},
		{"delete_block", args{"block_id": item("solo")}, "\n\n- solo", "", 0},
		{"delete_block", args{"block_id": blockWith(t, w, id, document.TypeHeading, "Head")}, "# Head\n\n", "", 0},
	} {
		what := fmt.Sprint(c.tool, c.arguments)
		written := call(t, w.Client, c.tool, c.arguments)
		equal(t, what, body(w, id), strings.Replace(source, c.old, c.new, 1))
		equal(t, "block ids of "+what, len(written.BlockIDs), c.blocks)
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, "undo of "+what, withIDs(w, id), original)
	}

	other := w.Owner.CreateDoc(w.Work, "/other", "text")
	for _, bad := range []args{
		{}, {"previous_id": para, "next_id": quote}, {"parent_id": para}, {"previous_id": id}, {"document_id": id, "position": "before"},
		{"block_id": para, "document_id": other}, {"previous_id": para, "parent_id": other}, {"previous_id": para, "position": "before"},
	} {
		w.Tool("insert_block", with(bad, "content", "a")).Want(http.StatusBadRequest)
	}
}

func TestDeletingTheOnlyBlockLeavesAUsableDocument(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "only")
	original := withIDs(w, id)
	deleted := call(t, w.Client, "delete_block", args{"block_id": paragraph(t, w, id, "only")})
	equal(t, "blocks", len(document.IDs(stored(w, id))), 1)
	undo(t, w.Client, deleted).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)
}

func tight(markdown string) string { return strings.ReplaceAll(markdown, "\n\n", "\n") }

func TestManyChangesTakeFewCalls(t *testing.T) {
	t.Parallel()
	w := servertest.NewWorld(t)
	for name, c := range map[string]struct {
		before, after string
		calls         int
	}{
		"every paragraph amended":   {paragraphs(120, "line %d of the text"), paragraphs(120, "line %d of the text, amended"), 1},
		"every item amended":        {paragraphs(40, "- [ ] task %d"), paragraphs(40, "- [x] task %d"), 1},
		"amended and added by turn": {paragraphs(40, "# part %[1]d\n\nline %[1]d of the text"), paragraphs(40, "# part %[1]d\n\nline %[1]d of the text, amended\n\n> added %[1]d"), 1},
		"a long new body":           {paragraphs(500, "old %d"), paragraphs(500, "> quite different, %d"), 1},
	} {
		id := w.Owner.CreateDoc(w.Work, "/"+name, c.before)
		original := withIDs(w, id)
		var written result
		writes := writesDuring(w, func() { written = call(t, w.Client, "update_document", args{"document_id": id, "content": c.after}) })
		equal(t, name+": calls", len(writes), c.calls)
		equal(t, name, tight(strings.ToLower(body(w, id))), tight(c.after))
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, name+": undone", withIDs(w, id), original)
	}
}

func TestOversizeContentIsRefusedBeforeTheKernelSeesIt(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "text")
	for _, content := range []string{strings.Repeat("x", 2<<20+1), strings.Repeat("x\n\n", 10_001)} {
		calls := w.Tap.During(func() {
			w.Tool("append_to_document", args{"document_id": id, "content": content}).Want(http.StatusRequestEntityTooLarge)
		})
		equal(t, "calls", len(calls), 0)
	}
}

func TestWritingBackTheUserGuideChangesNothing(t *testing.T) {
	w := servertest.NewWorld(t)
	var documents []struct {
		ID  string `json:"id"`
		Box string `json:"box"`
	}
	w.Owner.Query("SELECT DISTINCT id, box FROM blocks WHERE type = 'd' AND id != box AND box LIKE '20210808180117-%' LIMIT 1000", &documents)
	if len(documents) == 0 {
		t.Skip("this kernel has no user guide")
	}
	var opened []string
	for _, document := range documents {
		if !slices.Contains(opened, document.Box) {
			w.Allow(document.Box, audit.Read|audit.Write)
			opened = append(opened, document.Box)
		}
		for _, ids := range []bool{false, true} {
			var pages []string
			for page := (result{}); len(pages) == 0 || page.NextCursor != ""; {
				page = call(t, w.Client, "get_document_content", args{"document_id": document.ID, "cursor": page.NextCursor, "include_block_ids": ids})
				if pages = append(pages, page.Content); page.NextCursor != "" {
					continue
				}
				writes := writesDuring(w, func() {
					written := call(t, w.Client, "update_document", args{"document_id": document.ID, "content": strings.Join(pages, "\n\n"), "expected_version": page.Version})
					equal(t, "version", written.Version, page.Version)
				})
				equal(t, "writes to "+document.ID, fmt.Sprint(writes), "[]")
			}
		}
	}
	t.Logf("%d documents were written back", len(documents))
}
