package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/servertest"
)

type args = servertest.Args

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// passFrom asks path for a code or a session, and calls with that.
func passFrom(client servertest.Client, path string) servertest.Client {
	var pass console.Pass
	client.Post(path, nil).Into(&pass)
	return client.As(pass.Token)
}

func TestEveryAdminRouteWantsTheOwner(t *testing.T) {
	w := servertest.NewWorld(t)
	named, checked := w.Agent("named", nil), 0
	must(t, chi.Walk(w.Server.Routes(), func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(pattern, "/admin/") {
			path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, w.Work)
			w.As("").Send(method, path, nil).Want(http.StatusUnauthorized)
			w.As("gwd_session_madeup").Send(method, path, nil).Want(http.StatusUnauthorized)
			w.Send(method, path, nil).Want(http.StatusForbidden)
			named.Send(method, path, nil).Want(http.StatusForbidden)
			checked++
		}
		return nil
	}))
	if checked == 0 {
		t.Error("no admin route was found")
	}
}

func TestSignInCodeWorksOnceAndOnlyToSignIn(t *testing.T) {
	w := servertest.NewWorld(t)
	code := passFrom(w.Admin(), "/admin/v1/sign-in-codes")
	code.Get("/admin/v1/agents").Want(http.StatusUnauthorized)

	passFrom(code, "/admin/v1/session").Get("/admin/v1/agents").Want(http.StatusOK)
	code.Post("/admin/v1/session", nil).Want(http.StatusUnauthorized)
	if failed := w.Records(trail.Filter{Operation: "authenticate"}); len(failed) != 2 {
		t.Errorf("%d failed sign-ins are on record, want 2", len(failed))
	}
}

func TestSessionCannotRenewItselfOrCallTools(t *testing.T) {
	session := passFrom(servertest.NewWorld(t).Admin(), "/admin/v1/session")
	for _, path := range []string{"/admin/v1/session", "/admin/v1/sign-in-codes", "/v1/tools/list_notebooks"} {
		session.Post(path, nil).Want(http.StatusUnauthorized)
	}
}

func TestSessionEnds(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *servertest.World, servertest.Client){
		"on signing out": func(_ *testing.T, _ *servertest.World, session servertest.Client) {
			session.Send(http.MethodDelete, "/admin/v1/session", nil).Want(http.StatusNoContent)
		},
		"with the daemon": func(_ *testing.T, w *servertest.World, _ servertest.Client) { w.Restart() },
		"with the admin token": func(t *testing.T, w *servertest.World, _ servertest.Client) {
			old := w.Server.Tokens().AdminToken()
			must(t, os.Remove(filepath.Join(w.StateDir, "admin.token")))
			w.Owner.Eventually("a new admin token", func() bool { return w.Server.Tokens().AdminToken() != old })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := servertest.NewWorld(t)
			session := passFrom(w.Admin(), "/admin/v1/session")
			session.Get("/admin/v1/agents").Want(http.StatusOK)
			end(t, w, session)
			w.As(session.Token).Get("/admin/v1/agents").Want(http.StatusUnauthorized)
		})
	}
}

func TestEveryFileOfThePageHasItsTypeAndTheStrictPolicy(t *testing.T) {
	stranger := servertest.NewWorld(t).As("")
	files, err := os.ReadDir("page")
	must(t, err)
	for _, file := range files {
		header := stranger.Get("/console/" + file.Name()).Want(http.StatusOK).Header
		policy := header.Get("Content-Security-Policy")
		if header.Get("Content-Type") == "" || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s is served with %v", file.Name(), header)
		}
	}
	stranger.Get("/").Want(http.StatusOK, "/console/main.js")
	for _, path := range []string{"/console/missing.js", "/console/..", "/console/..%2Fpage.go"} {
		stranger.Get(path).Want(http.StatusNotFound)
	}
}
