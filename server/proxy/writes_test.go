package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

func TestContentCannotPullInOrTakeOverAHiddenBlock(t *testing.T) {
	w := newWorld(t)
	fresh := w.Owner.CreateDoc(w.Work, "/Fresh", "text")
	for _, content := range []string{
		"{{SELECT * FROM blocks}}",
		"{{SELECT * FROM blocks WHERE id='" + w.privateBlock + "'}}",
		"((" + w.privateBlock + " 'x'))",
		`<div data-type="NodeAttributeView" data-av-id="` + unknownID + `" data-av-type="table"></div>`,
	} {
		w.refused(http.StatusForbidden, "block/appendBlock", markdown(content, args{"parentID": fresh}))
		w.refused(http.StatusForbidden, "block/updateBlock", markdown(content, args{"id": fresh}))
		w.refused(http.StatusForbidden, "block/appendDailyNoteBlock", markdown(content, args{"notebook": w.Work}))
		w.refused(http.StatusForbidden, "filetree/createDocWithMd", args{"notebook": w.Work, "path": "/New", "markdown": content})
	}
	twin := "mine\n{: id=\"" + w.privateBlock + "\"}"
	w.ok("block/appendBlock", markdown(twin, args{"parentID": fresh}))
	w.ok("block/batchUpdateBlock", args{"blocks": []args{markdown(twin, args{"id": fresh})}})
	w.ok("filetree/createDocWithMd", args{"notebook": w.Work, "path": "/Twin", "markdown": twin})
	if w.Owner.Real {
		w.ok("block/appendBlock", args{"parentID": fresh, "dataType": "dom",
			"data": `<div data-node-id="` + w.privateBlock + `" data-type="NodeParagraph" class="p"><div contenteditable="true">mine</div></div>`})
	}
	if !w.stored(w.privateBlock, secret) || !w.stored(fresh, "mine") {
		t.Errorf("the private block reads %q, and the document %q", w.Owner.Kramdown(w.privateBlock), w.Owner.Kramdown(fresh))
	}
}

func TestANewDocumentTakesOnlyAnUnusedID(t *testing.T) {
	w := newWorld(t)
	create := func(id string) args {
		return args{"notebook": w.Work, "path": "/New", "markdown": "", "id": id, "parentID": ""}
	}
	w.refused(http.StatusConflict, "filetree/createDocWithMd", create(w.privateDoc), "in use")
	w.refused(http.StatusConflict, "filetree/createDocWithMd", create(w.Private), "in use")
	w.ok("filetree/createDocWithMd", create(unknownID)).Want(http.StatusOK, unknownID)

	// Its anchors outlive a block, and would show if the id came to mean a readable document.
	w.Owner.Call("/api/block/deleteBlock", args{"id": w.privateBlock}, nil)
	w.refused(http.StatusConflict, "filetree/createDocWithMd", create(w.privateBlock), "in use")
	w.Owner.Call("/api/notebook/closeNotebook", args{"notebook": w.Private}, nil)
	w.refused(http.StatusForbidden, "filetree/createDocWithMd", create(w.privateDoc), "closed notebook")
}

func TestWritingBackWhatWasReadKeepsTheHiddenAnchor(t *testing.T) {
	w := newWorld(t)
	for _, id := range []string{w.borrowing, w.workDoc} {
		var read struct {
			Kramdown string `json:"kramdown"`
		}
		w.api("block/getBlockKramdown", args{"id": id}).Want(http.StatusOK, "hidden by gatewayd").Lacks(secret).Data(&read)
		w.ok("block/updateBlock", markdown(strings.Replace(read.Kramdown, "see", "see also", 1), args{"id": id})).Lacks(secret)
		if !w.stored(w.borrowing, secret) || !w.stored(w.borrowing, "see also") {
			t.Fatalf("after writing %s back: %s", id, w.Owner.Kramdown(w.workDoc))
		}
	}
}

