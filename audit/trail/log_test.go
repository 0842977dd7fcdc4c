package trail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatewayd/audit"
)

const diaryID = "20260101120000-abcdefg"

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t testing.TB, config Config) (log *Log, dir string) {
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	log = must(Open(config))
	t.Cleanup(func() { check(log.Close()) })
	return log, config.Dir
}

func record(id string, outcome Outcome) *Record {
	return &Record{
		RequestID: id, Agent: "pi", Surface: "rest", Operation: "get_document_content", Decision: Allowed, Outcome: outcome,
		Targets: []string{"20260101120001-hijklmn"}, Notebooks: []audit.Finding{{ID: diaryID, Name: "个人笔记", Required: audit.Read}},
		Required: audit.Read, Status: 200, DurationMS: 1.25,
	}
}

func ids(records []Record) (list []string) {
	for _, r := range records {
		list = append(list, r.RequestID)
	}
	return list
}

// everything pages through Query.
func everything(dir string, filter Filter) (records []Record) {
	for {
		page := must(Query(context.Background(), dir, filter))
		records = append(records, page.Records...)
		if filter.Cursor = page.Older; page.Older == "" {
			return records
		}
	}
}

func wantIDs(t *testing.T, records []Record, want ...string) {
	t.Helper()
	if got := ids(records); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheStoredFormatStaysTheSame(t *testing.T) {
	const line = `{"version":1,"time":"2026-01-02T03:04:05.5Z","request_id":"r","agent":"pi","surface":"rest","operation":"get_document_content",` +
		`"decision":"allowed","outcome":"ok","targets":["20260101120001-hijklmn"],"notebooks":[{"id":"` + diaryID + `","name":"个人笔记","required":["R"]}],` +
		`"required":["R"],"status":200,"duration_ms":1.25}` + "\n"
	log, dir := open(t, Config{})
	r := record("r", OutcomeOK)
	r.Time = time.Date(2026, 1, 2, 11, 4, 5, 5e8, time.FixedZone("", 8*3600))
	check(log.Append(r))
	if got := string(must(os.ReadFile(filepath.Join(dir, FileName)))); got != line {
		t.Errorf("got  %swant %s", got, line)
	}
	if got := everything(dir, Filter{}); !reflect.DeepEqual(got, []Record{r.normalized()}) {
		t.Errorf("read back %+v", got)
	}
}

func TestHostileTextStaysOneBoundedRecord(t *testing.T) {
	log, dir := open(t, Config{})
	r := record("r", OutcomeOK)
	r.Operation = "\\\",\"outcome\":\"denied\"}\n\xff"
	r.Targets = slices.Repeat([]string{`"id":"forged"` + strings.Repeat("长", 1000)}, 1500)
	check(log.Append(record("before", OutcomeOK)))
	check(log.Append(r))
	got := everything(dir, Filter{Outcome: OutcomeOK})
	wantIDs(t, got, "r", "before")
	if len(got[0].Targets) != maxTargets || got[0].TargetsOmitted != 500 || len(got[0].Targets[0]) > 2*maxTextBytes || len(r.Targets[0]) < 3000 {
		t.Errorf("%d targets of %d bytes, %d omitted", len(got[0].Targets), len(got[0].Targets[0]), got[0].TargetsOmitted)
	}
	wantIDs(t, everything(dir, Filter{Operation: r.Operation}), "r")
	wantIDs(t, everything(dir, Filter{Notebook: "forged"}))
}

func TestConcurrentAppendsSurviveRotation(t *testing.T) {
	log, dir := open(t, Config{MaxFileBytes: 20_000, MaxFiles: 100})
	const writers, each = 16, 50
	var writing sync.WaitGroup
	for writer := range writers {
		writing.Go(func() {
			for i := range each {
				id := fmt.Sprint(writer, "-", i)
				if i%5 == 0 {
					check(log.AppendSynced(record(id, OutcomePending)))
				}
				check(log.Append(record(id, OutcomeOK)))
			}
		})
	}
	var followed []Record
	filter := Filter{Outcome: OutcomeOK, Cursor: segments{}.tip().String()}
	for len(followed) < writers*each {
		page := must(Newer(t.Context(), dir, filter))
		followed, filter.Cursor = append(followed, page.Records...), page.Newer
	}
	writing.Wait()
	slices.Reverse(followed)
	wantIDs(t, everything(dir, Filter{}), ids(followed)...)
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids(followed))))); distinct != writers*each {
		t.Errorf("%d distinct records", distinct)
	}
}

func TestRotationKeepsTheNewestWithinTheBound(t *testing.T) {
	log, dir := open(t, Config{MaxFileBytes: 1000, MaxFiles: 3})
	var want []string
	for i := range 50 {
		want = slices.Insert(want, 0, fmt.Sprint(i))
		check(log.Append(record(want[0], OutcomeOK)))
	}
	files := must(os.ReadDir(dir))
	for _, file := range files {
		if size := must(file.Info()).Size(); size > 1000 || len(files) != 3 {
			t.Errorf("%s, one of %d, has %d bytes", file.Name(), len(files), size)
		}
	}
	got := everything(dir, Filter{})
	wantIDs(t, got, want[:max(len(got), 5)]...)
}

func TestALineTornAnywhereSpoilsNothingElse(t *testing.T) {
	log, dir := open(t, Config{})
	check(log.Append(record("whole", OutcomeOK)))
	line := must(os.ReadFile(filepath.Join(dir, FileName)))
	dir = t.TempDir()
	for length := range len(line) - 1 {
		check(os.WriteFile(filepath.Join(dir, FileName), slices.Concat(line, line[:length]), 0o600))
		wantIDs(t, everything(dir, Filter{}), "whole")
		log := must(Open(Config{Dir: dir}))
		check(log.Append(record("next", OutcomeOK)))
		check(log.file.Close()) // As a kill would: Close's fsync would make this slow.
		wantIDs(t, everything(dir, Filter{}), "next", "whole")
		if got := must(Counts(t.Context(), dir, Filter{Since: time.Now().Add(-time.Hour)}, 2*time.Hour)); got[0].Allowed != 2 {
			t.Fatalf("torn at %d: %+v", length, got)
		}
	}
}

func TestAClosedLogRefuses(t *testing.T) {
	log, _ := open(t, Config{})
	check(log.Close())
	if err := log.Append(record("r", OutcomeOK)); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAChangeHandedOverTwiceIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, dir := open(t, Config{})
		now := time.Now().UTC()
		changes := []audit.Change{
			{ID: "1", Time: now, Kind: audit.PermissionsChanged, Source: audit.SourceFile, Notebook: &audit.NotebookChange{ID: diaryID, After: audit.Read}},
			{ID: "2", Time: now, Kind: audit.TokenAdded, Source: audit.SourceCommand, Token: &audit.TokenInfo{Name: "pi", Grants: audit.Grants{diaryID: audit.Write}}},
		}
		check(log.RecordChanges(changes[:1]))
		check(log.Close())
		log, _ = open(t, Config{Dir: dir})
		check(log.RecordChanges(changes))
		got := everything(dir, Filter{})
		wantIDs(t, got, "2", "1")
		if !reflect.DeepEqual([]audit.Change{*got[1].Change, *got[0].Change}, changes) || got[0].Surface != "command" {
			t.Errorf("read back %+v", got)
		}
		wantIDs(t, everything(dir, Filter{Notebook: diaryID}), "1")
		if calls := must(Counts(t.Context(), dir, Filter{Since: now, Until: now.Add(1)}, time.Hour)); calls[0].Allowed != 0 {
			t.Errorf("changes count as calls: %+v", calls)
		}
	})
}
