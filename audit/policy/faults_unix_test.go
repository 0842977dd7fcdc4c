//go:build unix

package policy

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gatewayd/audit"
)

// childHome is set when a test runs as its own child process.
var childHome = os.Getenv("POLICY_TEST_HOME")

func (h *home) child() *exec.Cmd {
	child := exec.CommandContext(h.t.Context(), os.Args[0], "-test.run=^"+h.t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), "POLICY_TEST_HOME="+filepath.Dir(h.path))
	return child
}

// startChild returns once the child has printed a line.
func (h *home) startChild() (kill func()) {
	child := h.child()
	output := must(child.StdoutPipe())
	check(child.Start())
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "ready\n" {
		h.t.Fatalf("the child said %q, %v", line, err)
	}
	return func() {
		check(child.Process.Kill())
		_ = child.Wait()
	}
}

func TestKillDuringASaveLosesNeitherFileNorRecord(t *testing.T) {
	if childHome != "" {
		s := homeAt(t, childHome).command()
		for i := 0; ; i++ {
			id := fmt.Sprintf("20260404120000-%07d", len(s.Current().Rules.List()))
			check(s.SetRule(ruleOn(audit.Notebook{ID: id, Name: "n"}, audit.None), nil))
			if i == 0 {
				fmt.Println("ready")
			}
		}
	}
	h := sampleHome(t)
	for round := range 12 {
		kill := h.startChild()
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		kill()
	}
	s := h.daemon()
	wantOn(t, s, workID, audit.None)
	added := len(s.Current().Rules.List()) - len(sampleRules)
	if got := strings.Join(h.changes, ""); added < 12 || got != strings.Repeat("n R>NONE command", added) {
		t.Errorf("%d rules added, logged %q", added, h.changes)
	}
}

func TestAFullDiskLeavesTheFileWhole(t *testing.T) {
	text := sample + "// " + strings.Repeat("x", 4096)
	if childHome == "" {
		h := newHome(t)
		h.write(text)
		if output, err := h.child().CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	h := homeAt(t, childHome)
	s, tokens := h.daemon(), h.daemonTokens()
	var roomy syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	// First there is no room for the journal, then none for the config.
	for _, limit := range []syscall.Rlimit{{Cur: 10, Max: roomy.Max}, {Cur: 2048, Max: roomy.Max}} {
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if err := s.SetRule(ruleOn(work, audit.Full), nil); !errors.Is(err, syscall.EFBIG) || h.read() != text {
			t.Errorf("%v, file %q", err, h.read())
		}
		wantOn(t, s, workID, audit.None)
		if limit.Cur == 10 {
			if _, err := tokens.Add(NewAgent{Name: "pi"}); !errors.Is(err, syscall.EFBIG) || len(tokens.List()) != 0 {
				t.Errorf("%v, tokens %v", err, tokens.List())
			}
		}
	}
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	check(s.SetRule(ruleOn(work, audit.Write), nil))
	h.wantChanges("Work NONE>W console")
}

func TestAccessCanBeTakenAwayOnAFullDisk(t *testing.T) {
	if childHome == "" {
		if output, err := sampleHome(t).child().CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	h := homeAt(t, childHome)
	s, tokens := h.daemon(), h.daemonTokens()
	first, second := must(tokens.Add(NewAgent{Name: "first"})), must(tokens.Add(NewAgent{Name: "second"}))
	third := must(tokens.Add(NewAgent{Name: "third", Grants: audit.Grants{diaryID: audit.Full, workID: audit.Read}}))
	h.wantChanges("first added console", "second added console", "third added console")
	regrant := func(grants audit.Grants) error {
		_, err := h.commandTokens().Set("third", "", func(agent *audit.TokenInfo) error {
			agent.Grants, agent.Ask = grants, audit.Write
			return nil
		})
		return err
	}
	wantNarrowed := func(tokens *Tokens) {
		agent := must(tokens.Authenticate(third)).Agent
		if agent.Grants[diaryID] != audit.Write || agent.Grants[workID] != audit.None || agent.Ask != audit.Write {
			t.Errorf("the narrowed agent is %+v", agent)
		}
	}
	var roomy syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: roomy.Max}))

	check(s.SetRule(ruleOn(diary, audit.None), nil))
	check(tokens.Revoke("first"))
	check(h.command().SetRule(hiddenPage, nil))
	check(h.commandTokens().Revoke("second"))
	check(regrant(audit.Grants{diaryID: audit.Write}))
	if err := regrant(audit.Grants{diaryID: audit.Full}); !errors.Is(err, syscall.EFBIG) {
		t.Errorf("widening on a full disk gave %v", err)
	}
	must(s.catchUp())
	must(tokens.catchUp(true))
	// The running daemon, then a restarted one.
	for _, s := range []*Store{s, h.daemon()} {
		wantOn(t, s, diaryID, audit.None)
		wantSetting(t, s, hiddenPage, "NONE")
		must(s.catchUp())
		wantNotices(t, s)
	}
	for _, tokens := range []*Tokens{tokens, h.daemonTokens()} {
		wantNarrowed(tokens)
		for _, secret := range []string{first, second} {
			if _, err := tokens.Authenticate(secret); err == nil {
				t.Error("a revoked token works")
			}
		}
	}

	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	must(s.catchUp())
	must(tokens.catchUp(true))
	h.wantChanges("个人笔记 RW>NONE console", " NONE>NONE command", "first revoked console", "second revoked command", "third changed command")
	wantNarrowed(h.daemonTokens())
	if saved := must(Load(h.path)).Rules; SettingOf(saved, ruleOn(diary, 0)) != (Setting{}) || len(saved.Documents()) != 1 || len(s.limits()) != 0 {
		t.Errorf("with room again the file is\n%s", h.read())
	}
	check(s.SetRule(ruleOn(diary, audit.Read), nil))
	wantOn(t, h.daemon(), diaryID, audit.Read)
}

