//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console/roster"
	"gatewayd/server/doctor"
)

func TestChangesMadeWhileStoppedApplyAndAreLoggedAtTheStart(t *testing.T) {
	u := newUser(t)
	u.run("grant", "日记", "none").has("R -> NONE")
	u.run("grant", u.work, "r", "w").has("Work", "R -> RW")
	token := u.run("token", "add", "writer", "--grant", "work=RW", "--grant", "日记=R", "--expires", "30d", "--rate", "600").line()
	u.run("token", "list").has("writer", "600/min", "Work=RW", "日记=R").lacks(token, "never")
	var listed roster.Roster
	if u.run("notebooks", "--json").into(&listed); len(listed.Notebooks) != 2 || listed.Notebooks[1].Permissions != audit.Read|audit.Write {
		t.Errorf("listed %+v", listed)
	}

	_, banner := u.serve()
	u.call(banner, token, "get_document_tree", `{"id":"`+u.diary+`"}`).has("permission_denied")
	u.run("audit", "--agent", "admin").has("command", "日记: R -> NONE", "Work: R -> RW", "token_added")
	config, err := os.ReadFile(u.configPath())
	must(t, err)
	output{t, string(config)}.lacks(u.kernel.Token, u.kernel.URL)
}

func TestChangesAreInForceWhenTheCommandReturns(t *testing.T) {
	u := newUser(t)
	_, banner := u.serve()
	following := u.start("audit", "--follow")
	tree := `{"id":"` + u.work + `"}`

	token := u.run("token", "add", "reader", "--grant", "Work=R").line()
	u.call(banner, token, "get_document_tree", tree).has("documents")
	following.await("token_added")
	u.run("grant", "Work", "NONE")
	u.call(banner, token, "get_document_tree", tree).has("permission_denied")
	following.await("Work: R -> NONE")
	u.run("token", "revoke", "reader")
	u.call(banner, token, "get_document_tree", tree).has("unauthorized")
	following.await("token_revoked")
	following.await("Work lacks R")
	following.stop()

	var denial trail.Record
	if u.run("audit", "--json", "--notebook", "work", "--outcome", "denied", "--since", "1h").into(&denial); denial.Agent != "reader" {
		t.Errorf("the denial is %+v", denial)
	}
	u.run("audit", "-n", "1").has("anonymous").lacks("reader")
	u.run("audit", "--until", "2020-01-01").lacks("reader")
}

func TestForgottenConfigFlagIsCaught(t *testing.T) {
	u := newUser(t)
	u.serve("--config", "mine.json")
	for _, arguments := range [][]string{{"grant", "Work", "NONE"}, {"notebooks"}, {"doctor"}} {
		u.fail("mine.json", arguments...)
	}
	u.run("grant", "Work", "NONE", "--config", "mine.json").has("R -> NONE")
}

func TestUndoCommandPutsBackAWrite(t *testing.T) {
	u := newUser(t)
	document := u.kernel.CreateDoc(u.work, "/Plan", "Kept.")
	u.run("grant", "Work", "RW")
	_, banner := u.serve()
	operation := u.call(banner, u.run("token").line(), "append_to_document", `{"document_id":"`+document+`","content":"Unwanted."}`).find(`"operation_id":"(.+?)"`)

	u.run("undo", operation).has("Undid")
	output{t, u.kernel.Kramdown(document)}.has("Kept.").lacks("Unwanted.")
	u.fail("undone", "undo", operation)
	u.fail("holds no operation", "undo", "../agents?")
	u.fail("same --state-dir", "undo", operation, "--state-dir", "other")
}

func TestTokenIsNotPrintedWhenTheDaemonHasAnother(t *testing.T) {
	u := newUser(t)
	generated := u.run("token").line()
	configured := u.with("GATEWAYD_TOKEN=from-the-environment")
	running, _ := configured.serve()
	configured.run("token").has("from-the-environment")
	u.fail("GATEWAYD_TOKEN", "token").lacks(generated)
	u.run("token", "--admin", "--json").has(`"name":"admin"`, "gwd_admin_")
	running.stop()
	u.run("token").has(generated)
}

