//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (u *user) read(banner output, token, documentID string) output {
	u.t.Helper()
	return u.call(banner, token, "get_document_outline", `{"document_id":"`+documentID+`"}`)
}

func (u *user) write(banner output, token, documentID string) output {
	u.t.Helper()
	return u.call(banner, token, "append_to_document", `{"document_id":"`+documentID+`","content":"More."}`)
}

func TestPagesAreNamedByPathIDOrLinkAndKeptWhenGone(t *testing.T) {
	u := newUser(t).with("GATEWAYD_STATE_DIR=state")
	hr := u.kernel.CreateDoc(u.work, "/HR", "")
	salaries := u.kernel.CreateDoc(u.work, "/HR/Salaries", "Secret.")
	_, banner := u.serve()
	token := u.run("token").line()

	u.run("grant", "work/HR", "NONE").has("Work/HR", hr, "no rule -> NONE")
	u.read(banner, token, salaries).has("permission_denied")
	u.run("grant", "/Work/HR/", "RWD", "--ask", "d").has("NONE -> RWD ask D")
	u.run("grant", "siyuan://blocks/"+hr, "--remove").has("RWD ask D -> no rule")
	u.read(banner, token, salaries).lacks("permission_denied")
	log, err := os.ReadFile(filepath.Join(u.home, "state", "audit.jsonl"))
	must(t, err)
	output{t, string(log)}.has(hr).lacks("Work/HR")

	u.run("grant", salaries, "NONE").has("Work/HR/Salaries")
	u.kernel.Call("/api/filetree/renameDocByID", map[string]string{"id": hr, "title": "People"}, nil)
	u.run("notebooks").has("Work/People/Salaries").lacks("gone")
	u.kernel.Call("/api/filetree/removeDocByID", map[string]string{"id": hr}, nil)
	u.run("notebooks").has(salaries, "Work/HR/Salaries", "gone")
	u.run("doctor").has(salaries)
	u.run("grant", "Work/HR/Salaries", "--remove").has("NONE -> no rule")
}

func TestBadPlacesNameTheirCause(t *testing.T) {
	u := newUser(t)
	twin := u.kernel.CreateDoc(u.work, "/Plan", "Text.")
	u.kernel.Call("/api/filetree/renameDocByID", map[string]string{"id": u.kernel.CreateDoc(u.work, "/Other", ""), "title": "Plan"}, nil)
	for cause, arguments := range map[string][]string{
		"2 documents":             {"grant", "Work/Plan", "NONE"},
		"no document is at":       {"grant", "Work/Nothing", "NONE"},
		"no notebook has the id":  {"grant", "20200101000000-nothing", "NONE"},
		"its document is " + twin: {"grant", u.kernel.Children(twin)[0].ID, "NONE"},
		"must be W, D":            {"grant", "Work", "RW", "--ask", "R"},
		"--remove takes no":       {"grant", "Work", "RW", "--remove"},
		"permissions are missing": {"grant", "Work"},
		"nothing to change":       {"token", "set", "a"},
		"no such agent":           {"token", "set", "a", "--rate", "1"},
		"GATEWAYD_TOKEN is not":   {"mcp"},
	} {
		u.fail(cause, arguments...)
	}
}

func TestAccessIsTakenAwayWithoutSiYuan(t *testing.T) {
	u := newUser(t)
	hr, plan := u.kernel.CreateDoc(u.work, "/HR", ""), u.kernel.CreateDoc(u.work, "/Plan", "")
	u.run("grant", "Work/HR", "R")
	away := u.with("SIYUAN_API_URL=http://" + heldPort(t))
	away.run("grant", "Work/HR", "NONE")
	away.run("grant", plan, "NONE")
	away.run("grant", u.diary, "NONE")

	_, banner := u.serve()
	token := u.run("token").line()
	for _, id := range []string{hr, plan, u.kernel.CreateDoc(u.diary, "/Monday", "")} {
		u.read(banner, token, id).has("permission_denied")
	}
	banner.find(u.diary + ` +NONE +日记`)
}

func TestTokenSetReplacesWhatItsFlagsNameAndKeepsTheToken(t *testing.T) {
	u := newUser(t)
	apollo, monday := u.kernel.CreateDoc(u.work, "/Apollo", ""), u.kernel.CreateDoc(u.diary, "/Monday", "")
	u.run("grant", "Work", "RW")
	_, banner := u.serve()
	token := u.run("token", "add", "bot", "--grant", "日记=R", "--ask", "D", "--expires", "1d", "--rate", "500").line()

	u.run("token", "set", "bot", "--grant", "Work/Apollo=RW")
	u.write(banner, token, apollo).has("operation_id")
	u.read(banner, token, monday).has("permission_denied")
	u.run("token", "list").has("Work/Apollo=RW", "500/min", " D ").lacks("never", "日记")
	u.run("token", "set", "BOT", "--ask", "none", "--expires", "never", "--rate", "0")
	u.run("token", "list").has("Work/Apollo=RW", "no limit", "never").lacks(" D ")
	u.run("audit").has("token_changed")
}

func TestDoctorTellsOfASaveOfAnOlderConfig(t *testing.T) {
	u := newUser(t)
	u.serve()
	older, err := os.ReadFile(u.configPath())
	must(t, err)
	u.run("grant", "日记", "NONE")
	must(t, os.WriteFile(u.configPath(), older, 0o600))
	u.run("doctor").has("日记", "stays NONE", "older config")
	if u.run("grant", "日记", "NONE"); strings.Contains(u.run("doctor").text, "older config") {
		t.Error("setting the rule did not end the notice")
	}
}
