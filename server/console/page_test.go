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
	must(t, w.Server.Policy().SetRule(audit.Rule{ID: id, Name: hostile + "\u202e" + strings.Repeat("W", 200)}, nil))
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
	w.Owner.Eventually("the session to end", func() bool { return session.Get("/admin/v1/agents").Status == http.StatusUnauthorized })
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

func TestPageKeepsSigningOutUntilTheGatewayHears(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "permissions")
	session := w.As(evaluate[string](b, `sessionStorage.session`))
	b.inject(lostRequest)
	b.click(key("sign-out"))
	b.see("[role=alert]", "has not confirmed")
	b.waitFor(`sessionStorage.length === 0`)

	b.inject(noFault)
	b.count("[role=alert]", 0)
	session.Get("/admin/v1/agents").Want(http.StatusUnauthorized)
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

func TestPageNamesTheCauseWhileSiYuanBootsOrHalfFails(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "status")
	b.see("#checked", "Checked")
	// Nothing is clicked: the view refreshes by itself.
	w.Tap.Intercept(booting)
	b.see("#findings [role=alert]", "still booting")
	w.Tap.Intercept(halfFailing)
	b.see("#findings [role=alert]", "fails the calls that agents need")
	w.Tap.Intercept(nil)
	b.count("#findings [role=alert]", 0)
}
