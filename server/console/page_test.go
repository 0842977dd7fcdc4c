package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

// sampleWorld stays off a real kernel, which would strip the hostile names.
func sampleWorld(t *testing.T) *servertest.World {
	t.Parallel()
	return servertest.WorldOn(t, kerneltest.OpenSample(t))
}

// addHostileNotebook lists one in the config, as an edit of the file could.
func addHostileNotebook(t *testing.T, w *servertest.World) string {
	const id = "20200101000000-hostile"
	must(t, w.Server.Policy().SetPermissions(audit.Notebook{ID: id, Name: hostile + "\u202e" + strings.Repeat("W", 200)}, audit.None, ""))
	return id
}

func TestPageSignsInOnceAndKeepsNoSecretInSight(t *testing.T) {
	w, b := sampleWorld(t), openBrowser(t)
	link := w.URL + "/#code=" + passFrom(w.Admin(), "/admin/v1/sign-in-codes").Token
	b.do(chromedp.Navigate(link))
	b.see("#notebooks", "Work")
	b.waitFor(`location.href === %s && document.cookie === ""`, w.URL+"/")
	b.do(chromedp.Reload())
	b.see("#agents", "No named agents")

	session := w.As(evaluate[string](b, `sessionStorage.session`))
	b.click(`[data-key="sign-out"]`)
	b.see("h1", "Sign in")
	session.Get("/admin/v1/agents").Want(http.StatusUnauthorized)
	evaluate[string](b, `location.href = %s`, link)
	b.see("[role=alert]", "has been used")

	b.enter("[type=password]", w.Token)
	b.see("[role=alert]", "not the admin token")
	b.enter("[type=password]", w.Admin().Token)
	b.see("#notebooks", "Work")
	b.waitFor(`!JSON.stringify([sessionStorage, localStorage]).includes(%s)`, w.Admin().Token)

	w.Stop()
	b.see("[role=alert]", "does not answer")
	w.Restart()
	b.see("[role=alert]", "session has ended")
}

func TestPageSavesPermissions(t *testing.T) {
	w := sampleWorld(t)
	addHostileNotebook(t, w)
	b := signIn(t, w.Gateway, "permissions")
	b.see("#notebooks li", hostile+`\u202e`, "Not in SiYuan")
	b.wantOnlyText()
	toggle := func(id, letter string) string { return `[data-key="` + id + " " + letter + `"]` }
	wantSaved := func(id string, wanted audit.Permissions) {
		t.Helper()
		if got := saved(t, w, id).Permissions; got != wanted {
			t.Errorf("the file has %s, want %s", got, wanted)
		}
	}

	// The second click comes before the first is saved.
	evaluate[int](b, `%s.map(selector => document.querySelector(selector).click()).length`, []string{toggle(w.Private, "R"), toggle(w.Private, "D")})
	b.count(toggle(w.Private, "D")+"[aria-pressed=true]", 1)
	wantSaved(w.Private, audit.Read|audit.Destructive)
	b.click(toggle(w.Private, "NONE"))
	b.count(toggle(w.Private, "NONE")+"[aria-pressed=true]:focus", 1)
	wantSaved(w.Private, audit.None)

	// A hidden tab does not poll, so the page cannot learn of the edit before the click.
	evaluate[bool](b, `Reflect.defineProperty(document, "hidden", {value: true})`)
	editConfig(t, w, `"R", "W", "D"`, `"NONE"`)
	b.click(toggle(w.Work, "D"))
	b.see("[role=alert]", "changed elsewhere")
	b.count(toggle(w.Work, "NONE")+"[aria-pressed=true]", 1)
	wantSaved(w.Work, audit.None)

	editConfig(t, w, `"notebooks"`, `notebooks`)
	b.click(toggle(w.Work, "R"))
	b.see("[role=alert]", "config file is broken")
	b.count(".switch:enabled", 0)
}

func TestPageAddsAndRevokesAnAgent(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "permissions")
	b.click(".heading .primary")
	b.click(`[type=checkbox][name="` + w.Work + `"][value=R]`)
	b.choose("days", "7")
	b.enter("[name=name]", "admin")
	b.see("dialog [role=alert]", "reserved")
	b.enter("[name=name]", "reader")
	b.see("dialog .secret", "gwd_")

	reader := w.As(b.text("dialog .secret"))
	reader.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	reader.Tool("get_document_tree", args{"id": w.Reference}).Want(http.StatusForbidden)
	b.do(chromedp.KeyEvent("\x1b"))
	b.see("#agents li", "reader", "Expires", "Work")
	b.waitFor(`!document.body.textContent.includes(%s)`, reader.Token)

	b.click(`[data-key="revoke reader"]`)
	b.click("dialog .danger")
	b.see("#agents", "No named agents")
	reader.Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
}

func TestPageFollowsAndFiltersActivity(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "activity")
	b.see("#feed", "Nothing has happened yet")

	for range 110 {
		w.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	}
	w.Agent("snoop", nil).Tool("get_document_tree", args{"id": addHostileNotebook(t, w)}).Want(http.StatusForbidden)
	b.see("tbody tr:first-child", "snoop", hostile, "lacks R", "Denied")
	b.wantOnlyText()

	b.choose("outcome", "denied")
	b.count("tbody tr", 1)
	b.choose("notebook", w.Work)
	b.see("#feed", "No records match")
	b.choose("outcome", "")
	b.count("tbody tr", 100)
	b.see(".totals .allowed", "110")
	b.click("#feed .wide")
	b.count("tbody tr", 110)
	b.see(".live", "Paused")

	b.choose("notebook", "")
	b.enter("[name=agent]", "admin")
	b.count("tbody tr", 2)
	b.enter("[name=operation]", "permissions_changed")
	b.count("tbody tr", 1)
	b.see("tbody tr", "R → NONE")
}

func TestPageShowsAWriteAndUndoesIt(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "activity")
	// The write is held until the page has shown it as pending.
	w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/getBlockKramdown") {
			w.Tap.Intercept(nil)
			b.see("tbody tr:first-child", "append_to_document", "Pending")
		}
		kernel.ServeHTTP(reply, r)
	})
	document, _ := appendAsWriter(w, "Unwanted: `"+hostile+"`")
	b.see("tbody tr:first-child", "append_to_document", "Allowed")
	b.count("tbody tr", 2)

	b.click("tbody tr:first-child button")
	b.see(".diff .added", hostile)
	b.wantOnlyText()
	b.click("dialog .primary")
	b.see("dialog", "has been undone")
	if text := w.Owner.Kramdown(document); strings.Contains(text, "Unwanted") {
		t.Errorf("after the undo the document is %q", text)
	}
	b.see("tbody tr:first-child", "admin", "undo_operation")
}

func TestPageShowsStatusInBothLanguagesAndThemes(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "status")
	b.see("[data-check=snapshots]", "Warning", "Data repo key")
	b.see("[data-check=sql]", "OK")

	const background = `getComputedStyle(document.documentElement).backgroundColor`
	before := evaluate[string](b, background)
	b.click("[data-key=theme]")
	b.click("[data-key=language]")
	dropKernel(w)
	b.do(chromedp.Reload())
	b.see("[data-check=kernel]", "失败", "启动思源")
	b.waitFor(`document.documentElement.lang === "zh-CN" && `+background+` !== %s`, before)
	b.wantOnlyText()
}
