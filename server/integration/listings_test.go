package integration

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

// listings asks for everything that counts or lists the documents of Work.
func listings(w *servertest.World, client servertest.Client, team, plan string) map[string]string {
	folder := args{"notebook": w.Work, "path": "/" + team + ".sy"}
	requests := map[string]args{
		"/v1/tools/get_document_tree":              {"id": w.Work, "depth": 1},
		"/v1/tools/get_document_tree?deep":         {"depth": 9},
		"/v1/tools/get_recently_updated_documents": {"notebook_id": w.Work},
		"/v1/tools/list_all_tags":                  {},
		"/v1/tools/list_tasks":                     {},
		"/v1/tools/get_backlinks":                  {"document_id": plan},
		"/api/notebook/lsNotebooks":                {},
		"/api/filetree/listDocsByPath":             {"notebook": w.Work, "path": "/"},
		"/api/filetree/listDocsByPath?team":        folder,
		"/api/filetree/listDocsByPath?first":       {"notebook": w.Work, "path": folder["path"], "maxListCount": 1},
		"/api/filetree/listDocsByPath?plan":        {"notebook": w.Work, "path": "/" + team + "/" + plan + ".sy"},
		"/api/filetree/listDocTree":                folder,
		"/api/filetree/getIDsByHPath":              {"notebook": w.Work, "path": "/Team/A salary"},
		"/api/filetree/searchDocs":                 {"k": "Team"},
		"/api/ref/getBacklink2":                    {"id": plan, "k": "", "mk": ""},
		"/api/query/sql":                           {"stmt": "SELECT (SELECT count(*) FROM blocks) b, (SELECT count(*) FROM refs) r, (SELECT count(*) FROM spans) s"},
	}
	if w.Owner.Real {
		requests["/api/notebook/getNotebookInfo"] = args{"notebook": w.Work}
	}
	changing := regexp.MustCompile(`"(request_id|hMtime|hCtime)":"[^"]*"`)
	replies := map[string]string{}
	for name, arguments := range requests {
		path, _, _ := strings.Cut(name, "?")
		replies[name] = changing.ReplaceAllString(string(client.Post(path, arguments).Body), "")
	}
	return replies
}

func TestAHiddenPageChangesNoListing(t *testing.T) {
	w := servertest.NewWorld(t)
	team, plan := w.Owner.CreateDoc(w.Work, "/Team", "a team"), w.Owner.CreateDoc(w.Work, "/Team/Plan", "- [ ] plan #shared#")
	w.AllowPage(w.Owner.CreateDoc(w.Reference, "/Hidden all along", ""), audit.None)
	w.Owner.Flush()
	before := listings(w, w.Client, team, plan)
	for _, path := range []string{"/Team/A salary", "/Team/Plan/A secret", "/A top secret"} {
		w.AllowPage(w.Owner.CreateDoc(w.Work, path, fmt.Sprintf("- [ ] #shared# #own# ((%s 'Plan'))\n\nPlan", plan)), audit.None)
		w.Owner.CreateDoc(w.Work, path+"/Below", "#below#")
	}
	w.Owner.Flush()
	for name, reply := range listings(w, w.Client, team, plan) {
		if reply != before[name] || strings.Contains(reply, `"status":`) {
			t.Errorf("%s gave\n%s\nand without the hidden pages\n%s", name, reply, before[name])
		}
	}
}

