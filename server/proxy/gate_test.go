package proxy_test

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/proxy"
	"gatewayd/server/servertest"
)

func TestADenialNamesTheNotebookAndNeverReachesTheKernel(t *testing.T) {
	w := newWorld(t)
	for _, denied := range []struct {
		path      string
		arguments args
		notebook  string
		missing   audit.Permissions
	}{
		{"notebook/getNotebookConf", args{"notebook": w.Private}, w.Private, audit.Read},
		{"block/getBlockKramdown", args{"id": w.privateBlock, "notebook": w.Work}, w.Private, audit.Read},
		{"block/getBlockKramdowns", args{"ids": []string{w.plain, w.privateBlock}}, w.Private, audit.Read},
		{"file/getFile", args{"path": "/data/" + w.Work + "/../" + w.Private + storagePath(w.privateDoc)}, w.Private, audit.Read},
		{"search/fullTextSearchBlock", args{"query": "a", "paths": []string{w.Private}}, w.Private, audit.Read},
		{"block/appendBlock", markdown("x", args{"parentID": w.referenceDoc}), w.Reference, audit.Write},
		{"block/insertBlock", markdown("x", args{"parentID": w.workDoc, "previousID": w.privateBlock}), w.Private, audit.Write},
		{"block/batchAppendBlock", args{"blocks": []args{markdown("x", args{"parentID": w.workDoc}), markdown("x", args{"parentID": w.referenceDoc})}}, w.Reference, audit.Write},
		{"block/moveBlock", args{"id": w.privateBlock, "parentID": w.workDoc}, w.Private, audit.Destructive},
		{"filetree/moveDocs", args{"fromPaths": []string{storagePath(w.referenceDoc)}, "toNotebook": w.Work, "toPath": "/"}, w.Reference, audit.Destructive},
		{"filetree/moveDocsByID", args{"fromIDs": []string{w.workDoc}, "toID": w.Reference}, w.Reference, audit.Write},
		{"notebook/removeNotebook", args{"notebook": w.Reference}, w.Reference, audit.Destructive},
		{"tag/renameTag", args{"oldLabel": "shared", "newLabel": "x"}, w.Reference, audit.Write},
		{"block/transferBlockRef", args{"fromID": w.plain, "toID": w.heading}, w.Reference, audit.Write},
		{"av/getAttributeView", args{"id": unknownID}, w.Private, audit.Read},
		{"repo/checkoutRepo", args{"id": strings.Repeat("0", 40)}, w.Private, audit.Destructive},
	} {
		denial := w.refused(http.StatusForbidden, denied.path, denied.arguments).Problem()
		if denial.Operation != "/api/"+denied.path || !slices.ContainsFunc(denial.Notebooks, func(short audit.Finding) bool {
			return short.ID == denied.notebook && short.Missing == denied.missing && short.Name != ""
		}) {
			t.Errorf("%s: %+v", denied.path, denial)
		}
	}
	w.refused(http.StatusForbidden, "block/getBlockKramdown", args{"id": unknownID}, "belongs to no open notebook")
}

func TestAnAnyRuleNeedsOneReadableNotebook(t *testing.T) {
	w := newWorld(t)
	w.Client = w.Agent("scribe", audit.Grants{w.Work: audit.Write})
	w.api("query/sql", args{"stmt": "SELECT 1"}).Want(http.StatusForbidden, "at least one notebook")
	w.refused(http.StatusForbidden, "repo/createSnapshot", args{"memo": "m"}, "at least one notebook")
	w.ok("system/currentTime", nil)
}

func TestAFalseStoragePathIsDenied(t *testing.T) {
	w := newWorld(t)
	w.Allow(w.Reference, audit.Full)
	for _, claim := range []args{
		{"notebook": w.Work, "path": "/" + w.privateDoc + storagePath(w.workDoc)},
		{"notebook": w.Work, "path": storagePath(w.referenceDoc)},
		{"notebook": w.Work, "path": storagePath(w.plain)},
	} {
		w.refused(http.StatusForbidden, "filetree/removeDoc", claim)
	}
	w.refused(http.StatusForbidden, "filetree/moveDocs", args{"fromPaths": []string{storagePath(w.workDoc)}, "toNotebook": w.Work, "toPath": storagePath(w.referenceDoc)})
}

