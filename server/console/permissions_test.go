package console_test

import (
	"bytes"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/console/roster"
	"gatewayd/server/servertest"
)

type notebookList struct {
	roster.Roster
	Version string `json:"version"`
}

func listNotebooks(w *servertest.World) (list notebookList) {
	w.Admin().Get("/admin/v1/notebooks").Into(&list)
	return list
}

func putPermissions(w *servertest.World, id, body string, headers ...string) servertest.Reply {
	return w.Admin().Send(http.MethodPut, "/admin/v1/notebooks/"+id+"/permissions", strings.NewReader(body), headers...)
}

// saved reads a notebook's rule from the file itself.
func saved(t *testing.T, w *servertest.World, id string) audit.Rule {
	t.Helper()
	snapshot, err := policy.Load(w.ConfigPath)
	must(t, err)
	rule, _ := snapshot.Rules.Find(id)
	return rule
}

func editConfig(t *testing.T, w *servertest.World, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(w.ConfigPath)
	must(t, err)
	must(t, os.WriteFile(w.ConfigPath, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o600))
}

func dropKernel(w *servertest.World) {
	w.Tap.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
}

func TestSavedPermissionsApplyAtOnceAndAreLogged(t *testing.T) {
	w := servertest.NewWorld(t)
	putPermissions(w, w.Work, `{"permissions": []}`, "If-Match", `"`+listNotebooks(w).Version+`"`).Want(http.StatusOK)

	w.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusForbidden)
	if rule := saved(t, w, w.Work); rule.Name != "Work" || rule.Permissions != audit.None {
		t.Errorf("the file holds %+v", rule)
	}
	changes := w.Records(trail.Filter{Operation: string(audit.PermissionsChanged)})
	if len(changes) != 1 || changes[0].Change.Source != audit.SourceConsole || changes[0].Change.Notebook.Before != audit.Full {
		t.Errorf("on record: %+v", changes)
	}
}

func TestSaveYieldsToAnEditOfTheFile(t *testing.T) {
	w := servertest.NewWorld(t)
	version := listNotebooks(w).Version
	editConfig(t, w, `"R", "W", "D"`, `"NONE"`)

	putPermissions(w, w.Work, `{"permissions": ["R", "W"]}`, "If-Match", version).Want(http.StatusConflict, "version_changed")
	if rule := saved(t, w, w.Work); rule.Permissions != audit.None {
		t.Errorf("the edit was overwritten with %s", rule.Permissions)
	}
}

func TestBrokenConfigIsReportedAndLeftAlone(t *testing.T) {
	w := servertest.NewWorld(t)
	editConfig(t, w, `"R", "W", "D"`, `"R", "X"`)
	putPermissions(w, w.Reference, `{"permissions": ["W"]}`).Want(http.StatusConflict, "config.json")
	w.Admin().Get("/admin/v1/notebooks").Want(http.StatusOK, "config_problem", w.Work)
	if text, _ := os.ReadFile(w.ConfigPath); !bytes.Contains(text, []byte(`"X"`)) {
		t.Errorf("the file was overwritten: %s", text)
	}
}

func TestBadPermissionsChangeNothing(t *testing.T) {
	w := servertest.NewWorld(t)
	version := listNotebooks(w).Version
	for _, body := range []string{``, `{}`, `{"permissions": null}`, `{"permissions": ["X"]}`, `{"permissions": ["R", "NONE"]}`, `{"permission": ["R"]}`} {
		putPermissions(w, w.Private, body).Want(http.StatusBadRequest)
	}
	putPermissions(w, "20200101000000-unknown", `{"permissions": ["R"]}`).Want(http.StatusNotFound)
	if listNotebooks(w).Version != version {
		t.Error("the config changed")
	}
}

func TestNotebookThatOnlySiYuanListsCanBeClosedOff(t *testing.T) {
	w := servertest.NewWorld(t)
	diary := w.Owner.CreateNotebook("Diary")
	if !slices.Contains(listNotebooks(w).Notebooks, roster.Notebook{ID: diary, Name: "Diary", Permissions: audit.Read}) {
		t.Errorf("the list lacks the new notebook: %+v", listNotebooks(w))
	}
	putPermissions(w, diary, `{"permissions": ["NONE"]}`).Want(http.StatusOK)
	if rule := saved(t, w, diary); rule.Name != "Diary" || rule.Permissions != audit.None {
		t.Errorf("the file holds %+v", rule)
	}
}

func TestPermissionsCanBeTakenAwayWhileSiYuanIsDown(t *testing.T) {
	w := servertest.NewWorld(t)
	dropKernel(w)
	putPermissions(w, w.Work, `{"permissions": ["R"]}`).Want(http.StatusOK, "kernel_problem").Lacks(`"gone":true`)
	if rule := saved(t, w, w.Work); rule.Permissions != audit.Read {
		t.Errorf("the file holds %+v", rule)
	}
}

func TestAgentIsAddedListedAndRevoked(t *testing.T) {
	w := servertest.NewWorld(t)
	var made console.NewToken
	w.Admin().Post("/admin/v1/agents", args{"name": "reader", "grants": args{w.Work: []string{"R"}}, "rate_per_minute": 600}).Into(&made)
	w.As(made.Token).Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	w.As(made.Token).Tool("get_document_tree", args{"id": w.Reference}).Want(http.StatusForbidden)
	w.Admin().Get("/admin/v1/agents").Want(http.StatusOK, `"reader"`, `"rate_per_minute":600`).Lacks(made.Token, "sha256")
	w.Admin().Post("/admin/v1/agents", args{"name": "READER"}).Want(http.StatusConflict, "taken")

	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/reader", nil).Want(http.StatusOK).Lacks("reader")
	w.As(made.Token).Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/reader", nil).Want(http.StatusNotFound)
	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/default", nil).Want(http.StatusBadRequest)
	w.Admin().Get("/admin/v1/audit?agent=admin").Want(http.StatusOK, "token_added", "token_revoked", `"source":"console"`).Lacks(made.Token)
}

func TestBadAgentIsRefusedWithTheCause(t *testing.T) {
	w := servertest.NewWorld(t)
	for cause, body := range map[string]args{
		"name":         {},
		"1 to 40":      {"name": "two words"},
		"reserved":     {"name": "admin"},
		"no notebook":  {"name": "a", "grants": args{"Work": []string{"R"}}},
		"the grant on": {"name": "a", "grants": args{w.Work: []string{"X"}}},
		"expires must": {"name": "a", "expires": "tomorrow"},
		"in the past":  {"name": "a", "expires": time.Now().Add(-time.Hour)},
		"negative":     {"name": "a", "rate_per_minute": -1},
	} {
		w.Admin().Post("/admin/v1/agents", body).Want(http.StatusBadRequest, cause)
	}
	if agents := w.Server.Tokens().List(); len(agents) > 0 {
		t.Errorf("made %+v", agents)
	}
}
