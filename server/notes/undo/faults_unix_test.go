//go:build unix

package undo

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// childDir is set when a test runs as its own child process.
var childDir = os.Getenv("UNDO_TEST_DIR")

func child(t *testing.T, dir string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	command.Env = append(os.Environ(), "UNDO_TEST_DIR="+dir)
	return command
}

func TestAKillLosesNoRecordThatWasAcknowledged(t *testing.T) {
	const size = 200 << 10
	if childDir != "" {
		store := openStore(t, childDir, nil)
		for {
			record := sampleRecord("", size)
			check(t, store.Begin(record))
			fmt.Println(record.ID, Started)
			check(t, store.Amend(record.ID, Record{State: Done}))
			fmt.Println(record.ID, Done)
		}
	}
	dir := t.TempDir()
	acknowledged := map[string]string{}
	for round := range 10 {
		command := child(t, dir)
		output, err := command.StdoutPipe()
		check(t, errors.Join(err, command.Start()))
		lines := bufio.NewScanner(output)
		for first := true; lines.Scan(); first = false {
			id, state, _ := strings.Cut(lines.Text(), " ")
			if acknowledged[id] = state; first {
				time.Sleep(time.Duration(round) * 700 * time.Microsecond)
				check(t, command.Process.Kill())
			}
		}
		_ = command.Wait()
	}

	store := openStore(t, dir, nil)
	for id, state := range acknowledged {
		if found, err := store.Find(id); err != nil || len(found.Diff) != size || state == string(Done) && found.State != Done {
			t.Errorf("%s was %s, and is %q with %d bytes, %v", id, state, found.State, len(found.Diff), err)
		}
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if _, err := store.Find(strings.TrimSuffix(file.Name(), extension)); err != nil && !errors.Is(err, ErrNotFound) {
			t.Error(err)
		}
	}
	if len(acknowledged) < 10 {
		t.Errorf("only %d records were written", len(acknowledged))
	}
}

func TestAFullDiskRefusesAndSpoilsNothing(t *testing.T) {
	if childDir == "" {
		if output, err := child(t, t.TempDir()).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	store, earlier, refused := openStore(t, childDir, nil), sampleRecord("earlier", 1800), sampleRecord("refused", 4000)
	check(t, store.Begin(earlier))
	var unlimited syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2048, Max: unlimited.Max}))
	beginErr, amendErr := store.Begin(refused), store.Amend(earlier.ID, Record{State: Done, Diff: refused.Diff})
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited))

	if !errors.Is(beginErr, syscall.EFBIG) || !errors.Is(amendErr, syscall.EFBIG) {
		t.Errorf("on a full disk: %v; %v", beginErr, amendErr)
	}
	if files, _ := os.ReadDir(childDir); len(files) != 1 {
		t.Errorf("%d files are left", len(files))
	}
	if found, err := store.Find(earlier.ID); err != nil || found.State != Started || found.Diff != earlier.Diff {
		t.Errorf("the earlier record is %q, %v", found.State, err)
	}
	check(t, store.Begin(refused))
}
