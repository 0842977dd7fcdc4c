package trail

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The first release wrote this log in front of SiYuan 3.7.3, which was stopped before the last read.
const firstRelease = "testdata/first-release"

func TestLogOfTheFirstReleaseOpensWhole(t *testing.T) {
	text := must(os.ReadFile(filepath.Join(firstRelease, FileName)))
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, FileName), text, 0o600))
	log := must(Open(Config{Dir: dir}))
	check(log.Append(record("new", OutcomeHeld)))
	check(log.Close())

	finished := slices.DeleteFunc(slices.Collect(bytes.Lines(text)), func(line []byte) bool {
		return bytes.Contains(line, []byte(`"outcome":"pending"`))
	})
	slices.Reverse(finished)
	records := must(Query(t.Context(), dir, Filter{})).Records
	if len(records) != len(finished)+1 || records[0].Outcome != OutcomeHeld {
		t.Fatalf("read %d records, want the new one and %d more", len(records), len(finished))
	}
	for i, line := range finished {
		written, read := jsontext.Value(line), jsontext.Value(must(json.Marshal(records[i+1])))
		check(written.Canonicalize())
		check(read.Canonicalize())
		if !bytes.Equal(written, read) {
			t.Errorf("the line\n%s\nreads as\n%s", written, read)
		}
	}
}

func TestCallThatFailedWhileSiYuanWasDownIsNotCountedAsDenied(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS(firstRelease)))
	always := Filter{Since: time.Unix(0, 0), Until: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}
	got := must(Counts(t.Context(), dir, always, always.Until.Sub(always.Since)))[0]
	listed := func(outcome Outcome) int { return len(must(Query(t.Context(), dir, Filter{Outcome: outcome})).Records) }
	if got.Denied != 4 || got.Failed != 1 || got.Denied != listed(OutcomeDenied) || got.Failed != listed(OutcomeError) {
		t.Errorf("counted %+v, and listed %d denied and %d failed", got, listed(OutcomeDenied), listed(OutcomeError))
	}
}
