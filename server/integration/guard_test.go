package integration

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/servertest"
)

const unknownID = "20200101000000-zzzzzzz"

func TestDenialNamesTheNotebookAndNeverReachesTheKernel(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		id := w.Owner.CreateDoc(w.Private, "/Diary", marker)
		want := []audit.Finding{{ID: w.Private, Name: "Private", Required: audit.Read, Missing: audit.Read}}
		for tool, arguments := range map[string]args{
			"get_document_content": {"document_id": id}, "get_document_outline": {"document_id": id}, "get_backlinks": {"document_id": id},
			"get_document_tree": {"id": id}, "unified_search": {"content": marker, "notebook_id": w.Private},
			"get_recently_updated_documents": {"notebook_id": w.Private},
		} {
			if seen := w.Tap.During(func() {
				denial := w.Tool(tool, arguments).Want(http.StatusForbidden).Lacks(marker, "Diary").Problem()
				if denial.Operation != tool || !reflect.DeepEqual(denial.Notebooks, want) || denial.RequestID == "" {
					t.Errorf("%s: %+v", tool, denial)
				}
			}); len(seen) > 0 {
				t.Errorf("%s reached %v", tool, seen)
			}
			w.Get("/metrics").Want(http.StatusOK,
				`gatewayd_audit_denials_total{client="default",missing="R",notebook="`+w.Private+`",operation="`+tool+`"} 1`)
		}
	})
}

func TestUnknownIDsAndEmptyGrantsAreDenied(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Tool("get_document_content", args{"document_id": unknownID}).Want(http.StatusForbidden, `"notebooks":[]`)
	w.Tool("get_document_tree", args{"id": unknownID}).Want(http.StatusForbidden)
	w.Tool("unified_search", args{"content": "a", "notebook_id": unknownID}).Want(http.StatusForbidden)
	nobody := w.Agent("nobody", nil)
	nobody.Tool("list_all_tags", nil).Want(http.StatusForbidden, `"notebooks":[]`)
	nobody.Tool("list_notebooks", nil).Want(http.StatusOK, "Private").Lacks(`"R"`)
	w.Get("/metrics").Want(http.StatusOK, `notebook="unknown"`, `client="nobody"`).Lacks(unknownID, "Private")
}

func TestAuditLogHoldsDecisionsAndNoTextOrTokens(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/Title", marker)
	requestID := w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK, marker).Header.Get("X-Request-Id")
	w.Tool("unified_search", args{"content": marker}).Want(http.StatusOK)
	w.Tool("query_sql", args{"stmt": "SELECT " + marker}).Want(http.StatusBadRequest)
	w.Tool("capability_resolve", args{"task": marker}).Want(http.StatusOK)
	w.Post("/api/"+marker+"/"+marker, nil)
	w.As(marker).Tool("list_notebooks", nil).Want(http.StatusUnauthorized)

	got := w.Records(trail.Filter{Operation: "get_document_content"})[0]
	if got.RequestID != requestID || got.Agent != "default" || got.Surface != "rest" || got.Targets[0] != id || got.Notebooks[0].ID != w.Work ||
		got.Required != audit.Read || got.Decision != trail.Allowed || got.Outcome != trail.OutcomeOK || got.DurationMS <= 0 {
		t.Errorf("recorded %+v", got)
	}
	if logins := w.Records(trail.Filter{Operation: "authenticate"}); len(logins) != 1 || logins[0].Status != http.StatusUnauthorized {
		t.Errorf("recorded the failed login as %+v", logins)
	}
	file, err := os.ReadFile(filepath.Join(w.StateDir, trail.FileName))
	must(t, err)
	everything := string(file) + w.Log() + string(w.Get("/metrics").Body)
	for _, secret := range []string{marker, w.Token, w.Owner.Token} {
		if strings.Contains(everything, secret) {
			t.Errorf("a log or the metrics hold %q", secret)
		}
	}
}

