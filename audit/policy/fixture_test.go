package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatewayd/audit"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// home is an owner's config file and state folder, and what the daemon reported there.
type home struct {
	t           testing.TB
	path, state string

	mu      sync.Mutex
	changes []string
	faults  []error
	// logFault makes the audit log fail.
	logFault error
}

func newHome(t testing.TB) *home { return homeAt(t, t.TempDir()) }

func homeAt(t testing.TB, dir string) *home {
	return &home{t: t, path: filepath.Join(dir, "config.json"), state: filepath.Join(dir, "state")}
}

func sampleHome(t testing.TB) *home {
	h := newHome(t)
	h.write(sample)
	return h
}

func (h *home) write(text string) { check(os.WriteFile(h.path, []byte(text), 0o644)) }
func (h *home) read() string      { return string(must(os.ReadFile(h.path))) }

func (h *home) commandConfig() Config { return Config{Path: h.path, StateDir: h.state} }
func (h *home) command() *Store       { return must(Open(h.commandConfig())) }

func (h *home) daemon() *Store {
	return must(Open(Config{Path: h.path, StateDir: h.state, OnChange: h.record, OnError: h.fault}))
}

func (h *home) tokensConfig() TokensConfig {
	return TokensConfig{StateDir: h.state, OnChange: h.record, OnError: h.fault}
}
func (h *home) daemonTokens() *Tokens  { return must(OpenTokens(h.tokensConfig())) }
func (h *home) commandTokens() *Tokens { return must(OpenTokens(TokensConfig{StateDir: h.state})) }

func (h *home) record(changes []audit.Change) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.logFault != nil {
		return h.logFault
	}
	for _, change := range changes {
		if n := change.Notebook; n != nil {
			h.changes = append(h.changes, n.Name+" "+n.Before.String()+">"+n.After.String()+" "+string(change.Source))
		} else {
			h.changes = append(h.changes, change.Token.Name+" "+strings.TrimPrefix(string(change.Kind), "token_")+" "+string(change.Source))
		}
	}
	return nil
}

func (h *home) fault(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, err)
}

func (h *home) failLog(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.logFault = err
}

// wantChanges checks what was logged since it was last called.
func (h *home) wantChanges(want ...string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.changes, want) {
		h.t.Errorf("logged %q, want %q", h.changes, want)
	}
	h.changes = nil
}

func (h *home) wantFaults(count int) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.faults) != count {
		h.t.Errorf("reported %q, want %d", h.faults, count)
	}
}

// watch runs a Watch method until the test ends.
func watch(t *testing.T, run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(t.Context()) })
	t.Cleanup(running.Wait)
}

// aSecond passes on the test's fake clock, and ends between two polls.
func aSecond() {
	time.Sleep(time.Second + time.Millisecond)
	synctest.Wait()
}

func wantOn(t *testing.T, s *Store, id string, want audit.Permissions) {
	t.Helper()
	if got := (audit.Access{Rules: s.Current().Rules}).At(audit.Place{Notebook: id}); got != want {
		t.Errorf("%s has %v, want %v", id, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func ruleOn(notebook audit.Notebook, p audit.Permissions) audit.Rule {
	return audit.Rule{ID: notebook.ID, Name: notebook.Name, Permissions: p}
}
