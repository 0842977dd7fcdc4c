package change_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

func TestExpectedTextGuardsAnEdit(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "a **bold** start\n\n1. one\n2. two\n   - deep\n\n- [ ] send")
	block := paragraph(t, w, id, "a bold")
	for _, c := range [][2]string{
		{block, "a **bold** start\n"}, {block, "a **bold** start\n{: id=\"" + block + "\"}"},
		{blockWith(t, w, id, document.TypeItem, "two"), "2. two\n   - deep"}, {blockWith(t, w, id, document.TypeItem, "deep"), "   - deep"},
		{paragraph(t, w, id, "send"), "- [ ] send"}, {paragraph(t, w, id, "send"), "send"},
	} {
		call(t, w.Client, "update_block", args{"block_id": c[0], "content": "new", "expected_text": c[1], "dry_run": true})
	}
	w.Owner.UpdateBlock(block, "the owner's")
	for _, c := range [][2]string{{block, "a **bold** start"}, {block, "the owner"}, {paragraph(t, w, id, "send"), "- [x] send"}} {
		w.Tool("update_block", args{"block_id": c[0], "content": "new", "expected_text": c[1]}).Want(http.StatusConflict, "expected_text")
	}
	w.Allow(w.Work, audit.Write)
	w.Tool("update_block", args{"block_id": block, "content": "new", "expected_text": "the owner's"}).Want(http.StatusForbidden)
	equal(t, "body", body(w, block), "the owner's")
}

func TestAnItemKeepsWhatWasNotMentioned(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "- [ ] Send contract\n\ntext\n\n- parent\n  - child")
	call(t, w.Client, "update_block", args{"block_id": paragraph(t, w, id, "Send"), "content": "- [x] Send contract"})
	call(t, w.Client, "update_block", args{"block_id": blockWith(t, w, id, document.TypeItem, "parent"), "content": "- renamed"})
	equal(t, "body", body(w, id), "- [x] Send contract\n\ntext\n\n- renamed\n  - child")
}

func TestInsertingIntoANumberedListKeepsTheOwnersEdit(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "1. one\n2. two\n3. three")
	last := paragraph(t, w, id, "three")
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if number == 1 {
			w.Owner.UpdateBlock(last, "the owner's")
		}
		kernel.ServeHTTP(reply, r)
	})
	inserted := call(t, w.Client, "insert_block", args{"next_id": blockWith(t, w, id, document.TypeItem, "one"), "content": "zero"})
	equal(t, "body", body(w, id), "1. zero\n2. one\n3. two\n4. the owner's")
	undo(t, w.Client, inserted).Want(http.StatusOK)
	equal(t, "body", body(w, id), "1. one\n2. two\n3. the owner's")
}

func TestWhatWasFoldedUnderAHeadingShowsOnceThatIsGone(t *testing.T) {
	w := servertest.NewWorld(t)
	for tool, content := range map[string]string{"delete_block": "", "update_block": "no heading"} {
		id := w.Owner.CreateDoc(w.Work, "/"+tool, "# Folded\n\nunder\n\n- item\n\n# Next")
		arguments := args{"block_id": blockWith(t, w, id, document.TypeHeading, "Folded")}
		w.Owner.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": []args{{"action": "foldHeading", "id": arguments["block_id"]}}}}}, nil)
		folds := func() (all string) {
			for block := range document.Blocks(stored(w, id)) {
				all += block.IALAttr("fold") + block.IALAttr("heading-fold") + ","
			}
			return all
		}
		before, original := folds(), withIDs(w, id)
		equal(t, "whether anything is folded", strings.Contains(before, "11"), true)
		if content != "" {
			arguments["content"] = content
		}
		written := call(t, w.Client, tool, arguments)
		equal(t, "folds after "+tool, strings.Trim(folds(), ","), "")
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, "the document after undoing "+tool, folds()+withIDs(w, id), before+original)
	}
}

