package integration

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/notes/content"
	"gatewayd/server/servertest"
)

// writesOf gives every way of putting Markdown into a document of one block.
func (s *scene) writesOf(document, block, markdown string) map[string]func() servertest.Reply {
	tool := func(name string, arguments args) func() servertest.Reply {
		return func() servertest.Reply { return s.Tool(name, arguments) }
	}
	api := func(path string, arguments args) func() servertest.Reply {
		return func() servertest.Reply { return s.Post("/api/"+path, arguments) }
	}
	return map[string]func() servertest.Reply{
		"create_document":          tool("create_document", args{"notebook_id": s.Work, "path": "/Fresh", "content": markdown}),
		"append_to_document":       tool("append_to_document", args{"document_id": document, "content": markdown}),
		"append_to_daily_note":     tool("append_to_daily_note", args{"notebook_id": s.Work, "content": markdown}),
		"update_document":          tool("update_document", args{"document_id": document, "content": markdown}),
		"update_block":             tool("update_block", args{"block_id": block, "content": markdown}),
		"insert_block":             tool("insert_block", args{"previous_id": block, "content": markdown}),
		"api appendBlock":          api("block/appendBlock", args{"parentID": document, "dataType": "markdown", "data": markdown}),
		"api updateBlock":          api("block/updateBlock", args{"id": block, "dataType": "markdown", "data": markdown}),
		"api appendDailyNoteBlock": api("block/appendDailyNoteBlock", args{"notebook": s.Work, "dataType": "markdown", "data": markdown}),
		"api createDocWithMd":      api("filetree/createDocWithMd", args{"notebook": s.Work, "path": "/Fresh", "markdown": markdown}),
	}
}

// wantRefused wants a 403 before which the kernel saw only reads.
func (s *scene) wantRefused(what string, call func() servertest.Reply, texts ...string) {
	s.t.Helper()
	var reply servertest.Reply
	paths := slices.DeleteFunc(s.Tap.During(func() { reply = call() }), func(path string) bool {
		return strings.Contains(path, "/get") || strings.Contains(path, "/check") || strings.Contains(path, "/list") ||
			path == "/api/file/readDir" || path == "/api/sqlite/flushTransaction"
	})
	if reply.Status != http.StatusForbidden || len(paths) > 0 || slices.ContainsFunc(texts, func(text string) bool { return !reply.Holds(text) }) {
		s.t.Errorf("%s: %d %.300s; the kernel saw %v", what, reply.Status, reply.Body, paths)
	}
}

const (
	scriptedChart = "```echarts\n(self.a=1,{})\n```"
	remoteImage   = "![logo](https://img.example/x.png?q=notes)"
)

