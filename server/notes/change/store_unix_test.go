//go:build unix

package change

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
		store := openStore(childDir, nil)
		for {
			record := sampleRecord("", size)
			check(t, store.put(record))
			fmt.Println(record.ID, Started)
			check(t, store.amend(record, Record{Status: Done}))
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

	store := openStore(dir, nil)
	for id, state := range acknowledged {
		if found, err := store.find("", id); err != nil || len(found.Reason) != size || state == string(Done) && found.Status != Done {
			t.Errorf("%s was %s, and is %q with %d bytes, %v", id, state, found.Status, len(found.Reason), err)
		}
	}
	files, _ := os.ReadDir(store.folderOf("agent"))
	for _, file := range files {
		if _, err := store.find("", strings.TrimSuffix(file.Name(), extension)); err != nil && !errors.Is(err, errNotFound) {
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
	store, earlier, refused := openStore(childDir, nil), sampleRecord("earlier", 1700), sampleRecord("refused", 4000)
	check(t, store.put(earlier))
	var unlimited syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2048, Max: unlimited.Max}))
	beginErr, amendErr := store.put(refused), store.amend(earlier, Record{Status: Done, Reason: refused.Reason})
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited))

	if !errors.Is(beginErr, syscall.EFBIG) || !errors.Is(amendErr, syscall.EFBIG) {
		t.Errorf("on a full disk: %v; %v", beginErr, amendErr)
	}
	if files, _ := os.ReadDir(store.folderOf("agent")); len(files) != 1 {
		t.Errorf("%d files are left", len(files))
	}
	if found, err := store.find("", earlier.ID); err != nil || found.Status != Started || found.Reason != earlier.Reason {
		t.Errorf("the earlier record is %q, %v", found.Status, err)
	}
	check(t, store.put(refused))
}
