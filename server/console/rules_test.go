package console_test

import (
	"bytes"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/servertest"
)

func listNotebooks(w *servertest.World) (list console.RuleList) {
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
	if !slices.ContainsFunc(listNotebooks(w).Notebooks, func(listed console.NotebookRule) bool {
		return listed.Rule == audit.Rule{ID: diary, Name: "Diary", Permissions: audit.Read}
	}) {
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
	putPermissions(w, w.Work, `{"permissions": ["R"]}`).Want(http.StatusOK)
	w.Admin().Get("/admin/v1/notebooks").Want(http.StatusOK, "kernel_problem").Lacks(`"gone":true`)
	if rule := saved(t, w, w.Work); rule.Permissions != audit.Read {
		t.Errorf("the file holds %+v", rule)
	}
}

func TestAccessIsTakenAwayWithoutWaitingForAFrozenSiYuan(t *testing.T) {
	w := servertest.NewWorld(t)
	page := w.Owner.CreateDoc(w.Reference, "/Salaries", "text")
	w.Agent("bot", audit.Grants{w.Work: audit.Full})
	thaw := make(chan struct{})
	defer close(thaw)
	w.Tap.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { <-thaw })

	putPermissions(w, w.Work, `{"permissions": []}`).Want(http.StatusOK)
	putPageRule(w, page, `{"permissions": []}`).Want(http.StatusOK)
	patchAgent(w, "bot", args{"grants": args{w.Work: nil}}).Want(http.StatusOK).Lacks(w.Work)
	w.Admin().Send(http.MethodDelete, "/admin/v1/agents/bot", nil).Want(http.StatusOK).Lacks("bot")
	if work, page := saved(t, w, w.Work), saved(t, w, page); work.Permissions != audit.None || !page.Document || page.Permissions != audit.None {
		t.Errorf("the file holds %+v and %+v", work, page)
	}
}

func TestSaveFailsOnlyIfItsOwnEntryChanged(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateNotebook("Added by the gateway")
	w.Tool("list_notebooks", nil).Want(http.StatusOK)
	editConfig(t, w, `"R", "W", "D"`, `"R", "W"`)

	putPermissions(w, w.Reference, `{"permissions": [], "expected": {"permissions": ["R"]}}`).Want(http.StatusOK)
	putPermissions(w, w.Work, `{"permissions": ["R", "D"], "expected": {"permissions": ["R", "W", "D"]}}`).Want(http.StatusConflict, "entry_changed")
	if rule := saved(t, w, w.Work); rule.Permissions != audit.Read|audit.Write {
		t.Errorf("the edit was overwritten with %s", rule.Permissions)
	}
}

func TestSaveThatNamesNoAskKeepsIt(t *testing.T) {
	w := servertest.NewWorld(t)
	putPermissions(w, w.Work, `{"permissions": ["R", "W", "D"], "ask": ["D"]}`).Want(http.StatusOK)
	putPermissions(w, w.Work, `{"permissions": ["R", "D"]}`).Want(http.StatusOK)
	putPermissions(w, w.Work, `{"permissions": ["R"], "ask": ["R"]}`).Want(http.StatusBadRequest)
	if rule := saved(t, w, w.Work); rule.Ask != audit.Destructive {
		t.Errorf("the file holds %+v", rule)
	}
}

func putPageRule(w *servertest.World, id, body string) servertest.Reply {
	return w.Admin().Send(http.MethodPut, "/admin/v1/documents/"+id+"/permissions", strings.NewReader(body))
}

func TestPageRuleIsSetFollowedKeptAndRemoved(t *testing.T) {
	w := servertest.NewWorld(t)
	page := w.Owner.CreateDoc(w.Work, "/HR", "text")
	for _, other := range []string{w.Owner.Children(page)[0].ID, w.Work, "20200101000000-unknown"} {
		putPageRule(w, other, `{"permissions": []}`).Want(http.StatusNotFound)
	}
	putPermissions(w, page, `{"permissions": []}`).Want(http.StatusNotFound)

	putPageRule(w, page, `{"permissions": [], "expected": {"absent": true}}`).Want(http.StatusOK)
	putPageRule(w, page, `{"permissions": ["R"], "expected": {"absent": true}}`).Want(http.StatusConflict)
	w.Tool("get_document_content", args{"document_id": page}).Want(http.StatusForbidden)
	w.Owner.Call("/api/filetree/renameDocByID", args{"id": page, "title": "People"}, nil)
	w.Admin().Get("/admin/v1/notebooks").Want(http.StatusOK, `"path":"Work/People"`).Lacks(`"gone":true`)

	w.Owner.Call("/api/filetree/removeDocByID", args{"id": page}, nil)
	w.Owner.Eventually("the rule to show as gone", func() bool { return listNotebooks(w).Documents[0].Gone })
	w.Admin().Send(http.MethodDelete, "/admin/v1/documents/"+page+"/permissions", nil).Want(http.StatusOK).Lacks(page)
}

func TestTreeShowsWhatEachAgentHasAndWhy(t *testing.T) {
	w := servertest.NewWorld(t)
	projects := w.Owner.CreateDoc(w.Work, "/Projects", "")
	apollo := w.Owner.CreateDoc(w.Work, "/Projects/Apollo", "")
	// SiYuan's own tree leaves out such a page, but agents can read it.
	w.Owner.Call("/api/attr/setBlockAttrs", args{"id": apollo, "attrs": args{"custom-hidden": "true"}}, nil)
	w.SetRule(audit.Rule{ID: projects, Document: true, Permissions: audit.Read | audit.Write, Ask: audit.Write})
	w.Agent("inside", audit.Grants{apollo: audit.Read | audit.Destructive})
	w.Agent("outside", audit.Grants{w.Reference: audit.Read})

	w.Admin().Get("/admin/v1/documents?parent="+w.Work).Want(http.StatusOK, `"name":"Projects","children":1`)
	var level console.TreeLevel
	w.Admin().Get("/admin/v1/documents?parent=" + projects).Into(&level)
	wanted := []console.Standing{
		{Agent: "default", Permissions: audit.Read | audit.Write, Ask: audit.Write, RuleID: projects},
		{Agent: "inside", Permissions: audit.Read, RuleID: projects, GrantID: apollo},
		{Agent: "outside", RuleID: projects},
	}
	if got := level.Documents; len(got) != 1 || got[0].Name != "Apollo" || got[0].Rule.ID != projects || !slices.Equal(got[0].Access, wanted) {
		t.Errorf("the level is %+v", got)
	}
	w.Admin().Get("/admin/v1/documents").Want(http.StatusBadRequest, "parent")
	w.Admin().Get("/admin/v1/documents?parent=20200101000000-unknown").Want(http.StatusNotFound)
}
