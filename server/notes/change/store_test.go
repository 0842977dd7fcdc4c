package change

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var roomy = Limits{MaxAge: time.Hour, MaxBytes: 64 << 20}

func openStore(dir string, limits func() Limits) *store {
	if limits == nil {
		limits = func() Limits { return roomy }
	}
	return &store{dir: dir, limits: limits}
}

func sampleRecord(key string, size int) Record {
	return Record{ID: newID("agent", key), AgentID: "agent", Status: Started, Time: time.Now(), Reason: strings.Repeat("x", size)}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantGone(t testing.TB, store *store, id string) {
	t.Helper()
	if record, err := store.find("", id); !errors.Is(err, errNotFound) {
		t.Errorf("found %+v, %v", record.ID, err)
	}
}

func TestAmendmentsAddUpAcrossARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "undo")
	store, record := openStore(dir, nil), sampleRecord("k", 10)
	record.Plan = []byte(`{"steps":[]}`)
	check(t, store.put(record))
	check(t, store.amend(record, Record{Status: Done, Result: []byte(`{"a":1}`), Plan: []byte(`{"final":"f"}`)}))
	check(t, store.amend(record, Record{Status: Undone}))

	found, err := openStore(dir, nil).find("", record.ID)
	check(t, err)
	found, err = found.withPlan()
	check(t, err)
	if found.Status != Undone || string(found.Result) != `{"a":1}` || string(found.Plan) != `{"final":"f"}` {
		t.Errorf("found %+v", found)
	}
	for path, mode := range map[string]os.FileMode{dir: 0o700, store.path("agent", record.ID): 0o600} {
		if info, err := os.Stat(path); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm() != mode) {
			t.Errorf("%s has mode %v, %v", path, info.Mode(), err)
		}
	}
}

func TestAFileCutAnywhereReadsAsAnEarlierStatus(t *testing.T) {
	store, record := openStore(t.TempDir(), nil), sampleRecord("k", 10)
	check(t, store.put(record))
	begun, _ := os.ReadFile(store.path("agent", record.ID))
	check(t, store.amend(record, Record{Status: Done, Result: []byte(`{}`)}))
	whole, _ := os.ReadFile(store.path("agent", record.ID))

	for length := range len(whole) {
		check(t, os.WriteFile(store.path("agent", record.ID), whole[:length], 0o600))
		if length < len(begun) {
			wantGone(t, store, record.ID)
			continue
		}
		if found, err := store.find("", record.ID); err != nil || found.Status != Started || found.Result != nil {
			t.Fatalf("cut at %d: %+v, %v", length, found, err)
		}
		check(t, store.amend(record, Record{Status: Undone}))
		if found, _ := store.find("", record.ID); found.Status != Undone {
			t.Fatalf("cut at %d, a later line was lost", length)
		}
	}
}

func TestAnotherFormatIsAnErrorAndNotAFreeKey(t *testing.T) {
	store, id := openStore(t.TempDir(), nil), newID("agent", "k")
	check(t, writeSynced(store.path("agent", id), []byte(`{"format":3,"id":"`+id+`"}`)))
	if _, err := store.find("", id); err == nil || errors.Is(err, errNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestRecordsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, record := openStore(t.TempDir(), nil), sampleRecord("k", 10)
		check(t, store.put(record))
		check(t, os.Chtimes(store.path("agent", record.ID), record.Time, record.Time))
		time.Sleep(roomy.MaxAge - time.Second)
		_, err := store.find("", record.ID)
		check(t, err)

		time.Sleep(2 * time.Second)
		wantGone(t, store, record.ID)
		check(t, store.tidy())
		if _, err := os.Stat(store.path("agent", record.ID)); err == nil {
			t.Error("the file outlived the sweep")
		}
	})
}

func TestTheOldestRecordsMakeRoom(t *testing.T) {
	dir := t.TempDir()
	var maxBytes atomic.Int64
	store := openStore(dir, func() Limits { return Limits{MaxAge: time.Hour, MaxBytes: maxBytes.Load()} })
	foreign := filepath.Join(dir, "the owner's own file")
	check(t, os.WriteFile(foreign, nil, 0o600))

	for i := range 60 {
		limit := int64(200<<10) >> (i / 40) // lowered while in use
		maxBytes.Store(limit)
		record := sampleRecord(fmt.Sprint(i), 9000)
		check(t, store.put(record))
		written := time.Now().Add(time.Duration(i-60) * time.Second)
		check(t, os.Chtimes(store.path("agent", record.ID), written, written))

		files, _ := filepath.Glob(filepath.Join(dir, "*", "op-*"))
		if size := int64(len(files)) * onDisk(9000); size > limit || len(files) < min(i+1, 6) {
			t.Fatalf("after %d records, %d take %d of %d bytes", i+1, len(files), size, limit)
		}
	}
	wantGone(t, store, newID("agent", "45"))
	_, err := store.find("", newID("agent", "55"))
	check(t, err)
	_, err = os.Stat(foreign)
	check(t, err)
	if err := store.put(sampleRecord("huge", 101<<10)); err == nil {
		t.Error("a record larger than the store was taken")
	}
}

func TestEachAgentMakesRoomFromItsOwnRecordsFirst(t *testing.T) {
	store := openStore(t.TempDir(), func() Limits { return Limits{MaxAge: time.Hour, MaxBytes: 256 * diskBlock} })
	write := func(agentID string, count int) (kept int) {
		for range count {
			record := sampleRecord("", 10)
			record.AgentID = agentID
			check(t, store.put(record))
		}
		files, err := store.files(agentID)
		check(t, err)
		return len(files)
	}
	write("first", 200)
	write("flooding", 300)
	if kept := write("first", 0); kept != 200 {
		t.Errorf("another agent's writes left %d of 200 records", kept)
	}
	// A newcomer to a full store gets its share from whoever holds most.
	if kept := write("late", 12); kept != 12 {
		t.Errorf("a newcomer kept %d of 12 records", kept)
	}
	if all := write("", 0); all > 256 {
		t.Errorf("the store holds %d records", all)
	}
}