func TestASecondDaemonIsRefusedUntilTheFirstDies(t *testing.T) {
	if childHome != "" {
		defer must(LockStateDir(homeAt(t, childHome).state))()
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
	h := newHome(t)
	kill := h.startChild()
	if _, err := LockStateDir(h.state); !errors.Is(err, ErrDaemonRunning) || !strings.Contains(err.Error(), h.state) {
		t.Errorf("got %v", err)
	}
	kill()
	must(LockStateDir(h.state))()
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	h := sampleHome(t)
	check(os.Chmod(h.path, 0o444))
	s := h.daemon()
	if err := s.Sync([]audit.Notebook{fresh}); !errors.Is(err, ErrReadOnly) || h.read() != sample {
		t.Errorf("%v, file %q", err, h.read())
	}
	check(s.Err())
}

func TestASaveGoesThroughASymlink(t *testing.T) {
	h, target := newHome(t), sampleHome(t)
	check(os.Symlink(target.path, h.path))
	check(h.daemon().Sync([]audit.Notebook{fresh}))
	if must(os.Readlink(h.path)) != target.path || !strings.Contains(target.read(), freshID) {
		t.Errorf("target:\n%s", target.read())
	}
}

func TestADanglingSymlinkIsNoFirstUse(t *testing.T) {
	h := newHome(t)
	check(os.Symlink(filepath.Join(t.TempDir(), "unmounted.json"), h.path))
	_, err := Open(h.commandConfig())
	wantError(t, err, "link")
}

func TestSavedFilesArePrivate(t *testing.T) {
	h := sampleHome(t)
	check(h.daemon().Sync([]audit.Notebook{fresh}))
	must(h.daemonTokens().Add(NewAgent{Name: "pi"}))
	for _, path := range append(must(filepath.Glob(filepath.Join(h.state, "*"))), h.path, h.state) {
		if mode := must(os.Stat(path)).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, mode)
		}
	}
}

func TestASaveByRootKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	h := sampleHome(t)
	check(os.Chown(h.path, 1234, 1234))
	check(h.command().SetRule(ruleOn(work, audit.Read), nil))
	if owner := must(os.Stat(h.path)).Sys().(*syscall.Stat_t).Uid; owner != 1234 {
		t.Errorf("the owner is now %d", owner)
	}
}