func TestFrontChecksTokenHostAndOrigin(t *testing.T) {
	w := servertest.NewWorld(t)
	const list = "/v1/tools/list_notebooks"
	w.As("").Post(list, nil, "Authorization", "bearer "+w.Token).Want(http.StatusOK)
	w.As("").Post(list+"?token="+w.Token, nil).Want(http.StatusUnauthorized)
	w.As(w.Owner.Token).Post(list, nil).Want(http.StatusUnauthorized, "not SiYuan's own")
	w.Post(list, nil, "Host", "localhost:1").Want(http.StatusOK)
	w.Post(list, nil, "Origin", w.URL).Want(http.StatusOK)
	for _, path := range []string{list, "/metrics", "/mcp"} {
		w.Post(path, nil, "Host", "rebound.example").Want(http.StatusForbidden, "forbidden_host")
		for _, origin := range []string{"https://page.example", "null", "http://127.0.0.1:1"} {
			w.Post(path, nil, "Origin", origin).Want(http.StatusForbidden, "forbidden_origin")
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	w := servertest.NewWorld(t)
	for body, want := range map[string]string{
		`{"doc":"x"}`:                           "the arguments are document_id, include_block_ids",
		`{}`:                                    `\"document_id\" is required`,
		`{"document_id":7}`:                     "must be a string",
		`{"document_id":"../x"}`:                "must be a SiYuan id",
		`{"Document_ID":"x"}`:                   "unknown argument",
		`{"document_id":"a","document_id":"b"}`: "given twice",
		`{"document_id":"` + unknownID + `"} 1`: "not valid JSON",
		`{"document_id":`:                       "ends too early",
		`[]`:                                    "one JSON object",
	} {
		w.Tool("get_document_content", body).Want(http.StatusBadRequest, want)
	}
}

func TestNamedTokensExpireAreRevokedAndPaced(t *testing.T) {
	w := servertest.NewWorld(t)
	add := func(agent policy.NewAgent) servertest.Client {
		token, err := w.Server.Tokens().Add(agent)
		must(t, err)
		return w.As(token)
	}
	looping := add(policy.NewAgent{Name: "looping", RatePerMinute: 2})
	looping.Tool("list_notebooks", nil).Want(http.StatusOK)
	looping.OverMCP().Tool("list_notebooks", nil).Want(http.StatusOK)
	if looping.Tool("list_notebooks", nil).Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
		t.Error("a 429 without Retry-After")
	}
	w.Tool("list_notebooks", nil).Want(http.StatusOK)

	brief := add(policy.NewAgent{Name: "brief", Expires: time.Now().Add(time.Second)})
	w.Owner.Eventually("the token expires", func() bool { return brief.Tool("list_notebooks", nil).Holds("expired") })

	command, err := policy.OpenTokens(policy.TokensConfig{StateDir: w.StateDir})
	must(t, err)
	must(t, command.Revoke("looping"))
	w.Owner.Eventually("the revocation applies", func() bool { return looping.Tool("list_notebooks", nil).Status == http.StatusUnauthorized })
}

func TestDiscoverFindsToolsInEitherLanguageAndSaysWhichAreAllowed(t *testing.T) {
	w := servertest.NewWorld(t)
	type discovery struct {
		Tools []struct {
			Name    string    `json:"name"`
			Allowed bool      `json:"allowed"`
			Schema  *struct{} `json:"input_schema"`
		} `json:"tools"`
	}
	reader := w.Agent("reader", audit.Grants{w.Work: audit.Read})
	for query, want := range map[string]struct {
		name    string
		allowed bool
	}{
		"search": {"unified_search", true}, "搜索": {"unified_search", true}, "大纲": {"get_document_outline", true},
		"backlinks": {"get_backlinks", true}, "list_all_tags": {"list_all_tags", true},
	} {
		var found discovery
		reader.Tool("siyuan_discover", args{"query": query}).Into(&found)
		if len(found.Tools) == 0 || found.Tools[0].Name != want.name || found.Tools[0].Allowed != want.allowed || found.Tools[0].Schema == nil {
			t.Errorf("%s found %+v, want %+v first", query, found.Tools, want)
		}
	}
	var all discovery
	if w.Get("/v1/tools").Want(http.StatusOK, `"connected":true`).Lacks("input_schema").Into(&all); len(all.Tools) != len(w.Server.Tools().All()) {
		t.Errorf("listed %d tools", len(all.Tools))
	}
}

func TestArgumentsMayBeSpelledAsClientsSendThem(t *testing.T) {
	w := servertest.NewWorld(t)
	id, parent := w.Owner.CreateDoc(w.Work, "/Moved", "words"), w.Owner.CreateDoc(w.Work, "/Parent", "words")
	w.Tool("move_documents", args{"from_ids": id, "to_parent_id": parent}).Want(http.StatusOK, `"moved_count":1`)
	w.Tool("move_documents", args{"from_ids": `["` + id + `"]`, "to_notebook_root": w.Work}).Want(http.StatusOK, `"moved_count":1`)
	w.Tool("move_documents", args{"from_ids": 7, "to_parent_id": parent}).Want(http.StatusBadRequest, "from_ids", "must be a list")
	w.Tool("unified_search", `{"content": "words", "limit": 1.0}`).Want(http.StatusOK, "next_cursor")
	for _, limit := range []string{"1.5", `"one"`, "1e400"} {
		w.Tool("unified_search", `{"content": "words", "limit": `+limit+`}`).Want(http.StatusBadRequest, "limit", "number")
	}
	wantContents(t, w, args{"notebook_id": w.Work}, "Moved", "Parent")
	wantContents(t, w, args{"notebook_id": w.Work, "types": []string{"p"}, "filename": "parent"}, "words")
}
