//go:build unix

package trail

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// childDir is set when a test runs as its own child process.
var childDir = os.Getenv("TRAIL_TEST_DIR")

func child(t *testing.T, dir string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	command.Env = append(os.Environ(), "TRAIL_TEST_DIR="+dir)
	return command
}

func TestKillLosesNoAcknowledgedRecord(t *testing.T) {
	if childDir != "" {
		log, _ := open(t, Config{Dir: childDir, MaxFileBytes: 100_000, MaxFiles: 1000})
		for i := 0; ; i++ {
			id := fmt.Sprint(os.Getpid(), "-", i)
			check(log.Append(record(id, OutcomeOK)))
			fmt.Println(id)
		}
	}
	dir := t.TempDir()
	var acknowledged []string
	for round := range 5 {
		writer := child(t, dir)
		lines := bufio.NewScanner(must(writer.StdoutPipe()))
		check(writer.Start())
		for count := 0; lines.Scan(); count++ {
			acknowledged = append(acknowledged, lines.Text())
			if count == 100*round {
				check(writer.Process.Kill())
			}
		}
		_ = writer.Wait()
	}
	logged := slices.Sorted(slices.Values(ids(everything(dir, Filter{Limit: MaxLimit}))))
	for _, id := range acknowledged {
		if _, found := slices.BinarySearch(logged, id); !found {
			t.Fatalf("%q is lost", id)
		}
	}
	if len(acknowledged) < 1000 {
		t.Errorf("only %d records were written", len(acknowledged))
	}
}

func TestAFullDiskRefusesAndRecovers(t *testing.T) {
	if childDir == "" {
		if output, err := child(t, t.TempDir()).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	synctest.Test(t, func(t *testing.T) {
		log, dir := open(t, Config{Dir: childDir})
		check(log.Append(record("before", OutcomeOK)))
		var roomy syscall.Rlimit
		check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 500, Max: roomy.Max}))
		for _, add := range []func(*Record) error{log.Append, log.AppendSynced} {
			if err := add(record("refused", OutcomePending)); !errors.Is(err, syscall.EFBIG) || !log.Failing() {
				t.Errorf("got %v, failing %v", err, log.Failing())
			}
		}
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
		time.Sleep(time.Second)
		if log.Failing() {
			t.Error("still failing with room on the disk")
		}
		check(log.Append(record("after", OutcomeOK)))
		wantIDs(t, everything(dir, Filter{}), "after", "before")
		if text := string(must(os.ReadFile(filepath.Join(dir, FileName)))); strings.Count(text, "\n") != 2 || strings.Contains(text, " ") {
			t.Errorf("scraps were left:\n%s", text)
		}
	})
}

func TestTheLogFollowsItsPath(t *testing.T) {
	for name, meddle := range map[string]func(path string) error{
		"deleted":        os.Remove,
		"folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"cut short":      func(path string) error { return os.Truncate(path, 50) },
		"replaced": func(path string) error {
			return errors.Join(os.Rename(path, path+".1"), os.WriteFile(path, []byte("scrap"), 0o644))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log, dir := open(t, Config{})
				path := filepath.Join(dir, FileName)
				check(log.Append(record("before", OutcomeOK)))
				cursor := must(Query(t.Context(), dir, Filter{})).Newer
				check(meddle(path))
				time.Sleep(checkInterval)
				check(log.Append(record("after", OutcomeOK)))
				wantIDs(t, everything(dir, Filter{}), "after")
				wantIDs(t, must(Newer(t.Context(), dir, Filter{Cursor: cursor})).Records, "after")
				if mode := must(os.Stat(path)).Mode(); mode != 0o600 {
					t.Errorf("mode %v", mode)
				}
			})
		})
	}
}

func TestABlockedPathRefusesUntilItIsFree(t *testing.T) {
	log, dir := open(t, Config{})
	path := filepath.Join(dir, FileName)
	check(os.Remove(path))
	check(os.Mkdir(path, 0o700))
	if err := log.AppendSynced(record("refused", OutcomePending)); err == nil || !log.Failing() {
		t.Errorf("got %v, failing %v", err, log.Failing())
	}
	check(os.Remove(path))
	check(log.Append(record("after", OutcomeOK)))
	wantIDs(t, everything(dir, Filter{}), "after")
}