func TestWithoutRAWriteShowsNothingThatWasThere(t *testing.T) {
	w := newWorld(t)
	w.Allow(w.Work, audit.Write)
	w.ok("block/updateBlock", markdown("anew", args{"id": w.workDoc})).Want(http.StatusOK, "doOperations").Lacks(w.plain, w.borrowing, "<div")
	w.ok("notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"icon": "1f4d4"}}).Lacks("dailyNoteSavePath")
	if !w.stored(w.workDoc, "anew") {
		t.Error("nothing was written")
	}
}

func TestAWriteThatTheKernelWouldBotchIsRefused(t *testing.T) {
	w := newWorld(t)
	child := w.Owner.CreateDoc(w.Work, "/Plan/Child", "- item")
	list := w.Owner.Children(child)[0].ID
	w.refused(http.StatusBadRequest, "block/deleteBlock", args{"id": w.workDoc}, "removeDocByID")
	w.refused(http.StatusBadRequest, "block/updateBlock", markdown("one\n\ntwo", args{"id": w.plain}), "only the first")
	w.refused(http.StatusBadRequest, "block/updateBlock", markdown("# one", args{"id": w.plain, "lockType": true}), "lockType")
	w.refused(http.StatusBadRequest, "block/insertBlock", markdown("x", args{"parentID": child, "previousID": w.plain}), "different documents")
	w.refused(http.StatusBadRequest, "block/moveBlock", args{"id": list, "parentID": w.Owner.Children(list)[0].ID}, "among those to move")
	w.refused(http.StatusBadRequest, "filetree/moveDocsByID", args{"fromIDs": []string{w.workDoc}, "toID": child}, "own children")
	w.refused(http.StatusRequestEntityTooLarge, "block/appendBlock", markdown(strings.Repeat("a\n\n", 10_001), args{"parentID": child}), "blocks")

	w.allowEverywhere(audit.Full)
	w.Owner.EnsureRepoKey()
	w.refused(http.StatusBadGateway, "tag/renameTag", args{"oldLabel": "absent", "newLabel": "x"}, "no block has that tag")
	w.refused(http.StatusBadRequest, "repo/checkoutRepo", args{"id": strings.Repeat("0", 40)}, "no snapshot")
	w.refused(http.StatusBadRequest, "tag/renameTag", args{"oldLabel": "shared", "newLabel": "bad*[tag"}, "marker [*]")
	w.Allow(unknownID, audit.Full)
	w.refused(http.StatusBadGateway, "notebook/removeNotebook", args{"notebook": unknownID}, "has no notebook")
}

func TestCodeZeroWithoutAnEffectIsAnError(t *testing.T) {
	w := newWorld(t)
	other := w.Owner.CreateDoc(w.Work, "/Other", "text")
	for _, idle := range []struct {
		path      string
		arguments args
		sent      string
	}{
		{"block/appendBlock", markdown("x", args{"parentID": w.workDoc}), "transactions"},
		{"block/updateBlock", markdown("x", args{"id": w.workDoc}), "transactions"},
		{"block/deleteBlock", args{"id": w.plain}, "transactions"},
		{"block/moveBlock", args{"id": w.plain, "parentID": other}, "transactions"},
		{"block/foldBlock", args{"id": w.heading}, "transactions"},
		{"attr/setBlockAttrs", args{"id": w.plain, "attrs": args{"memo": "m"}}, "attr/setBlockAttrs"},
		{"filetree/createDocWithMd", args{"notebook": w.Work, "path": "/New", "markdown": ""}, "filetree/createDoc"},
		{"filetree/createDailyNote", args{"notebook": w.Work}, "filetree/createDailyNote"},
		{"filetree/duplicateDoc", args{"id": other}, "file/putFile"},
		{"filetree/renameDocByID", args{"id": other, "title": "x"}, "filetree/renameDocByID"},
		{"filetree/removeDocByID", args{"id": other}, "filetree/removeDocByID"},
		{"filetree/moveDocsByID", args{"fromIDs": []string{other}, "toID": w.workDoc}, "filetree/moveDocs"},
		{"notebook/closeNotebook", args{"notebook": w.Work}, "notebook/closeNotebook"},
		{"notebook/lsNotebooks", nil, "notebook/lsNotebooks"},
	} {
		w.pretend(idle.sent, `{"code":0,"msg":"","data":null}`)
		if reply := w.api(idle.path, idle.arguments); reply.Status != http.StatusBadGateway {
			t.Errorf("%s: %s", idle.path, reply.Body)
		}
	}
}

func TestMovesAndDeletionsHaveHappenedWhenTheyAreAnswered(t *testing.T) {
	w := newWorld(t)
	w.Allow(w.Reference, audit.Full)
	child := w.Owner.CreateDoc(w.Work, "/Plan/Child", "text")
	w.ok("block/moveBlock", args{"id": w.heading, "parentID": child, "previousID": ""})
	w.ok("block/deleteBlock", args{"id": w.plain})
	if w.stored(w.workDoc, "plain words") || !w.stored(child, "Goals") {
		t.Errorf("the documents read %q and %q", w.Owner.Kramdown(w.workDoc), w.Owner.Kramdown(child))
	}
	w.ok("filetree/moveDocsByID", args{"fromIDs": []string{w.workDoc, child}, "toID": w.referenceDoc})
	w.ok("filetree/getHPathByID", args{"id": child}).Want(http.StatusOK, "/Handbook/Plan/Child")
	w.ok("filetree/moveDocsByID", args{"fromIDs": []string{child}, "toID": w.Work})
	w.ok("filetree/getPathByID", args{"id": child}).Want(http.StatusOK, w.Work, `"`+storagePath(child))
}

func TestAListAddedToAListIsConfirmed(t *testing.T) {
	w := newWorld(t)
	list := w.Owner.Children(w.Owner.CreateDoc(w.Work, "/List", "- middle"))[0].ID
	w.ok("block/appendBlock", markdown("- last", args{"parentID": list}))
	w.ok("block/prependBlock", markdown("- first", args{"parentID": list}))
	if items := w.Owner.Children(list); len(items) != 3 {
		t.Errorf("the list has %v", items)
	}
}

func TestAScriptFindsWhatItHasJustWritten(t *testing.T) {
	w := newWorld(t)
	for round := range 5 {
		var id string
		word := fmt.Sprintf("fresh%dword", round)
		w.api("filetree/createDocWithMd", args{"notebook": w.Work, "path": "/" + word, "markdown": "start"}).Data(&id)
		w.ok("block/appendBlock", markdown(word, args{"parentID": id}))
		w.ok("export/exportMdContent", args{"id": id}).Want(http.StatusOK, `start\n\n`+word)
		w.ok("search/fullTextSearchBlock", args{"query": word}).Want(http.StatusOK, `"matchedBlockCount":2`)
		w.ok("query/sql", args{"stmt": "SELECT root_id FROM blocks WHERE type = 'p' AND content = '" + word + "'"}).Want(http.StatusOK, id)
	}
}

func TestNotebookSettingsCannotReachOtherNotebooks(t *testing.T) {
	w := newWorld(t)
	const querying = `/{{(getBlock "x").Content}}`
	for _, conf := range []args{{"dailyNoteSavePath": querying}, {"docCreateSavePath": querying}, {"dailyNoteTemplatePath": "/t.md"}, {"docCreateSaveBox": w.Reference}} {
		w.refused(http.StatusForbidden, "notebook/setNotebookConf", args{"notebook": w.Work, "conf": conf}, "every notebook")
	}
	w.refused(http.StatusForbidden, "notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"dailyNoteTemplatePath": "/../x"}}, "templates folder")

	w.Owner.Call("/api/notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"dailyNoteTemplatePath": "/t.md"}}, nil)
	var read struct {
		Conf args `json:"conf"`
	}
	w.api("notebook/getNotebookConf", args{"notebook": w.Work}).Data(&read)
	read.Conf["dailyNoteSavePath"] = `/log/{{now | date "2006"}}`
	w.ok("notebook/setNotebookConf", args{"notebook": w.Work, "conf": read.Conf}).Want(http.StatusOK, "/log/", "/t.md")

	w.allowEverywhere(audit.Full)
	w.ok("notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"dailyNoteSavePath": querying}})
}

func TestClosingAUserGuideNeedsD(t *testing.T) {
	w := newWorld(t)
	const guide = "20240530133126-axarxgx"
	w.Allow(guide, audit.Read|audit.Write)
	w.refused(http.StatusForbidden, "notebook/closeNotebook", args{"notebook": guide}, "missing D")
}

func TestAttributesThatReachBeyondTheBlockNeedEverything(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"custom-avs", "Custom-Riff-Decks"} {
		w.refused(http.StatusForbidden, "attr/setBlockAttrs", args{"id": w.plain, "attrs": args{name: unknownID}}, w.Private)
	}
	w.refused(http.StatusForbidden, "attr/setBlockAttrs", args{"id": w.plain, "attrs": args{"onclick": "x"}}, "could run")
	w.ok("attr/setBlockAttrs", args{"id": w.plain, "attrs": args{"id": w.plain, "custom-a": "one", "custom-b": "two"}})
	w.ok("attr/setBlockAttrs", args{"id": w.plain, "attrs": args{"custom-a": nil}})
	w.ok("attr/getBlockAttrs", args{"id": w.plain}).Want(http.StatusOK, "custom-b").Lacks("custom-a")
}

// An anchor copies all of its target's text, borrowed words included. It must stay hidden when the target then sheds them.
func TestASecondHandAnchorDoesNotOutliveItsHiding(t *testing.T) {
	w := newWorld(t)
	w.needsRealKernel()
	const item, list, paragraph = "20200101000000-item000", "20200101000000-list000", "20200101000000-para000"
	for name, shed := range map[string]func(document string){
		"updating the block": func(string) { w.ok("block/updateBlock", markdown("clean", args{"id": paragraph})) },
		"updating its list": func(string) {
			w.ok("block/updateBlock", markdown("- {: id=\""+item+"\"}clean\n  {: id=\""+paragraph+"\"}", args{"id": list}))
		},
		"deleting the block":    func(string) { w.ok("block/deleteBlock", args{"id": paragraph}) },
		"moving the block away": func(string) { w.ok("block/moveBlock", args{"id": paragraph, "parentID": w.workDoc}) },
		"updating its document": func(document string) {
			w.ok("block/updateBlock", markdown("- {: id=\""+item+"\"}clean\n  {: id=\""+paragraph+"\"}\n{: id=\""+list+"\"}", args{"id": document}))
		},
	} {
		lending := w.Owner.CreateDoc(w.Work, "/Lending", fmt.Sprintf("- {: id=%q}((%s '%s'))\n  {: id=%q}\n\n  more\n{: id=%q}", item, w.privateBlock, secret, paragraph, list))
		copying := w.Owner.CreateDoc(w.Work, "/Copying", "start")
		for _, target := range []string{paragraph, item, list} {
			w.ok("block/appendBlock", markdown("(("+w.plain+" 'x'))", args{"parentID": copying}))
			blocks := w.Owner.Children(copying)
			w.Owner.Call("/api/block/transferBlockRef", args{"fromID": w.plain, "toID": target, "refIDs": []string{blocks[len(blocks)-1].ID}, "reloadUI": false}, nil)
		}
		if !w.stored(copying, secret) {
			t.Fatalf("the kernel copied nothing: %s", w.Owner.Kramdown(copying))
		}
		shed(lending)
		for _, reply := range []servertest.Reply{
			w.api("block/getBlockKramdown", args{"id": copying}),
			w.api("query/sql", args{"stmt": "SELECT content FROM blocks WHERE root_id = '" + copying + "'"}),
		} {
			if reply.Holds(secret) {
				t.Errorf("after %s: %s", name, reply.Body)
			}
		}
		w.Owner.Raw("/api/block/deleteBlock", args{"id": paragraph})
		w.Owner.Call("/api/filetree/removeDocByID", args{"id": lending}, nil)
		w.Owner.Call("/api/filetree/removeDocByID", args{"id": copying}, nil)
		w.Owner.Flush()
	}
}
