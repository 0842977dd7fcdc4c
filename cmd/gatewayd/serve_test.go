//go:build unix

package main

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

// call posts to a tool through curl, at the gateway whose banner is given.
func (u *user) call(banner output, token, tool, arguments string) output {
	u.t.Helper()
	return u.paste(curlLine(banner.find(`listens on (\S+)`), token, tool, arguments))
}

func TestBannerHasLinesThatWorkAndNoSecret(t *testing.T) {
	u := newUser(t)
	elsewhere := u.with("GATEWAYD_STATE_DIR=" + filepath.Join(u.home, "a $tate"))
	running, banner := elsewhere.serve()
	banner.has("SiYuan 3.7.3", u.work+"  R            Work", "日记")

	u.paste(banner.find(`curl .*`)).has(`"name":"Work"`)
	u.paste(banner.find(`.* console --listen .*`)).has("/#code=")
	secrets := []string{elsewhere.run("token").line(), elsewhere.run("token", "--admin").line(), u.kernel.Token}
	running.stop().lacks(secrets...)
	running.read(running.stderr).lacks(secrets...)
}

func TestDaemonStartsWhileSiYuanIsDown(t *testing.T) {
	u := newUser(t).with("SIYUAN_API_URL=http://" + heldPort(t))
	_, banner := u.serve()
	banner.has("cannot be used yet", "No notebooks are known yet")
	u.run("health").has("ok")
}

func TestSIGTERMLetsACallFinish(t *testing.T) {
	u := newUser(t)
	tap := servertest.NewTap(t, u.kernel.URL)
	document := u.kernel.CreateDoc(u.work, "/Plan", "Still delivered.")
	u = u.with("SIYUAN_API_URL="+tap.URL, "GATEWAYD_TOKEN=agent-token")
	running, banner := u.serve()
	tap.Intercept(func(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/getFile") {
			tap.Intercept(nil)
			running.terminate()
			u.kernel.Eventually("the port to close", func() bool {
				connection, err := net.Dial("tcp", banner.find(`listens on http://(\S+)`))
				return err != nil || connection.Close() != nil
			})
		}
		kernel.ServeHTTP(w, r)
	})
	u.call(banner, "agent-token", "get_document_content", `{"document_id":"`+document+`"}`).has("Still delivered.")
	running.wait(true)
	u.run("audit").has("get_document_content")
}

func TestSecondDaemonIsRefused(t *testing.T) {
	u := newUser(t)
	u.serve()
	u.fail("already running on the state folder", "--listen", anyFreePort)
	u.fail("another address with --listen", "--state-dir", "other")
	u.run("health")
}

func TestDaemonRefusesABadSetUp(t *testing.T) {
	u := newUser(t)
	u.fail("--allow-remote", "--listen", "0.0.0.0:0")
	u.fail("HOST:PORT", "--listen", "6807")
	u.with("GATEWAYD_TOKEN=same", "GATEWAYD_ADMIN_TOKEN=same").fail("are the same")

	running, banner := u.serve()
	running.stop()
	u.with("SIYUAN_API_URL=" + banner.find(`listens on (\S+)`)).fail("is the gateway itself")
	must(t, os.WriteFile(u.configPath(), []byte(`{"gateway": {"maxBodyByte": 1}, "notebooks": []}`), 0o600))
	u.fail("is not a setting", "--listen", anyFreePort)
}

func TestDemoPrintsLinesThatWorkAndLeavesNothing(t *testing.T) {
	u := newUser(t)
	tap := servertest.NewTap(t, u.kernel.URL)
	tap.Intercept(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		t.Errorf("the demo called the user's SiYuan: %s", r.URL)
	})
	u = u.with("SIYUAN_API_URL="+tap.URL, "GATEWAYD_CONFIG=mine.json", "GATEWAYD_STATE_DIR=mine", "GATEWAYD_TOKEN=my-token", "GATEWAYD_ADMIN_TOKEN=my-admin-token")
	running, banner := u.serve("demo", "--live")
	banner.lacks("my-token", "my-admin-token")

	u.paste(banner.find(`allowed call.*\n(.*)`)).has("Search roadmap", `"content"`)
	u.paste(banner.find(`denied call.*\n(.*)`)).has("permission_denied", "Private").lacks("Rent")
	u.paste(banner.find(`metric.*\n(.*)`)).find(`gatewayd_audit_denials_total\{client="visitor",.*\} 1`)
	u.paste(banner.find(`.* console --listen .*`)).has("/#code=")
	u.paste("curl -sS -d '' -H 'Authorization: Bearer " + banner.find(`#code=(\S+)`) + "' " + banner.find(`listens on (\S+)`) + "/admin/v1/session").has("gwd_session_")
	onSignInPage := u.paste("curl -sS " + banner.find(`listens on (\S+)`) + "/console/command.txt").line()
	u.paste(onSignInPage + " token --admin").has("my-admin-token")
	u.call(banner, "my-token", "capability_resolve", `{"task":"transcribe audio"}`).has("sample-transcriber")

	state := "--state-dir=" + filepath.Join(filepath.Dir(banner.find(`Permissions are in (.*)`)), "state")
	u.run("audit", state, "--outcome=denied").has("researcher", "writer", "tidier", "the rule on page Work/HR lacks R")
	u.paste(banner.find(`hidden page.*\n(.*)`)).has("permission_denied").lacks("HR", "Reviews")
	waiting := u.paste(banner.find(`waits for your approval.*\n(.*)`)).has("tidier", "Work/Meetings/Rough notes", "teh")
	u.run("approve", state, waiting.find(`op-\w+`))
	for _, tool := range []string{"update_document", "append_to_document"} {
		u.run("undo", state, u.run("audit", state, "--agent=writer", "--operation", tool).find(`operation (\S+)`))
	}

	running.stop()
	if left, _ := os.ReadDir(u.home); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}

func TestDemoGivesWayOnlyOnItsDefaultPort(t *testing.T) {
	taken := heldPort(t)
	listener, err := new(demoCommand).listen(&options{Listen: taken})
	must(t, err)
	must(t, listener.Close())
	newUser(t).fail("address already in use", "demo", "--listen", taken)
}