func TestLinksThatBreakAreNamed(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	added := call(t, w.Client, "append_to_document", args{"document_id": id, "content": "- target"})
	target := paragraph(t, w, id, "target")
	linking := w.Owner.CreateDoc(w.Reference, "/linking", "(("+target+` "there"))`)
	hidden := w.Owner.CreateDoc(w.Private, "/"+marker, "(("+target+` "there"))`)
	for tool, arguments := range map[string]args{
		"delete_block": {"block_id": added.BlockIDs[0]}, "update_document": {"document_id": id, "content": "start"}, "undo_operation": {"operation_id": added.OperationID},
	} {
		w.Tool(tool, with(arguments, "dry_run", true)).Want(http.StatusOK, "broken_links", linking, "/linking", target).Lacks(marker, hidden)
	}
	w.Tool("update_block", args{"block_id": target, "content": "amended", "dry_run": true}).Want(http.StatusOK).Lacks("broken_links")
	undo(t, w.Client, added).Want(http.StatusOK, linking).Lacks(marker, hidden)
}

func TestTitlesAreComparedAsTheKernelStoresThem(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, title := range []string{"👨‍💻 Dev", "no\u00a0break", "wide\u3000space", "❤️ <3 &amp; \"q\" {x}", ".dot", "a\\b"} {
		create := func(path string) servertest.Reply {
			return w.Tool("create_document", args{"notebook_id": w.Work, "path": path, "content": "text"})
		}
		var parent result
		create("/" + title).Into(&parent)
		create("/"+title).Want(http.StatusConflict, parent.DocumentID)
		var writes []result
		for _, child := range []string{"/a", "/" + title} {
			var made result
			create("/" + title + child).Into(&made)
			create("/"+title+child).Want(http.StatusConflict, made.DocumentID)
			w.Tool("get_document_tree", args{"id": parent.DocumentID}).Want(http.StatusOK, made.DocumentID)
			writes = append(writes, made)
		}
		for _, written := range append(writes, parent) {
			undo(t, w.Client, written).Want(http.StatusOK)
		}
	}
}

func TestACreateIsJudgedAtItsParent(t *testing.T) {
	w := servertest.NewWorld(t)
	inbox, hidden := w.Owner.CreateDoc(w.Reference, "/Inbox", ""), w.Owner.CreateDoc(w.Work, "/HR", "")
	salaries := w.Owner.CreateDoc(w.Work, "/HR/Salaries", "")
	w.AllowPage(inbox, audit.Full)
	w.AllowPage(hidden, audit.None)
	undo(t, w.Client, call(t, w.Client, "create_document", args{"notebook_id": w.Reference, "path": "/Inbox/a/b", "content": ""})).Want(http.StatusOK)
	w.Tool("create_document", args{"notebook_id": w.Reference, "path": "/Other/a", "content": ""}).Want(http.StatusForbidden)

	// A hidden page neither takes the path nor becomes a parent.
	made := call(t, w.Client, "create_document", args{"notebook_id": w.Work, "path": "/HR/Salaries", "content": "mine"})
	w.Tool("get_document_content", args{"document_id": made.DocumentID}).Want(http.StatusOK, "mine")
	w.Tool("create_document", args{"notebook_id": w.Work, "path": "/HR/Salaries", "content": ""}).Want(http.StatusConflict, made.DocumentID).Lacks(salaries)
}

func TestADailyNoteTakesLinesUnderAHeading(t *testing.T) {
	w := servertest.NewWorld(t)
	add := func(heading, content string) result {
		return call(t, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "heading": heading, "content": content})
	}
	id := add("Log", "first").DocumentID
	add("### Ideas", "an idea")
	add("## Later", "soon")
	last := add("log", "second")
	equal(t, "body", body(w, id), "## Log\n\nfirst\n\n### Ideas\n\nan idea\n\nsecond\n\n## Later\n\nsoon")
	equal(t, "the new block", body(w, last.BlockIDs[0]), "second")
	undo(t, w.Client, last).Want(http.StatusOK)

	w.AllowPage(idsAt(w, w.Work, "/daily note")[0], audit.None)
	writes := writesDuring(w, func() {
		w.Tool("append_to_daily_note", args{"notebook_id": w.Work, "content": "x"}).Want(http.StatusForbidden).Lacks(id)
	})
	equal(t, "writes", len(writes), 0)
}

