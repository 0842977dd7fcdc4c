package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
)

// firstReleaseHome has files that the first release wrote, with a change still waiting for its daemon.
func firstReleaseHome(t *testing.T) *home {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/first-release")))
	h := homeAt(t, dir)
	journal := filepath.Join(h.state, "config-seen.json")
	moved := strings.ReplaceAll(string(must(os.ReadFile(journal))), `"/tmp/gatewayd-released/config.json"`, string(must(json.Marshal(h.path))))
	check(os.WriteFile(journal, []byte(moved), 0o600))
	return h
}

const releasedDiary, releasedWork = "20270104145834-aqghjn6", "20270104145833-1hra34q"

func TestFilesOfTheFirstReleaseOpenWhole(t *testing.T) {
	h := firstReleaseHome(t)
	text := h.read()
	s, tokens := h.daemon(), h.daemonTokens()
	wantOn(t, s, releasedDiary, audit.None)
	wantOn(t, s, releasedWork, audit.Full)
	wantNotices(t, s)
	h.wantChanges("Ref, old R>W command")
	if h.read() != text {
		t.Errorf("opening changed the config to\n%s", h.read())
	}

	secret := func(name string) string {
		return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(filepath.Dir(h.path), name)))))
	}
	must(tokens.Set("writer", "", func(agent *audit.TokenInfo) error {
		agent.Ask = audit.Write
		return nil
	}))
	writer := must(tokens.Authenticate(secret("writer.token")))
	if writer.Agent.Grants[releasedWork] != audit.Read|audit.Write || len(writer.Agent.Grants) != 2 || writer.RatePerMinute != 120 ||
		writer.Agent.Ask != audit.Write || tokens.List()[0].Expires.Year() != 2099 {
		t.Errorf("the writer is %+v", writer)
	}
	if _, err := tokens.Authenticate(secret("gone.token")); err == nil || !must(tokens.Authenticate(secret("state/admin.token"))).Admin {
		t.Error("the revoked token works, or the admin's does not")
	}
}

func TestASlipMadeDuringTheUpgradeWidensNothing(t *testing.T) {
	h := firstReleaseHome(t)
	h.write(strings.Replace(h.read(), `{ "id": "`+releasedDiary, `// { "id": "`+releasedDiary, 1))
	wantOn(t, h.daemon(), releasedDiary, audit.None)
}