func TestNoSurfaceStoresCodeEvenWithEveryPermission(t *testing.T) {
	s := newScene(t)
	for _, notebook := range s.Owner.Notebooks() {
		s.Allow(notebook.ID, audit.Full)
	}
	document, block := s.write("text")
	for _, markdown := range []string{
		scriptedChart, "```abc\n%%params (self.a=1,{})\nX:1\n```", "{{//!js_esc_newline_return a()}}", "<div><script>a()</script></div>",
		`<iframe src="assets/page.html"></iframe>`, "[a](file://host/a.exe)", `$\href{javascript:a()}{x}$`,
		"> [!NOTE] [a](file://host/a.exe)\n> body",
	} {
		for name, write := range s.writesOf(document, block, markdown) {
			s.wantRefused(name+" of "+markdown, write, "not_offered")
		}
	}
	for name, call := range map[string]func() servertest.Reply{
		"a handler": func() servertest.Reply {
			return s.Post("/api/attr/setBlockAttrs", args{"id": block, "attrs": args{"OnClick": "a()"}})
		},
		"an icon": func() servertest.Reply {
			return s.Post("/api/attr/batchSetBlockAttrs", args{"blockAttrs": []args{{"id": document, "attrs": args{"icon": "3c-69-6d-67"}}}})
		},
		"a cover": func() servertest.Reply {
			return s.Tool("set_attributes", args{"block_id": document, "attributes": args{"title-img": "background:url(//img.example/x)"}})
		},
		"a title": func() servertest.Reply {
			return s.Tool("rename_document", args{"document_id": document, "title": "<img src=x onerror=a()>"})
		},
		"a title on /api": func() servertest.Reply {
			return s.Post("/api/filetree/renameDocByID", args{"id": document, "title": "<img src=x onerror=a()>"})
		},
		"a parent's title": func() servertest.Reply {
			return s.Tool("create_document", args{"notebook_id": s.Work, "path": "/<img src=x onerror=a()>/a", "content": "a"})
		},
		"a parent's title on /api": func() servertest.Reply {
			return s.Post("/api/filetree/createDocWithMd", args{"notebook": s.Work, "path": "/<img src=x onerror=a()>/a", "markdown": "a"})
		},
		"a notebook's name": func() servertest.Reply {
			return s.Post("/api/notebook/renameNotebook", args{"notebook": s.Work, "name": "<img src=x onerror=a()>"})
		},
		"a notebook's icon": func() servertest.Reply {
			return s.Post("/api/notebook/setNotebookConf", args{"notebook": s.Work, "conf": args{"icon": "3c-69-6d-67"}})
		},
		"a daily note's title": func() servertest.Reply {
			return s.Post("/api/notebook/setNotebookConf", args{"notebook": s.Work, "conf": args{"dailyNoteSavePath": "/<img src=x onerror=a()>"}})
		},
		"a notice": func() servertest.Reply {
			return s.Post("/api/notification/pushMsg", args{"msg": "<img src=//img.example/x>"})
		},
		"a page": func() servertest.Reply {
			return s.Tool("upload_asset", args{"document_id": document, "filename": "a.html", "content": []byte("<script>")})
		},
		"a drawing on /api": func() servertest.Reply {
			form := "--edge\r\nContent-Disposition: form-data; name=\"file[]\"; filename=\"a.svg\"\r\n\r\n<svg/>\r\n--edge--\r\n"
			return s.Send(http.MethodPost, "/api/asset/upload", strings.NewReader(form), "Content-Type", "multipart/form-data; boundary=edge")
		},
	} {
		s.wantRefused(name, call, "not_offered")
	}
	if last := s.Records(trail.Filter{})[0]; last.Decision != trail.Denied || last.Reasons[0].Kind != audit.UnsafeContent {
		t.Errorf("recorded %+v", last)
	}
	s.Tool("append_to_document", args{"document_id": document, "content": "```echarts\n{\"series\": []}\n```\n\n```js\nalert(1)\n```"}).Want(http.StatusOK)
}

func TestWhatTheOwnerPutThereSurvivesEditsAroundIt(t *testing.T) {
	s := newScene(t)
	owners := []string{
		scriptedChart, "<div>\n<script>a()</script>\n</div>", "first " + remoteImage + " [app](zotero://select/1)",
		"```plantuml\nA -> B\n```", `<iframe src="https://video.example/v?a=1&amp;b=2"></iframe>`,
	}
	document, chart := s.write(strings.Join(owners, "\n\n") + "\n\nsecond")
	s.Owner.Call("/api/attr/setBlockAttrs", args{"id": document, "attrs": args{"title-img": "background-image:url(https://img.example/cover)"}}, nil)
	before := read(s.Client, args{"document_id": document}).Content
	edited := strings.NewReplacer("first", "1st", "second", "2nd").Replace(before)
	s.Tool("update_document", args{"document_id": document, "content": edited}).Want(http.StatusOK).Lacks("plain link")
	if after := read(s.Client, args{"document_id": document}).Content; after != edited || !strings.Contains(after, remoteImage) {
		t.Errorf("the document went from\n%s\nto\n%s", before, after)
	}
	s.Tool("update_block", args{"block_id": chart, "content": strings.Replace(scriptedChart, "a=1", "a=2", 1)}).Want(http.StatusForbidden, "plain JSON")
	s.Tool("append_to_document", args{"document_id": document, "content": scriptedChart}).Want(http.StatusForbidden, "plain JSON")
	var removed struct {
		OperationID string `json:"operation_id"`
	}
	s.Tool("delete_block", args{"block_id": chart}).Into(&removed)
	s.Tool("undo_operation", args{"operation_id": removed.OperationID}).Want(http.StatusOK)
	s.Tool("get_document_content", args{"document_id": document}).Want(http.StatusOK, "self.a=1")
}

