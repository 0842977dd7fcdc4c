//go:build unix

package main

import (
	"bufio"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/snippets"
	"gatewayd/upstream/kerneltest"
)

// newcomer has no variables for SiYuan. Every setup of theirs names its address, so that it looks for no other.
func newcomer(t *testing.T) *user {
	return newUser(t).with("SIYUAN_API_URL=", "SIYUAN_TOKEN=", "GATEWAYD_LISTEN="+heldPort(t))
}

func (u *user) setup(address, kernelToken string, flags ...string) *process {
	u.t.Helper()
	self, err := os.Executable()
	must(u.t, err)
	script := "echo " + snippets.ShellWord(kernelToken) + ` | "$@"`
	return u.spawn("sh", append([]string{"-c", script, "sh", self, "setup", "--url", address, "--token-stdin"}, flags...)...)
}

func TestSetupByFlagsConnectsAnAgentAndLeavesTheDefaultTokenAsItWas(t *testing.T) {
	u := newcomer(t)
	plan, hr := u.kernel.CreateDoc(u.work, "/Plan", "Text."), u.kernel.CreateDoc(u.work, "/HR", "")
	monday := u.kernel.CreateDoc(u.diary, "/Monday", "")
	flags := []string{"--hide", "日记", "--hide", "Work/HR", "--client", "claude-code", "--grant", "Work=RW"}
	run := u.setup(u.kernel.URL, u.kernel.Token, flags...)
	token := run.wait(true).has("claude mcp add --scope user").lacks(u.kernel.Token).find(`Bearer (gwd_\w+)`)
	run.read(run.stderr).has("Work: R -> RW (W for named agents only)", "Start the gateway").lacks(u.kernel.Token, token)

	_, banner := u.serve()
	defaultToken := u.run("token").line()
	u.write(banner, token, plan).has("operation_id")
	u.write(banner, defaultToken, plan).has("permission_denied")
	for _, hidden := range []string{hr, monday} {
		u.read(banner, token, hidden).has("permission_denied")
		u.read(banner, defaultToken, hidden).has("permission_denied")
	}

	before, err := os.ReadFile(u.configPath())
	must(t, err)
	u.run(append([]string{"setup"}, flags...)...).has("Bearer TOKEN")
	if after, _ := os.ReadFile(u.configPath()); !slices.Equal(before, after) {
		t.Errorf("a second run changed the config to\n%s", after)
	}
	u.write(banner, token, plan).has("operation_id")

	var renewed setupResult
	u.run("setup", "--name", "claude-code", "--new-token", "--json").into(&renewed)
	u.write(banner, token, plan).has("unauthorized")
	u.write(banner, renewed.Token, plan).has("operation_id")

	u.run("grant", "Work", "RW")
	u.write(banner, defaultToken, plan).has("operation_id")
}

func TestSetupSavesNothingAfterBadInput(t *testing.T) {
	u := newcomer(t)
	target, err := url.Parse(u.kernel.URL)
	must(t, err)
	unlocked := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Token "+u.kernel.Token)
	}})
	defer unlocked.Close()
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		output{t, r.Header.Get("Authorization")}.lacks(u.kernel.Token)
		http.NotFound(w, r)
	}))
	defer stranger.Close()

	good := func(flags ...string) *process { return u.setup(u.kernel.URL, u.kernel.Token, flags...) }
	for cause, run := range map[string]*process{
		"rejects that API token": u.setup(u.kernel.URL, "wrong"),
		"found no token":         u.setup(u.kernel.URL, ""),
		"no lock-screen":         u.setup(unlocked.URL, u.kernel.Token),
		"--url names another":    u.setup(stranger.URL, u.kernel.Token),
		"no notebook has":        good("--hide", "Diray"),
		"never un-hides":         good("--hide", "Work", "--grant", "Work=R"),
		"--client must be":       good("--client", "emacs"),
		"reserved":               good("--name", "admin"),
		"in the past":            good("--expires", "2020-01-01"),
	} {
		run.wait(false)
		run.read(run.stderr).has(cause)
	}
	if made, _ := os.ReadDir(u.home); len(made) > 0 {
		t.Errorf("setup made %v", made)
	}
	u.setup(unlocked.URL, u.kernel.Token, "--allow-unlocked").wait(true)
}

func TestSetupLooksFurtherOnlyWhenNoAddressIsNamed(t *testing.T) {
	home := t.TempDir()
	folder := filepath.Join(home, ".config", "siyuan")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "port.json"), []byte(`{"1": "7001", "2": "7001", "3": "6806", "4": "1@elsewhere"}`), 0o600))
	for _, test := range []struct {
		named, configured string
		want              []string
	}{
		{"", policy.DefaultAPIURL, []string{policy.DefaultAPIURL, "http://127.0.0.1:7001"}},
		{"", "http://configured", []string{"http://configured"}},
		{"http://named", "http://configured", []string{"http://named"}},
	} {
		if got := kernelCandidates(test.named, test.configured, home); !slices.Equal(got, test.want) {
			t.Errorf("%+v gave %q", test, got)
		}
	}
}

func TestSetupAsksAgainAfterABadAnswerAndSavesOnlyAtTheEnd(t *testing.T) {
	kernel, home := kerneltest.OpenSample(t), t.TempDir()
	diary, work := kernel.CreateNotebook("Diary, old"), kernel.CreateNotebook("Work")
	apollo := kernel.CreateDoc(work, "/Apollo", "")
	t.Setenv("SIYUAN_API_URL", kernel.URL)
	t.Setenv("SIYUAN_TOKEN", kernel.Token)
	files := &options{Config: filepath.Join(home, "config.json"), StateDir: filepath.Join(home, "state"), Listen: heldPort(t)}
	converse := func(answers ...string) (output, error) {
		var screen strings.Builder
		in := invocation{Context: t.Context(), options: files, stdout: &screen, stderr: &screen}
		typed := bufio.NewReader(strings.NewReader(strings.Join(answers, "\n") + "\n"))
		err := (&setup{setupCommand: &setupCommand{}, invocation: in, dialog: &dialog{invocation: in, lines: typed}}).run()
		return output{t, screen.String()}, err
	}

	answers := []string{"Diray", "Diary, old", "cod", "admin", "", "Diary, old", "", "Work/Apollo", "ask"}
	for _, unfinished := range [][]string{answers[:4], append(answers, "no")} {
		if _, err := converse(unfinished...); !errors.Is(err, errStopped) {
			t.Errorf("%q gave %v", unfinished, err)
		}
	}
	if made, _ := os.ReadDir(home); len(made) > 0 {
		t.Errorf("setup made %v", made)
	}

	screen, err := converse(append(answers, "")...)
	must(t, err)
	screen.has("no notebook has the name", "reserved", "never un-hides", "[mcp_servers.siyuan]")
	tokens, err := files.openTokens()
	must(t, err)
	identity, err := tokens.Authenticate(screen.find(`gwd_\w+`))
	must(t, err)
	saved, err := policy.Load(files.Config)
	must(t, err)
	agent, page := audit.Access{Rules: saved.Rules, Agent: identity.Agent}, audit.Place{Notebook: work, Path: "/" + apollo + ".sy"}
	if agent.At(page) != audit.Full || agent.Standing(page).Ask != audit.Destructive || agent.At(page.Parent()) != audit.Read {
		t.Errorf("the agent is %+v under %+v", identity.Agent, saved.Rules.All())
	}
	if others := (audit.Access{Rules: saved.Rules}); others.At(page) != audit.Read || others.At(audit.Place{Notebook: diary}) != audit.None {
		t.Errorf("the rules are %+v", saved.Rules.All())
	}
}
