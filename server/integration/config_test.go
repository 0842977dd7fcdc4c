package integration

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func configText(t *testing.T, g *servertest.Gateway) string {
	t.Helper()
	text, err := os.ReadFile(g.ConfigPath)
	must(t, err)
	return string(text)
}

func saveConfig(t *testing.T, g *servertest.Gateway, text string) {
	t.Helper()
	must(t, os.WriteFile(g.ConfigPath, []byte(text), 0o600))
}

func TestNewAndRenamedNotebooksAreSavedBeforeTheReply(t *testing.T) {
	w := servertest.NewWorld(t)
	added := w.Owner.CreateNotebook("新笔记本")
	w.Owner.Call("/api/notebook/renameNotebook", args{"notebook": w.Private, "name": "Journal"}, nil)
	w.Tool("list_notebooks", nil).Want(http.StatusOK,
		`{"id":"`+added+`","name":"新笔记本","closed":false,"permissions":["R"]}`, `"name":"Journal","closed":false,"permissions":["NONE"]`)
	if text := configText(t, w.Gateway); !strings.Contains(text, added) || !strings.Contains(text, "Journal") || strings.Contains(text, w.Owner.Token) {
		t.Errorf("the config is now %s", text)
	}
}

func TestTypoKeepsTheLastGoodRulesAndTheFile(t *testing.T) {
	w := servertest.NewWorld(t)
	good := configText(t, w.Gateway)
	broken := strings.Replace(good, `"permissions": []`, `"permisions": []`, 1)
	saveConfig(t, w.Gateway, broken)
	w.Owner.Eventually("the error is counted", func() bool { return w.Get("/metrics").Holds("gatewayd_config_errors_total 1") })

	w.Owner.CreateNotebook("Unsaved")
	w.Tool("list_notebooks", nil).Want(http.StatusOK, "Unsaved", "warning")
	w.Tool("get_document_tree", args{"id": w.Private}).Want(http.StatusForbidden)
	w.Get("/metrics").Want(http.StatusOK, "gatewayd_config_valid 0")
	if configText(t, w.Gateway) != broken || !strings.Contains(w.Log(), "permisions") {
		t.Error("the broken file was overwritten, or its fault was not logged")
	}

	saveConfig(t, w.Gateway, "\uFEFF// mended\r\n"+strings.ReplaceAll(good, `"permissions": []`, `"permissions": "r",`))
	w.Owner.Eventually("the mended file applies", func() bool { return w.Tool("get_document_tree", args{"id": w.Private}).Status == http.StatusOK })
}

func TestSettingsAndTheKernelAddressApplyWithoutARestart(t *testing.T) {
	first, second := kerneltest.OpenSample(t), kerneltest.OpenSample(t)
	notebook := second.CreateNotebook("Second")
	g := servertest.Start(t, servertest.Options{Config: fmt.Sprintf(`{"apiUrl": %q, "token": %q, "notebooks": []}`, first.URL, first.Token)})
	g.Tool("list_notebooks", nil).Want(http.StatusOK).Lacks(notebook)

	saveConfig(t, g, fmt.Sprintf(`{"apiUrl": %q, "token": %q, "notebooks": [], "gateway": {"allowedHosts": ["notes.test"], "maxBodyBytes": 1024}}`, second.URL, second.Token))
	first.Eventually("the edit applies", func() bool { return g.Post("/v1/tools/list_notebooks", nil, "Host", "notes.test:80").Holds(notebook) })
	g.Tool("list_notebooks", "{"+strings.Repeat(" ", 1024)+"}").Want(http.StatusRequestEntityTooLarge, "1024")

	saveConfig(t, g, fmt.Sprintf(`{"apiUrl": %q, "notebooks": []}`, g.URL))
	first.Eventually("the loop is refused", func() bool { return strings.Contains(g.Log(), "the gateway itself") })
	g.Tool("list_notebooks", nil).Want(http.StatusOK, notebook)
}

func TestEachEnvironmentValueWinsByItself(t *testing.T) {
	kernel := kerneltest.OpenSample(t)
	for _, options := range []servertest.Options{
		{KernelURL: kernel.URL, Config: fmt.Sprintf(`{"apiUrl": %q, "token": %q, "notebooks": []}`, kernel.URL+"/wrong", kernel.Token)},
		{KernelToken: kernel.Token, Config: fmt.Sprintf(`{"apiUrl": %q, "token": "wrong", "notebooks": []}`, kernel.URL)},
	} {
		servertest.Start(t, options).Get("/readyz").Want(http.StatusOK, "3.7.3")
	}
}

func TestRevocationUnderLoadHoldsForEveryLaterCall(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/Busy", marker)
	var revoked atomic.Bool
	var allowed atomic.Int64
	var callers sync.WaitGroup
	for _, client := range []servertest.Client{w.Client, w.OverMCP(), w.Client, w.OverMCP()} {
		callers.Go(func() {
			for denied := 0; denied < 20; {
				late, status := revoked.Load(), client.Tool("get_document_content", args{"document_id": id}).Status
				switch {
				case status == http.StatusForbidden:
					denied++
				case status == http.StatusOK && !late:
					allowed.Add(1)
				default:
					t.Errorf("status %d; begun after the revocation: %t", status, late)
					return
				}
			}
		})
	}
	w.Owner.Eventually("the load is running", func() bool { return allowed.Load() > 20 })
	w.Allow(w.Work, audit.None)
	revoked.Store(true)
	callers.Wait()
}

func TestAuditLogStaysWithinAnEditedBound(t *testing.T) {
	w := servertest.NewWorld(t)
	saveConfig(t, w.Gateway, strings.Replace(configText(t, w.Gateway), "{", `{"gateway": {"audit": {"maxFileBytes": 65536, "maxFiles": 2}},`, 1))
	w.Owner.Eventually("the edit applies", func() bool { return w.Get("/metrics").Holds("gatewayd_config_reloads_total 1") })
	for range 700 {
		w.Post("/api/system/currentTime", nil).Data(nil)
	}
	files, err := filepath.Glob(filepath.Join(w.StateDir, "audit*.jsonl"))
	if must(t, err); len(files) != 2 {
		t.Errorf("the log has the files %v", files)
	}
	if kept := len(w.Records(trail.Filter{Limit: 1000})); kept < 200 || kept >= 700 {
		t.Errorf("%d records were kept", kept)
	}
}

func TestBadSettingIsNamedWithItsLine(t *testing.T) {
	for setting, want := range map[string]string{
		`"maxBodyBytes": "8 MiB"`:        `"gateway/maxBodyBytes" must be a whole number`,
		`"allowedHosts": "notes.test"`:   `"gateway/allowedHosts" must be a list`,
		`"audit": {"maxFiles": 1}`:       `"gateway/audit/maxFiles" must be from 2 to 1000`,
		`"maxBodyByte": 2048`:            `"gateway/maxBodyByte" is not a setting`,
		`"catalog": {"freshSeconds": 0}`: "freshSeconds",
	} {
		path := filepath.Join(t.TempDir(), "config.json")
		must(t, os.WriteFile(path, []byte("{\"notebooks\": [],\n\"gateway\": {\n"+setting+"}}"), 0o600))
		snapshot, err := policy.Load(path)
		must(t, err)
		if _, err := server.SettingsOf(snapshot); !strings.Contains(fmt.Sprint(err), "line 3") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