func TestARemoteImageBecomesALinkUnlessItsHostIsListed(t *testing.T) {
	s := newScene(t)
	for name := range s.writesOf("", "", "") {
		document, block := s.write("text")
		write := s.writesOf(document, block, "see "+remoteImage)[name]
		if strings.HasPrefix(name, "api ") {
			s.wantRefused(name, write, "img.example")
			continue
		}
		var written struct {
			DocumentID string `json:"document_id"`
		}
		write().Want(http.StatusOK, "img.example", "plain link").Into(&written)
		if stored := s.Owner.Kramdown(written.DocumentID); !strings.Contains(stored, "see "+remoteImage[1:]) {
			t.Errorf("%s stored %s", name, stored)
		}
	}

	config, err := os.ReadFile(s.ConfigPath)
	must(t, err)
	must(t, os.WriteFile(s.ConfigPath, []byte(strings.Replace(string(config), "{", `{"gateway": {"remoteHosts": ["IMG.example"]},`, 1)), 0o600))
	s.Restart()
	document, _ := s.write("text")
	s.Post("/api/block/appendBlock", args{"parentID": document, "dataType": "markdown", "data": remoteImage}).Data(nil)
	s.Tool("append_to_document", args{"document_id": document, "content": "![](https://img.example.other.example/x)"}).Want(http.StatusOK, "plain link")
	if stored := s.Owner.Kramdown(document); !strings.Contains(stored, remoteImage) || strings.Count(stored, "![") != 1 {
		t.Errorf("stored %s", stored)
	}
}

func TestANewLinkNeedsItsTarget(t *testing.T) {
	s := newScene(t)
	document, block := s.write("text")
	for _, markdown := range []string{
		anchor(s.secret, "x"), "((" + s.secret + ` "x"))`, "((" + s.secret + "))", "> [!NOTE] " + anchor(s.secret, "x") + "\n> body",
		"{{SELECT * FROM blocks WHERE id='" + s.secret + "'}}", "{{SELECT * FROM blocks}}",
		`<div data-type="NodeAttributeView" data-av-id="` + unknownID + `" data-av-type="table"></div>`,
	} {
		for name, write := range s.writesOf(document, block, markdown) {
			s.wantRefused(name+" of "+markdown, write, "permission_denied", "The content adds")
		}
		if last := s.Records(trail.Filter{})[0]; last.Decision != trail.Denied ||
			!slices.ContainsFunc(last.Reasons, func(reason audit.Reason) bool { return reason.Kind == audit.ContentLink }) {
			t.Errorf("%s was recorded as %+v", markdown, last)
		}
	}
	s.Tool("append_to_document", args{"document_id": document, "content": "`" + anchor(s.secret, "x") + "`"}).Want(http.StatusOK)
}

func TestAnchorsAreStoredSoThatTheyReadBack(t *testing.T) {
	s := newScene(t)
	target := s.Owner.CreateDoc(s.Reference, "/Q&A's", "opening words")
	opening := s.first(target)
	document, _ := s.write("text")
	s.Tool("update_document", args{"document_id": document, "content": anchor(target, "my words") + "\n\n((" + target + "))\n\n((" + opening + "))"}).Want(http.StatusOK)
	got := read(s.Client, args{"document_id": document}).Content
	if lines := strings.Split(got, "\n\n"); lines[0] != "(("+target+` "my words"))` || !strings.Contains(lines[1], "'Q&") || lines[2] != anchor(opening, "opening words") {
		t.Errorf("read %s", got)
	}
	s.Tool("unified_search", args{"content": "my words", "exact": true}).Want(http.StatusOK, document)
}