func TestNoTokenIsSentToAnotherService(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s came with a token", r.URL)
		}
		w.Write([]byte("{}"))
	}))
	defer other.Close()
	u := newUser(t).with("GATEWAYD_LISTEN=" + other.Listener.Addr().String())
	for _, arguments := range [][]string{{"health"}, {"console"}, {"undo", "id"}} {
		u.fail("no gateway answers", arguments...)
	}
}

func TestBadInputNamesItsCauseAndSavesNothing(t *testing.T) {
	u := newUser(t)
	twin := u.kernel.CreateNotebook("日记")
	for cause, arguments := range map[string][]string{
		twin:                      {"grant", "日记", "R"},
		"no notebook has":         {"grant", "Play", "R"},
		"X":                       {"grant", "Work", "RX"},
		"permissions are missing": {"grant", "Work", ""},
		"PLACE=PERMISSIONS":       {"token", "add", "a", "--grant", "Work"},
		"twice":                   {"token", "add", "a", "--grant", "Work=R", "--grant", u.work + "=W"},
		"--expires":               {"token", "add", "a", "--expires", "soon"},
		"in the past":             {"token", "add", "a", "--expires", "2020-01-01"},
		"no such agent":           {"token", "revoke", "nobody"},
		"--outcome":               {"audit", "--outcome", "refused"},
		"--limit":                 {"audit", "-n", "0"},
		"no audit log":            {"audit", "--state-dir", "missing"},
		"docter":                  {"docter"},
	} {
		u.fail(cause, arguments...)
	}
	u.run("token", "list").has("no named agents")
	if _, err := os.Stat(u.configPath()); err == nil {
		t.Error("a config was written")
	}
}

func TestNotebookNamesCannotRedrawTheTerminal(t *testing.T) {
	u := newUser(t).with("SIYUAN_API_URL=http://"+heldPort(t), "GATEWAYD_CONFIG=config.json")
	const id, name = "20200101000000-hostile", `\u001b[2J\u009b\u202e\nforged`
	must(t, os.WriteFile(filepath.Join(u.home, "config.json"), []byte(`{"notebooks": [{"id": "`+id+`", "name": "`+name+`", "permissions": ["R"]}]}`), 0o600))
	u.run("token", "add", "reader", "--grant", id+"=R")
	printed := []output{u.run("grant", id, "NONE"), u.run("notebooks"), u.run("notebooks", "--json"), u.run("token", "list")}
	_, banner := u.serve()
	for _, text := range append(printed, banner, u.run("audit"), u.run("audit", "--json")) {
		text.has(`\nforged`).lacks("\x1b", "\u009b", "\u202e", "\nforged")
	}
}

func TestDoctorCommandFailsOnlyForAFailure(t *testing.T) {
	u := newUser(t)
	u.with("GATEWAYD_LISTEN="+heldPort(t)).run("doctor").has("WARN  There is no config", "WARN  No gateway answers", "Fix: ")
	if made, _ := os.ReadDir(u.home); len(made) > 0 {
		t.Errorf("the doctor made %v", made)
	}

	u.kernel.EnsureRepoKey()
	u.serve()
	var report doctor.Report
	if u.run("doctor", "--json").lacks("warning", "skipped").into(&report); len(report.Findings) == 0 {
		t.Error("there are no findings")
	}
	u.with("SIYUAN_TOKEN=mistyped").fail("needs mending", "doctor").has("FAIL  SiYuan rejects").lacks("mistyped")
	must(t, os.WriteFile(u.configPath(), []byte("{\n,"), 0o600))
	u.fail("needs mending", "doctor").has("FAIL  The config", "config.json")
}

func TestEveryCommandHasHelp(t *testing.T) {
	u := newUser(t)
	u.run("version").has("gatewayd ", "tested with SiYuan")
	listing := u.run("--help")
	for _, command := range []string{"serve", "demo", "console", "doctor", "notebooks", "setup", "grant", "token add", "token set", "audit", "approvals", "approve", "reject", "undo", "mcp", "health"} {
		listing.has("  " + command + " ")
		u.run(append(strings.Fields(command), "--help")...).has("Usage: gatewayd " + command)
	}
}
