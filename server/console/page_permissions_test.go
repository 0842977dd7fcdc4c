package console_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

const pressed = "[aria-pressed=true]"

func wantSaved(t *testing.T, w *servertest.World, id string, wanted audit.Permissions) {
	t.Helper()
	if got := saved(t, w, id).Permissions; got != wanted {
		t.Errorf("the file has %s, want %s", got, wanted)
	}
}

func TestPageSavesPermissions(t *testing.T) {
	w := sampleWorld(t)
	gone := addHostileNotebook(t, w)
	b := signIn(t, w.Gateway, "permissions")
	b.see("#notebooks li", hostile+`\u202e`, "Not in SiYuan")
	b.wantOnlyText()

	// The second click comes before the first is saved.
	evaluate[int](b, `%s.map(selector => document.querySelector(selector).click()).length`, []string{key(w.Private, "R"), key(w.Private, "D")})
	b.count(key(w.Private, "D")+pressed, 1)
	wantSaved(t, w, w.Private, audit.Read|audit.Destructive)
	b.click(key(w.Private, "NONE"))
	b.count(key(w.Private, "NONE")+pressed+":focus", 1)
	wantSaved(t, w, w.Private, audit.None)

	b.click(key(gone, "remove"))
	b.see("#notebooks li", hostile, "Removed")
	if rule := saved(t, w, gone); rule.ID != "" {
		t.Errorf("the file still has %+v", rule)
	}

	b.stopPolling()
	editConfig(t, w, `"notebooks"`, `notebooks`)
	b.click(key(w.Work, "R"))
	b.see("[role=alert]", "config file is broken")
	b.count(".switch:enabled", 0)
}

func TestPageMovesNothingUnderThePointer(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "permissions")
	b.stopPolling()
	editConfig(t, w, `"R", "W", "D"`, `"R", "W"`)
	none := b.centre(key(w.Work, "NONE"))
	b.press(none, 1)
	b.see("[role=alert]", "Not saved: Work", "changed elsewhere")
	b.count(key(w.Work, "D")+pressed, 0)

	b.press(none, 1)
	b.count(key(w.Work, "NONE")+pressed, 1)
	wantSaved(t, w, w.Reference, audit.Read)

	// The second click of a double click comes after the first is saved. Saves go in turn, so D's shows that W's are over.
	write := b.centre(key(w.Reference, "W"))
	b.press(write, 1)
	b.count(key(w.Reference, "W")+pressed, 1)
	b.press(write, 2)
	b.click(key(w.Reference, "D"))
	b.count(key(w.Reference, "D")+pressed, 1)
	wantSaved(t, w, w.Reference, audit.Full)
}

func TestPageReadsAPermissionBackWhenNoReplyComes(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "permissions")
	b.stopPolling()
	b.inject(lostReply)
	b.click(key(w.Work, "NONE"))
	b.count(key(w.Work, "NONE")+pressed, 1)
	b.count("[role=alert]", 0)

	b.inject(lostRequest)
	b.click(key(w.Work, "R"))
	b.see("[role=alert]", "Not saved")
	wantSaved(t, w, w.Work, audit.None)

	b.inject(lostForGood)
	b.click(key(w.Work, "W"))
	b.see(".notices", "may or may not")
	b.count("[role=alert]", 0)
	wantSaved(t, w, w.Work, audit.Write)
}

func TestPageSaysWhenAStaleSaveWasHeldBack(t *testing.T) {
	w := sampleWorld(t)
	w.Allow(w.Work, audit.Read)
	older, err := os.ReadFile(w.ConfigPath)
	must(t, err)
	b := signIn(t, w.Gateway, "permissions")
	b.click(key(w.Reference, "NONE"))
	b.count(key(w.Reference, "NONE")+pressed, 1)

	must(t, os.WriteFile(w.ConfigPath, older, 0o600))
	b.see(".notices", "older copy of config.json", "Reference", "held back")
	b.click(key(w.Reference, "keep"))
	b.count(".notice", 0)
	wantSaved(t, w, w.Reference, audit.None)
}

func TestPageSetsRulesInTheTree(t *testing.T) {
	w := sampleWorld(t)
	parent := w.Owner.CreateDoc(w.Work, "/HR", "")
	child := w.Owner.CreateDoc(w.Work, "/HR/Salaries", "text")
	w.SetRule(audit.Rule{ID: w.Work, Permissions: audit.Full, Ask: audit.Destructive})
	w.Agent("bot", audit.Grants{child: audit.Read})
	twin := w.Owner.CreateNotebook("Reference")
	b := signIn(t, w.Gateway, "permissions")
	b.count(`[aria-label="Reference (`+twin+`)"]`, 1)
	b.click(key(w.Work, "open"))
	b.click(key(parent, "open"))
	b.see("#notebooks li", "Salaries", "Follows Work")

	// A page's first rule starts from what it inherited, the ask included.
	b.click(key(parent, "W"))
	b.see("#notebooks li", "Salaries", "Follows Work/HR")
	if rule := saved(t, w, parent); rule.Permissions != audit.Read|audit.Destructive || rule.Ask != audit.Destructive {
		t.Errorf("the file holds %+v", rule)
	}
	b.click(key(child, "access"))
	b.see("dialog li", "bot", "The rule on Work/HR", "Its grant on Work/HR/Salaries")
	b.wantOnlyText()
	b.do(chromedp.KeyEvent("\x1b"))

	b.click(key(parent, "NONE"))
	b.see("#notebooks li", "Salaries", "Hidden with Work/HR")
	w.Tool("get_document_content", args{"document_id": child}).Want(http.StatusForbidden)
	w.Owner.Call("/api/filetree/removeDocByID", args{"id": parent}, nil)
	b.see("#page-rules li", "Work/HR", "Not in SiYuan")
	b.click("#page-rules " + key(parent, "remove"))
	b.see("#page-rules li", "Removed")
}