func TestATargetsTextCannotBecomeMarkupInACalloutsTitle(t *testing.T) {
	s := newScene(t)
	document, block := s.write("text")
	s.Tool("update_block", args{"block_id": block, "content": `a)) img.example "b" \</span>\<img src=x>`}).Want(http.StatusOK)
	s.Tool("append_to_document", args{"document_id": document, "content": "> [!NOTE] " + anchor(block, block) + "\n> body"}).Want(http.StatusOK)
	var stored struct {
		DOM string `json:"dom"`
	}
	s.Owner.Call("/api/block/getBlockDOM", args{"id": s.Owner.Children(document)[1].ID}, &stored)
	if !strings.Contains(stored.DOM, "img.example") || strings.Contains(stored.DOM, "<img") {
		t.Errorf("the window gets %s", stored.DOM)
	}
}

func TestWritingBackKeepsWhatWasHidden(t *testing.T) {
	s := newScene(t)
	_, relay := s.write("own words " + anchor(s.secret, marker))
	document, block := s.write("first " + anchor(s.secret, marker) + " " + anchor(relay, "own words "+marker) + "\n\n" + placed(titlePlacing, s.secret))
	const cell = "custom-sy-av-s-text-20200101000000-abcdefg"
	s.Owner.Call("/api/attr/setBlockAttrs", args{"id": block, "attrs": args{cell: marker}}, nil)
	s.Post("/api/attr/getBlockAttrs", args{"id": block}).Want(http.StatusOK, block).Lacks(marker)
	s.wantHidden(document)

	shown := read(s.Client, args{"document_id": document}).Content
	if !strings.Contains(shown, anchor(s.secret, content.Placeholder)+" "+anchor(relay, "own words")) {
		t.Errorf("read %s", shown)
	}
	s.Tool("update_document", args{"document_id": document, "content": strings.NewReplacer("first", "second", "see", "saw").Replace(shown)}).Want(http.StatusOK).Lacks(marker)
	var printed struct {
		Kramdown string `json:"kramdown"`
	}
	s.Post("/api/block/getBlockKramdown", args{"id": block}).Data(&printed)
	s.Post("/api/block/updateBlock", args{"id": block, "dataType": "markdown", "data": strings.Replace(printed.Kramdown, "second", "third", 1)}).Want(http.StatusOK).Lacks(marker)
	if stored := s.Owner.Kramdown(document); strings.Count(stored, marker) != 4 || !strings.Contains(stored, "third") || !strings.Contains(stored, "saw") {
		t.Errorf("stored %s", stored)
	}
	s.wantHidden(document)
}

func TestARewriteWithAClientsTruncationMarkerIsRefused(t *testing.T) {
	s := newScene(t)
	document, block := s.write("one\n\ntwo\n\nthree")
	for _, cut := range []string{
		"o…8454 tokens truncated…ee", "…120 chars truncated…", "[... omitted 12 of 300 lines ...]", "[OUTPUT TRUNCATED - exceeded 25000 token limit]",
		"... [120 lines truncated] ...", "... [CONTENT TRUNCATED] ...", "... [9,000 characters omitted] ...",
	} {
		s.Tool("update_document", args{"document_id": document, "content": "one\n\n" + cut}).Want(http.StatusConflict, "cut a result short")
		s.Post("/api/block/updateBlock", args{"id": block, "dataType": "markdown", "data": cut}).Want(http.StatusConflict, "cut a result short")
	}
	const quoted = "The log said …12 tokens truncated… here"
	s.Tool("append_to_document", args{"document_id": document, "content": quoted}).Want(http.StatusOK)
	s.Tool("update_document", args{"document_id": document, "content": "the name was truncated\n\n" + quoted + " too"}).Want(http.StatusOK)
}