func TestAnAgentGrantedOnePageSeesItAndTheTitlesOnTheWay(t *testing.T) {
	w := servertest.NewWorld(t)
	team := w.Owner.CreateDoc(w.Work, "/Team", marker)
	plan, step := w.Owner.CreateDoc(w.Work, "/Team/2027/Plan", "- [ ] launch"), w.Owner.CreateDoc(w.Work, "/Team/2027/Plan/Step", "")
	sibling := w.Owner.CreateDoc(w.Work, "/Team/"+marker, "- [ ] "+marker)
	guest := w.Agent("guest", audit.Grants{plan: audit.Read | audit.Write})
	hidden := []string{marker, sibling}

	guest.Tool("list_notebooks", nil).Want(http.StatusOK, `"pages":[{"id":"`+plan+`","path":"/Team/2027/Plan","permissions":["R","W"]}]`)
	guest.Tool("get_document_tree", nil).Want(http.StatusOK, `"title_only":true,"child_count":1`).Lacks(append(hidden, "2027\",")...)
	guest.Tool("get_document_tree", args{"id": "Work", "depth": 9}).Want(http.StatusOK, "/Team/2027/Plan/Step").Lacks(hidden...)
	guest.Tool("list_tasks", args{"notebook_id": w.Work}).Want(http.StatusOK, "launch").Lacks(hidden...)
	guest.Post("/api/filetree/listDocsByPath", args{"notebook": w.Work, "path": "/" + team + ".sy"}).Want(http.StatusOK, `"2027`, `"subFileCount":1`).Lacks(hidden...)
	guest.Post("/api/filetree/listDocTree", args{"notebook": w.Work, "path": "/" + team}).Want(http.StatusOK, step).Lacks(hidden...)
	guest.Post("/api/filetree/getIDsByHPath", args{"notebook": w.Work, "path": "/Team"}).Want(http.StatusOK, team)
	guest.Post("/api/filetree/getIDsByHPath", args{"notebook": w.Work, "path": "/Team/" + marker}).Want(http.StatusOK, "[]")
	guest.Post("/api/filetree/listDocTree", args{"notebook": w.Work, "path": "/" + team + "/" + sibling}).Want(http.StatusForbidden)
	guest.Tool("get_document_content", args{"document_id": "/Work/Team"}).Want(http.StatusForbidden)
}

func TestAPageRuleFollowsTheOwnersMovesAtOnce(t *testing.T) {
	w := servertest.NewWorld(t)
	salaries := w.Owner.CreateDoc(w.Work, "/Salaries", "")
	note := w.Owner.CreateDoc(w.Work, "/Note", "")
	w.Owner.CreateDoc(w.Work, "/Note/Child "+marker, "- [ ] #"+marker+"#")
	w.AllowPage(salaries, audit.None)
	for tool, arguments := range map[string]args{
		"query_sql": {"stmt": "SELECT content FROM blocks"}, "list_all_tags": {}, "list_tasks": {}, "get_document_tree": {"depth": 9},
		"get_recently_updated_documents": {}, "unified_search": {"content": marker[1:]},
	} {
		w.Owner.Flush()
		w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{note}, "toID": salaries}, nil)
		w.Tool(tool, arguments).Want(http.StatusOK).Lacks(marker)
		w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{note}, "toID": w.Work}, nil)
		w.Tool(tool, arguments).Want(http.StatusOK, marker)
	}
}

func TestAKernelWithoutAJournalIsFlushedBeforeARead(t *testing.T) {
	w := servertest.NewWorld(t)
	note := w.Owner.CreateDoc(w.Work, "/Note", marker)
	w.Owner.Flush()
	w.Tap.Intercept(func(reply http.ResponseWriter, request *http.Request, kernel http.Handler) {
		if strings.HasPrefix(request.URL.Path, "/api/file/") {
			reply.WriteHeader(http.StatusAccepted)
			fmt.Fprint(reply, `{"code":404,"msg":"","data":null}`)
			return
		}
		kernel.ServeHTTP(reply, request)
	})
	w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{note}, "toID": w.Private}, nil)
	w.Tool("query_sql", args{"stmt": "SELECT content FROM blocks"}).Want(http.StatusOK).Lacks(marker)
}

func TestNoAnchorInTheUserGuidesIsHidden(t *testing.T) {
	w := servertest.NewWorld(t)
	const english, chinese = "20210808180117-6v0mkxr", "20210808180117-czj9bvb"
	const inGuides = " WHERE box IN ('" + english + "', '" + chinese + "')"
	var documents []struct {
		ID string `json:"id"`
	}
	if w.Owner.Query("SELECT DISTINCT root_id AS id FROM refs"+inGuides+" LIMIT 999", &documents); len(documents) == 0 {
		t.Skip("the kernel has no user guide open")
	}
	w.Allow(english, audit.Read)
	w.Allow(chinese, audit.Read)
	for _, table := range []string{"blocks", "spans", "refs"} {
		statement := "SELECT count(*) AS n, sum(length(markdown)) AS size FROM " + table + inGuides
		var got, want []args
		w.Post("/api/query/sql", args{"stmt": statement}).Data(&got)
		if w.Owner.Query(statement, &want); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", table, got, want)
		}
	}
	for _, one := range documents {
		w.Tool("get_document_content", args{"document_id": one.ID}).Want(http.StatusOK).Lacks("hidden by gatewayd")
	}
}
