package proxy_test

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
)

var attributeList = regexp.MustCompile(`\{: [^}]*\}|<div [^>]*>`)

// meaning decodes JSON without what the kernel prints by chance: the order of attributes, and invisible spacers.
func meaning(t *testing.T, body []byte) (value any) {
	t.Helper()
	body = []byte(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&", "\u200b", "").Replace(string(body)))
	body = attributeList.ReplaceAllFunc(body, func(list []byte) []byte {
		return []byte(strings.Join(slices.Sorted(slices.Values(strings.Fields(strings.Trim(string(list), "{:}<>")))), " "))
	})
	if err := json.Unmarshal(body, &value); err != nil {
		t.Fatalf("%v: %s", err, body)
	}
	return value
}

type read struct {
	path      string
	arguments args
}

// sameAsKernel passes over the endpoints that the sample workspace lacks.
func (w *world) sameAsKernel(reads ...read) {
	w.t.Helper()
	for _, one := range reads {
		want := w.Owner.Raw("/api/"+one.path, one.arguments)
		if want.Status == http.StatusNotFound && !w.Owner.Real {
			continue
		}
		if got := w.api(one.path, one.arguments).Want(want.Status); !reflect.DeepEqual(meaning(w.t, got.Body), meaning(w.t, want.Body)) {
			w.t.Errorf("%s %v\n got %s\nwant %s", one.path, one.arguments, got.Body, want.Body)
		}
	}
}

func readsOf(notebook, document, block string) []read {
	reads := []read{
		{"block/getBlockKramdown", args{"id": document, "mode": "textmark"}},
		{"block/getBlockKramdowns", args{"ids": []string{document, block}}},
		{"block/checkBlocksExist", args{"ids": []string{block, unknownID, "malformed"}}},
		{"filetree/listDocsByPath", args{"notebook": notebook, "path": "/"}},
		{"notebook/getNotebookConf", args{"notebook": notebook}},
		{"file/getFile", args{"path": "/data/" + notebook + storagePath(document)}},
		{"file/getFile", args{"path": "/data/" + notebook + storagePath(unknownID)}},
		{"query/sql", args{"stmt": `SELECT "quoted" AS text`}},
		{"query/sql", args{"stmt": "SELECT id, content, sort FROM blocks WHERE root_id = '" + document + "' ORDER BY id"}},
	}
	for _, path := range []string{"block/getBlockKramdown", "block/getChildBlocks", "block/getBlockDOM", "block/getBlockBreadcrumb", "block/getBlockInfo",
		"block/getDocInfo", "block/getRefText", "block/checkBlockExist", "attr/getBlockAttrs", "outline/getDocOutline", "filetree/getHPathByID", "filetree/getDoc"} {
		reads = append(reads, read{path, args{"id": document}}, read{path, args{"id": block}})
	}
	return reads
}

func TestACallerWhoReadsEverythingGetsTheKernelsOwnReplies(t *testing.T) {
	w := newWorld(t)
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": w.privateBlock, "attrs": args{"bookmark": "kept"}}, nil)
	w.Owner.CreateDoc(w.Work, "/Tagged", "#a/b# #a/c10# #a/c9# #a/b# #z#")
	w.Owner.Flush()
	w.allowEverywhere(audit.Read)
	w.sameAsKernel(append(readsOf(w.Work, w.workDoc, w.borrowing),
		read{"system/version", nil}, read{"notebook/lsNotebooks", nil}, read{"bookmark/getBookmark", nil},
		read{"export/exportMdContent", args{"id": w.workDoc}}, read{"filetree/searchDocs", args{"k": "Diary"}},
		read{"search/fullTextSearchBlock", args{"query": "okapi"}}, read{"ref/getBacklink2", args{"id": w.privateBlock, "k": "", "mk": ""}})...)
	if w.Owner.Real && !w.hasUserGuides() { // the user guides' tags have names that SiYuan sorts in its own way
		w.sameAsKernel(read{"tag/getTag", args{"sort": 4}})
	}
}

func TestARestrictedCallerGetsTheKernelsRepliesWhereNothingIsHidden(t *testing.T) {
	w := newWorld(t)
	document := w.Owner.CreateDoc(w.Reference, "/Voyage", "# Ports & <harbours>\n\n**bold** quay #sea#\n\n- item quay\n  - nested\n\n## Later\n\nlast `code` jetty\n\n```mermaid\nA <|-- B\n```")
	blocks := w.Owner.Children(document)
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": document, "attrs": args{"tags": "a,b"}}, nil)
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": blocks[1].ID, "attrs": args{"bookmark": "kept", "name": "wharf"}}, nil)
	w.Owner.CreateDoc(w.Work, "/Linking", "(("+blocks[3].ID+` "yonder"))`)
	w.Owner.CreateDoc(w.Work, "/Mentioning", "the Voyage begins")
	w.Owner.Flush()
	w.sameAsKernel(
		read{"block/getChildBlocks", args{"id": document}}, read{"block/getBlockKramdown", args{"id": document}},
		read{"filetree/searchDocs", args{"k": "voyage"}})
	if !w.Owner.Real { // the sample's other replies have fewer fields
		return
	}
	w.sameAsKernel(readsOf(w.Reference, w.referenceDoc, blocks[1].ID)...)
	if !w.hasUserGuides() {
		w.sameAsKernel(read{"bookmark/getBookmark", nil})
	}
	within := []string{w.Reference}
	w.sameAsKernel(
		read{"ref/getBacklink2", args{"id": document, "k": "", "mk": ""}},
		read{"export/exportMdContent", args{"id": blocks[3].ID}}, read{"export/exportMdContent", args{"id": blocks[4].ID, "yfm": false, "addTitle": false}},
		read{"search/fullTextSearchBlock", args{"query": "jetty", "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "Voyage", "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "jetty OR absent", "method": 1, "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "jet+y", "method": 3, "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "jetty", "groupBy": 1, "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "jetty quay", "paths": within}},
		read{"search/fullTextSearchBlock", args{"query": "later", "types": args{"heading": true}, "subTypes": args{"h2": true}, "paths": within}})
}

func TestSearchesAreScopedBeforeTheLimit(t *testing.T) {
	w := newWorld(t)
	w.Owner.CreateDoc(w.Private, "/Crowd", strings.Repeat("more on tides\n{: bookmark=\"crowd\"}\n\n", 70))
	w.Owner.Flush()
	var found struct {
		Blocks []struct {
			Box string `json:"box"`
		} `json:"blocks"`
		Matched int `json:"matchedBlockCount"`
		Pages   int `json:"pageCount"`
	}
	boxes := map[string]bool{}
	for page := 1; page <= 2; page++ {
		w.api("search/fullTextSearchBlock", args{"query": "TIDES", "pageSize": 1, "page": page}).Want(http.StatusOK, "<mark>tides</mark>").Data(&found)
		if boxes[found.Blocks[0].Box] = true; found.Matched != 2 || found.Pages != 2 {
			t.Errorf("page %d: %+v", page, found)
		}
	}
	if !boxes[w.Work] || !boxes[w.Reference] {
		t.Errorf("found in %v", boxes)
	}
	w.ok("block/getRecentUpdatedBlocks", nil).Want(http.StatusOK, "plain words", "handbook").Lacks("more on tides")
	w.ok("bookmark/getBookmark", nil).Want(http.StatusOK, `"data":[]`)
	w.ok("storage/getRecentDocs", args{"sortBy": "updated"}).Want(http.StatusOK, "Plan").Lacks("Crowd")
	w.ok("query/sql", args{"stmt": "SELECT count(*) AS n FROM blocks WHERE content LIKE \"%tides%\""}).Want(http.StatusOK, `"n":2`)
}

func TestHiddenTextCannotBeMatchedOrCounted(t *testing.T) {
	w := newWorld(t)
	w.Owner.CreateDoc(w.Private, "/Linking", fmt.Sprintf(`((%s "plain words"))`, w.referenceDoc))
	w.Owner.Flush()
	for _, query := range []string{"okapi", "see okapi", w.privateBlock} {
		w.ok("search/fullTextSearchBlock", args{"query": query}).Want(http.StatusOK, `"blocks":[]`, `"matchedBlockCount":0`, `"matchedRootCount":0`)
	}
	w.ok("search/fullTextSearchBlock", args{"query": "Handbook"}).Lacks(`"refCount":1`)
	w.ok("filetree/searchDocs", args{"k": "Diary"}).Want(http.StatusOK, `"data":[]`)
	w.ok("filetree/listDocsByPath", args{"notebook": w.Reference, "path": "/"}).Want(http.StatusOK, `"count":0`)
	w.ok("ref/getBacklink2", args{"id": w.referenceDoc, "k": "", "mk": ""}).Want(http.StatusOK, `"linkRefsCount":0`, `"mentionsCount":0`)
	w.ok("block/checkBlockExist", args{"id": w.privateBlock}).Want(http.StatusOK, `"data":false`)
	w.ok("tag/getTag", nil).Want(http.StatusOK, `"label":"shared"`, `"count":2`).Lacks("hush")
	w.refused(http.StatusForbidden, "search/fullTextSearchBlock", args{"query": "SELECT * FROM blocks", "method": 2}, "/api/query/sql")
	w.api("query/sql", args{"stmt": "DELETE FROM blocks", "mode": "multiple"}).Want(http.StatusForbidden, "not_offered")
}

func TestTheEditorsViewCountsNoHiddenRefs(t *testing.T) {
	w := newWorld(t)
	w.needsRealKernel()
	w.Owner.CreateDoc(w.Private, "/Linking", fmt.Sprintf(`((%s "a")) ((%s "b"))`, w.plain, w.workDoc))
	w.Owner.Flush()
	view := args{"id": w.workDoc, "query": "okapi"}
	if direct := string(w.Owner.Raw("/api/filetree/getDoc", view).Body); !strings.Contains(direct, "refcount") || !strings.Contains(direct, `["okapi"]`) {
		t.Fatalf("the kernel itself shows no count or keyword: %s", direct)
	}
	w.ok("filetree/getDoc", view).Want(http.StatusOK, content.Placeholder, "plain words").Lacks("refcount", "okapi")
	w.ok("block/getDocInfo", args{"id": w.workDoc}).Want(http.StatusOK, `"refIDs":[]`, `"refCount":0`)
}

func TestSearchIsLiteralAndFindsWordsAcrossADocument(t *testing.T) {
	w := newWorld(t)
	w.Owner.CreateDoc(w.Work, "/Odd", "50% off\n\n500 off\n\na_b\n\naxb\n\nit's so\n\n快照在此\n\n密钥在彼\n\nété")
	w.Owner.Flush()
	for _, query := range []string{"50%", "a_b", "it's", "密钥 快照", "ÉTÉ", strings.Repeat("off ", 249)} {
		w.ok("search/fullTextSearchBlock", args{"query": query}).Want(http.StatusOK, `"matchedBlockCount":1,`)
	}
}

func TestAllTagsAreListed(t *testing.T) {
	w := newWorld(t)
	var text strings.Builder
	for i := range 520 {
		fmt.Fprintf(&text, "#t%d# ", i)
	}
	w.Owner.CreateDoc(w.Work, "/Tags", text.String())
	w.Owner.Flush()
	var tags []args
	if w.api("tag/getTag", args{"sort": 5}).Data(&tags); len(tags) != 521 || tags[0]["label"] != "t519" {
		t.Errorf("%d tags, the first %v", len(tags), tags[0])
	}
}

func TestAnExportHasTheDocumentsOwnTextOnly(t *testing.T) {
	w := newWorld(t)
	document := w.Owner.CreateDoc(w.Work, "/Short", fmt.Sprintf("((%s \"book\"))\n\n{{SELECT * FROM blocks WHERE id='%s'}}", w.referenceDoc, w.privateBlock))
	export := func(more args) string {
		var exported struct {
			Content string `json:"content"`
		}
		more["id"] = document
		w.api("export/exportMdContent", more).Want(http.StatusOK, `"hPath":"/Short"`, "{{SELECT").Lacks(secret, "tides").Data(&exported)
		return exported.Content
	}
	if whole := export(args{}); !strings.HasPrefix(whole, "---\ntitle: Short\n") || !strings.Contains(whole, "---\n\n# Short\n\n((") {
		t.Errorf("exported %q", whole)
	}
	for mode, want := range map[int]string{2: "[book](siyuan://blocks/" + w.referenceDoc + ")\n", 3: "book\n"} {
		if bare := export(args{"yfm": false, "addTitle": false, "refMode": mode}); !strings.HasPrefix(bare, want) {
			t.Errorf("refMode %d exported %q", mode, bare)
		}
	}
}

func TestATemplateThatQueriesNeedsEverything(t *testing.T) {
	w := newWorld(t)
	w.allowEverywhere(audit.Read)
	w.refused(http.StatusForbidden, "template/renderSprig", args{"template": `{{querySQL "DELETE FROM blocks"}}`}, "missing")
	w.needsRealKernel()
	w.sameAsKernel(read{"template/renderSprig", args{"template": `/daily note/{{now | date "2006/01"}}/{{now | date "2006-01-02"}}`}})
}

func TestAReaderCreatesNoDatabaseByRenderingIt(t *testing.T) {
	w := newWorld(t)
	w.needsRealKernel()
	database := args{"id": "20200101000000-" + w.Work[15:]}
	w.allowEverywhere(audit.Read)
	w.api("av/renderAttributeView", database).Want(http.StatusForbidden, "would create it")
	w.ok("av/getAttributeView", database).Want(http.StatusOK, `"av":null`)
	w.allowEverywhere(audit.Read | audit.Write)
	w.ok("av/renderAttributeView", database)
	w.ok("av/getAttributeView", database).Want(http.StatusOK, "keyValues")
}

func TestAHeldCreationOfADatabaseHonoursItsKey(t *testing.T) {
	w := newWorld(t)
	w.needsRealKernel()
	database := args{"id": "20200101000000-" + w.Work[15:]}
	w.Owner.ShowDatabase(w.workDoc, database["id"].(string))
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Write})
	for range 2 {
		w.Post("/api/av/renderAttributeView", database, "Idempotency-Key", "once").Want(http.StatusAccepted)
	}
	if held := w.Server.Tools().Changes().Held(); len(held) != 1 {
		t.Errorf("%d writes wait", len(held))
	}
}