func TestADocumentMovedToPrivateIsDeniedAtOnce(t *testing.T) {
	w := newWorld(t)
	w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{w.workDoc}, "toID": w.Private}, nil)
	w.refused(http.StatusForbidden, "block/getBlockKramdown", args{"id": w.plain}, w.Private)
	w.refused(http.StatusForbidden, "block/appendBlock", markdown("x", args{"parentID": w.workDoc}), w.Private)
	if w.Owner.Real { // only its journal tells of a move that no row on the page shows
		w.ok("search/fullTextSearchBlock", args{"query": "tides", "page": 2}).Want(http.StatusOK, `"matchedBlockCount":1`)
	}
	w.ok("search/fullTextSearchBlock", args{"query": "tides"}).Want(http.StatusOK, "handbook", `"matchedBlockCount":1`).Lacks("plain words")
}

func TestAnUnlistedEndpointIsRefusedWithAReasonAndRecordedWithoutTheCallersText(t *testing.T) {
	w := newWorld(t)
	// Nothing may reach the kernel here even if the proxy were wrong.
	w.Tap.Intercept(func(out http.ResponseWriter, _ *http.Request, _ http.Handler) { out.WriteHeader(http.StatusTeapot) })
	for _, group := range proxy.Refusals() {
		for _, path := range group.Paths {
			w.refused(http.StatusForbidden, strings.TrimPrefix(path, "/api/"), nil, group.Why, group.Instead)
		}
	}
	for _, path := range []string{"invented/byTheCaller", "system/Version", "system/version/", "/system/version", "block/../system/getConf"} {
		w.refused(http.StatusForbidden, path, nil, "not_offered", "docs/api.md")
	}
	if record := w.Records(trail.Filter{})[0]; record.Operation != "/api/unlisted" || record.Decision != trail.Denied {
		t.Errorf("recorded as %+v", record)
	}
	w.refused(http.StatusForbidden, "riff/getRiffDecks", nil, "not_offered")
	if record := w.Records(trail.Filter{})[0]; record.Operation != "/api/riff/getRiffDecks" {
		t.Errorf("an endpoint that SiYuan has is recorded as %s", record.Operation)
	}
	w.Get("/metrics").Want(http.StatusOK, `operation="/api/system/getConf"`).Lacks("byTheCaller")
}

func TestBadArgumentsAreA400ThatNamesThem(t *testing.T) {
	w := newWorld(t)
	for _, bad := range []struct {
		path      string
		arguments any
		named     string
	}{
		{"block/appendBlock", markdown("x", args{}), "parentID"},
		{"block/appendBlock", args{"parentID": w.workDoc, "dataType": "markdown"}, "data"},
		{"block/appendBlock", args{"parentID": w.workDoc, "dataType": "Markdown", "data": "x"}, "dataType"},
		{"block/insertBlock", markdown("x", args{"nextID": "", "parentID": ""}), "previousID"},
		{"block/batchInsertBlock", args{"blocks": []args{markdown("x", args{})}}, "previousID"},
		{"block/batchAppendBlock", `{"blocks": [null]}`, "blocks"},
		{"filetree/removeDoc", args{"notebook": w.Work, "path": "/Plan"}, "storage path"},
		{"filetree/listDocsByPath", args{"notebook": w.Work, "path": "/../" + w.Private}, "storage path"},
		{"block/getBlockKramdown", args{"id": 7}, "must be a string"},
		{"block/getBlockKramdown", args{"id": " " + w.plain}, "SiYuan id"},
		{"block/getBlockKramdown", args{"ID": w.plain}, `unknown argument \"ID\"`},
		{"block/getBlockKramdown", `{"id": "` + w.plain + `", "\u0069d": "` + w.privateBlock + `"}`, "twice"},
		{"block/getBlockKramdown", `{"id": "` + w.plain + `"} {}`, "not valid JSON"},
		{"block/getBlockKramdown", `null`, "required"},
		{"notebook/setNotebookConf", args{"notebook": w.Work, "conf": args{"DailyNoteSavePath": "x"}}, "conf.DailyNoteSavePath"},
		{"search/fullTextSearchBlock", args{"query": "x", "method": 2.5}, "whole number"},
		{"search/fullTextSearchBlock", args{"query": "x", "paths": []string{"/" + w.Work}}, "paths"},
		{"search/fullTextSearchBlock", args{"query": "x') OR ('", "method": 1}, "apostrophe"},
		{"ref/getBacklink2", args{"id": w.plain, "k": "", "mk": "'"}, "apostrophe"},
		{"attr/setBlockAttrs", args{"id": w.plain, "attrs": args{"ID": w.privateBlock}}, "cannot be changed"},
	} {
		w.refused(http.StatusBadRequest, bad.path, bad.arguments, bad.named)
	}
}