// The kernel stops during each call of a create in turn, before or after doing its work.
func TestAKeyedCreateThatIsCutOffMakesOneDocument(t *testing.T) {
	w := servertest.NewWorld(t)
	for round := range 6 {
		var stopped atomic.Bool
		var writes atomic.Int32
		w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			if isWrite(r.URL.Path) && int(writes.Add(1)) == round/2+1 {
				if stopped.Store(true); round%2 == 1 {
					kernel.ServeHTTP(httptest.NewRecorder(), r)
				}
			}
			if stopped.Load() {
				panic(http.ErrAbortHandler)
			}
			kernel.ServeHTTP(reply, r)
		})
		parent := fmt.Sprint("/p", round)
		arguments := args{"notebook_id": w.Work, "path": parent + "/note", "content": "one\n\ntwo", "idempotency_key": parent}
		w.Tool("create_document", arguments).Want(http.StatusBadGateway, "operation_id")
		w.Tap.Intercept(nil)
		made := call(t, w.Client, "create_document", arguments)
		equal(t, "documents", fmt.Sprint(len(idsAt(w, w.Work, parent)), idsAt(w, w.Work, parent+"/note")), "1 ["+made.DocumentID+"]")
		equal(t, "blocks", len(document.IDs(stored(w, made.DocumentID))), 2)
		undo(t, w.Client, made).Want(http.StatusOK)
	}
}

func TestADiffShowsOnlyWhatChanges(t *testing.T) {
	w := servertest.NewWorld(t)
	lines := strings.Split(paragraphs(200, "line %d of the text"), "\n\n")
	id := w.Owner.CreateDoc(w.Work, "/a/plan", strings.Join(lines, "\n\n"))
	for i := 0; i < len(lines); i += 3 {
		lines[i] += ", amended"
	}
	diff := call(t, w.Client, "update_document", args{"document_id": id, "content": strings.Join(lines, "\n\n"), "dry_run": true}).Diff
	equal(t, "lines that go and come", fmt.Sprint(strings.Count(diff, "\n-line"), strings.Count(diff, "\n+line")), "67 67")
	equal(t, "whether it names the document", strings.Contains(diff, "Work/a/plan"), true)
}

func TestABoundBlockKeepsItsRowUnlessItIsRemovedWithD(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Allow(w.Reference, audit.Read|audit.Write)
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Reference, "/Tasks", "intro"))
	id := w.Owner.CreateDoc(w.Work, "/plan", "start\n\nthe bound paragraph")
	block := paragraph(t, w, id, "the bound")
	w.Owner.BindRow(made.ID, block)
	rows := func() int { return len(w.Owner.StoredDatabase(made.ID).Titles().Values) }

	for tool, arguments := range map[string]args{
		"update_block":    {"block_id": block, "content": "- the bound paragraph"},
		"update_document": {"document_id": id, "content": "start\n\n- the bound paragraph"},
	} {
		written := call(t, w.Client, tool, arguments)
		equal(t, "rows after "+tool, rows(), 1)
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, "rows after undoing "+tool, rows(), 1)
	}
	for tool, arguments := range map[string]args{
		"delete_block": {"block_id": block}, "update_document": {"document_id": id, "content": "start"}, "delete_document": {"document_id": id},
	} {
		w.Allow(w.Reference, audit.Read|audit.Write)
		w.Tool(tool, arguments).Want(http.StatusForbidden, `"missing":["D"]`)
		w.Allow(w.Reference, audit.Full)
		written := call(t, w.Client, tool, arguments)
		equal(t, "rows after "+tool, rows(), 0)
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, "rows after undoing "+tool, rows(), 1)
	}
}

func TestADeletedDocumentsDatabaseComesBack(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/Tasks", "intro")
	made, child := w.Owner.CreateDatabase(id), w.Owner.CreateDoc(w.Work, "/Tasks/child", "")
	w.Owner.BindRow(made.ID, child)
	undo(t, w.Client, call(t, w.Client, "delete_document", args{"document_id": id, "with_children": true})).Want(http.StatusOK)
	w.Tool("get_database", args{"block_id": made.BlockID}).Want(http.StatusOK, child)
}

func TestACreateThatFailsLeavesNoParent(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, failing := range []int{2, 3, 4} {
		interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			if number == failing {
				refuse(reply)
				return
			}
			kernel.ServeHTTP(reply, r)
		})
		w.Tool("create_document", args{"notebook_id": w.Work, "path": "/a/b/c", "content": "text"}).Want(http.StatusBadGateway, "as it was")
		equal(t, "parents", len(idsAt(w, w.Work, "/a")), 0)
	}
}
