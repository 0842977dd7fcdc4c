package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatewayd/audit"
)

func wantRefused(t *testing.T, tokens *Tokens, token string, want error) {
	t.Helper()
	identity, err := tokens.Authenticate(token)
	if !errors.Is(err, want) || identity.Admin || (audit.Access{Agent: identity.Agent}).At(audit.Place{Notebook: diaryID}) != audit.None {
		t.Errorf("got %+v, %v; want %v", identity, err, want)
	}
}

func TestGeneratedTokensLastAndAreToldApart(t *testing.T) {
	h := newHome(t)
	first, second := h.commandTokens(), h.daemonTokens()
	agent, admin := must(second.Authenticate(first.AgentToken())), must(second.Authenticate(first.AdminToken()))
	if agent.Admin || agent.Agent.Named || agent.Agent.Name != "default" || !admin.Admin || admin.Agent.Name != "admin" {
		t.Errorf("agent %+v, admin %+v", agent, admin)
	}
	for _, wrong := range []string{"", first.AgentToken() + "x", digest([]byte(first.AgentToken()))} {
		wantRefused(t, second, wrong, ErrUnknownToken)
	}
	h.wantChanges()
}

func TestNamedAndGivenSecretsNeverReachTheDisk(t *testing.T) {
	h := newHome(t)
	config := h.tokensConfig()
	config.AgentToken, config.AdminToken = "given-agent\n", "given-admin"
	tokens := must(OpenTokens(config))
	secret := must(tokens.Add(NewAgent{Name: "pi"}))
	must(tokens.Authenticate("given-agent"))
	for _, path := range must(filepath.Glob(filepath.Join(h.state, "*"))) {
		if text := string(must(os.ReadFile(path))); strings.Contains(text, secret) || strings.Contains(text, "given-") {
			t.Errorf("%s holds a secret", path)
		}
	}
	if !h.commandTokens().Overridden(DefaultName) || tokens.Overridden(DefaultName) {
		t.Error("only the process without the variable should find its token overridden")
	}
}

func TestUnsafeBuiltinTokensAreRefused(t *testing.T) {
	h := newHome(t)
	tokens := h.commandTokens()
	named, revoked := must(tokens.Add(NewAgent{Name: "pi"})), must(tokens.Add(NewAgent{Name: "old"}))
	check(tokens.Revoke("old"))
	for token, want := range map[string]string{tokens.AdminToken(): "the same", "a b": "no spaces", " ": "no spaces", named: "named or revoked", revoked: "named or revoked"} {
		config := h.tokensConfig()
		config.AgentToken = token
		_, err := OpenTokens(config)
		wantError(t, err, want)
	}
}

func TestReplacingABuiltinTokenEndsTheOldAndIsLogged(t *testing.T) {
	h := newHome(t)
	synctest.Test(t, func(t *testing.T) {
		tokens := h.daemonTokens()
		watch(t, tokens.Watch)
		old := tokens.AgentToken()
		check(os.Remove(tokens.agent.path))
		aSecond()
		wantRefused(t, tokens, old, ErrUnknownToken)
		must(tokens.Authenticate(h.commandTokens().AgentToken()))
	})
	config := h.tokensConfig()
	config.AdminToken = "given"
	must(OpenTokens(config))
	h.wantChanges("default changed file", "admin changed environment")
}

func TestACommandsTokensReachTheDaemonAndTheLog(t *testing.T) {
	h := newHome(t)
	first := must(h.commandTokens().Add(NewAgent{Name: "pi", Grants: audit.Grants{diaryID: audit.Write}, RatePerMinute: 60}))
	synctest.Test(t, func(t *testing.T) {
		daemon := h.daemonTokens()
		watch(t, daemon.Watch)
		was := must(daemon.Authenticate(first))
		if !was.Agent.Named || was.Agent.Grants[diaryID] != audit.Write || was.RatePerMinute != 60 {
			t.Errorf("identity %+v", was)
		}
		check(h.commandTokens().Revoke("pi"))
		second := must(h.commandTokens().Add(NewAgent{Name: "pi"}))
		aSecond()
		wantRefused(t, daemon, first, ErrUnknownToken)
		if must(daemon.Authenticate(second)).Agent.ID == was.Agent.ID {
			t.Error("two tokens of one name share an id")
		}
		text := string(must(os.ReadFile(daemon.path)))
		check(os.WriteFile(daemon.path, []byte(strings.Replace(text, "{}", `{"`+workID+`": "R"}`, 1)), 0o600))
		aSecond()
		check(daemon.Revoke("PI"))
		wantRefused(t, daemon, second, ErrUnknownToken)
	})
	h.daemonTokens()
	h.wantChanges("pi added command", "pi revoked command", "pi added command", "pi changed file", "pi revoked console")
}

func TestATokenExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens := newHome(t).daemonTokens()
		secret := must(tokens.Add(NewAgent{Name: "pi", Grants: audit.Grants{diaryID: audit.Read}, Expires: time.Now().Add(time.Hour)}))
		time.Sleep(time.Hour - time.Nanosecond)
		must(tokens.Authenticate(secret))
		time.Sleep(time.Nanosecond)
		wantRefused(t, tokens, secret, ErrExpiredToken)
	})
}

func TestNoAgentsFileRevivesARevokedToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHome(t)
		daemon := h.daemonTokens()
		watch(t, daemon.Watch)
		revoked, kept := must(daemon.Add(NewAgent{Name: "old"})), must(daemon.Add(NewAgent{Name: "kept"}))
		backup := string(must(os.ReadFile(daemon.path)))
		check(h.commandTokens().Revoke("old"))
		for _, broken := range []string{"", backup[:len(backup)/2], `{"version": 2}`, strings.Replace(backup, "created", "expirs", 1)} {
			check(os.WriteFile(daemon.path, []byte(broken), 0o600))
			aSecond()
			wantRefused(t, daemon, revoked, ErrUnknownToken)
			wantRefused(t, daemon, kept, ErrUnknownToken)
			must(daemon.Authenticate(daemon.AdminToken()))
			wantError(t, daemon.Err(), "agents.json")
			_, err := daemon.Add(NewAgent{Name: "new"})
			wantError(t, err, "agents.json")
		}
		check(os.WriteFile(daemon.path, []byte(backup), 0o600))
		aSecond()
		must(daemon.Authenticate(kept))
		wantRefused(t, daemon, revoked, ErrUnknownToken)
		wantRefused(t, h.commandTokens(), revoked, ErrUnknownToken)
		h.wantChanges("old added console", "kept added console", "old revoked command")
	})
}

func TestBadAgentsAreRefused(t *testing.T) {
	tokens := newHome(t).commandTokens()
	must(tokens.Add(NewAgent{Name: "pi-1.x_y"}))
	bad := []NewAgent{{Name: "a", RatePerMinute: -1}, {Name: "a", Expires: time.Now().Add(-time.Hour)}, {Name: "a", Grants: audit.Grants{"Diary": audit.Read}}}
	for _, name := range []string{"", "Default", "admin", "anonymous", "-a", "a b", "a\x1b[2J", `a"`, "аdmin", "\u212a", strings.Repeat("a", 41)} {
		bad = append(bad, NewAgent{Name: name})
	}
	for _, agent := range bad {
		if _, err := tokens.Add(agent); !errors.Is(err, ErrInvalidAgent) {
			t.Errorf("%+v: %v", agent, err)
		}
	}
	if _, err := tokens.Add(NewAgent{Name: "PI-1.x_y"}); !errors.Is(err, ErrNameTaken) {
		t.Errorf("a taken name: %v", err)
	}
	if err := tokens.Revoke("nobody"); !errors.Is(err, ErrNoSuchAgent) || len(tokens.List()) != 1 {
		t.Errorf("%v, %v", err, tokens.List())
	}
}

func TestConcurrentCommandsLoseNoToken(t *testing.T) {
	h := newHome(t)
	secrets := make([]string, 16)
	var adding sync.WaitGroup
	for i := range len(secrets) / 2 {
		adding.Go(func() {
			tokens := h.commandTokens()
			secrets[2*i], secrets[2*i+1] = tokens.AgentToken(), must(tokens.Add(NewAgent{Name: fmt.Sprint("agent", i)}))
		})
	}
	adding.Wait()
	daemon := h.daemonTokens()
	for i, secret := range secrets {
		if _, err := daemon.Authenticate(secret); err != nil {
			t.Errorf("secret %d: %v", i, err)
		}
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	tokens := newHome(b).daemonTokens()
	secret := must(tokens.Add(NewAgent{Name: "pi"}))
	b.ReportAllocs()
	for b.Loop() {
		must(tokens.Authenticate(secret))
	}
}

func TestSetAndRevokeSpareALaterAgentOfTheSameName(t *testing.T) {
	h := newHome(t)
	tokens := h.daemonTokens()
	must(tokens.Add(NewAgent{Name: "pi"}))
	first := tokens.List()[0].ID
	check(tokens.RevokeID("pi", first))
	secret := must(tokens.Add(NewAgent{Name: "pi"}))
	_, setErr := tokens.Set("pi", first, func(*audit.TokenInfo) error { return nil })
	if err := tokens.RevokeID("pi", first); !errors.Is(err, ErrNoSuchAgent) || !errors.Is(setErr, ErrNoSuchAgent) {
		t.Errorf("revoking gave %v, setting %v", err, setErr)
	}
	if _, found := tokens.Find(first); found {
		t.Error("the revoked agent is found by its id")
	}

	_, err := tokens.Set("pi", "", func(agent *audit.TokenInfo) error {
		agent.Grants[diaryID], agent.Ask = audit.Full, audit.Read
		return nil
	})
	if identity := must(tokens.Authenticate(secret)); !errors.Is(err, ErrInvalidAgent) || len(identity.Agent.Grants) > 0 {
		t.Errorf("a refused change gave %v and left %+v", err, identity)
	}
}