func TestTheKernelGetsOnlyWhatWasChecked(t *testing.T) {
	w := newWorld(t)
	seen := make(chan string, 1)
	w.Tap.Intercept(func(out http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if r.URL.Path != "/api/notebook/getNotebookConf" {
			kernel.ServeHTTP(out, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		seen <- string(body) + r.URL.RawQuery + r.Header.Get("Cookie") + r.Header.Get("Accept-Encoding") + strings.TrimPrefix(r.Header.Get("Authorization"), "Token "+w.Owner.Token)
		io.WriteString(out, `{"code":0,"msg":"","data":1}`)
	})
	w.Post("/api/notebook/getNotebookConf?token=x", "\uFEFF"+`{ "app": "a", "session": 1, "reqId": 2, "notebook": "`+w.Work+`" }`, "Cookie", "siyuan=x").Data(nil)
	if got, want := <-seen, `{"notebook":"`+w.Work+`"}`; got != want {
		t.Errorf("the kernel got %s, want %s", got, want)
	}
}

func TestProbesTakeGetAndAnyEmptyBody(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Get("/api/system/version").Data(nil)
	w.Get("/api/system/bootProgress").Want(http.StatusOK, `"progress":100`)
	w.Get("/api/notebook/lsNotebooks").Want(http.StatusMethodNotAllowed, "POST")
	for _, body := range []string{"", "null", "{}"} {
		w.Post("/api/notebook/lsNotebooks", body).Data(nil)
	}
	w.As("").Get("/api/system/version").Want(http.StatusUnauthorized, `"code":401`)
}

func TestTheKernelsOwnErrorPassesAndIsRecordedAsOne(t *testing.T) {
	w := newWorld(t)
	const refusal = `{"code":-1,"msg":"no room","data":null}`
	w.pretend("filetree/renameDocByID", refusal)
	if got := w.api("filetree/renameDocByID", args{"id": w.workDoc, "title": "x"}).Want(http.StatusOK); string(got.Body) != refusal {
		t.Errorf("got %s, want %s", got.Body, refusal)
	}
	if record := w.Records(trail.Filter{})[0]; record.Outcome != trail.OutcomeError || record.Status != http.StatusOK {
		t.Errorf("recorded as %+v", record)
	}
	w.pretend("notebook/getNotebookConf", "")
	w.api("notebook/getNotebookConf", args{"notebook": w.Work}).Want(http.StatusBadGateway, "empty")
}

func TestListingNotebooksLearnsNewOnesAndShowsLittleOfHiddenOnes(t *testing.T) {
	w := servertest.NewWorld(t)
	added := w.Owner.CreateNotebook("Added")
	var list struct {
		Notebooks []args `json:"notebooks"`
	}
	w.Post("/api/notebook/lsNotebooks", nil).Data(&list)
	fields := map[any]int{}
	for _, notebook := range list.Notebooks {
		fields[notebook["id"]] = len(notebook)
	}
	if fields[w.Private] != 3 || fields[added] <= 3 {
		t.Errorf("listed %v", list.Notebooks)
	}
	if config, err := os.ReadFile(w.ConfigPath); err != nil || !strings.Contains(string(config), added) {
		t.Errorf("the config lacks the new notebook: %s %v", config, err)
	}
}
