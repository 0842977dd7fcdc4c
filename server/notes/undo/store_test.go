package undo

import (
	"errors"
	"fmt"
	"log/slog"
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

func openStore(t testing.TB, dir string, limits func() Limits) *Store {
	if limits == nil {
		limits = func() Limits { return roomy }
	}
	store := Open(Config{Dir: dir, Limits: limits, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(store.Close)
	return store
}

func sampleRecord(key string, size int) Record {
	return Record{ID: NewID("agent", key), Tool: "update_block", Time: time.Now(), Diff: strings.Repeat("x", size)}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantGone(t testing.TB, store *Store, id string) {
	t.Helper()
	if record, err := store.Find(id); !errors.Is(err, ErrNotFound) {
		t.Errorf("found %+v, %v", record.ID, err)
	}
}

func TestAmendmentsAddUpAcrossARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "undo")
	store, record := openStore(t, dir, nil), sampleRecord("k", 10)
	record.Patch = &Patch{Before: []Piece{{ID: "a", Kramdown: "two\nlines"}}}
	check(t, store.Begin(record))
	check(t, store.Amend(record.ID, Record{State: Done, Result: []byte(`{"a":1}`), Left: &Mark{Fingerprint: "f"}}))
	check(t, store.Amend(record.ID, Record{State: Undone}))

	found, err := openStore(t, dir, nil).Find(record.ID)
	check(t, err)
	if found.State != Undone || string(found.Result) != `{"a":1}` || found.Left.Fingerprint != "f" || found.Patch.Before[0].Kramdown != "two\nlines" {
		t.Errorf("found %+v", found)
	}
	for path, mode := range map[string]os.FileMode{dir: 0o700, store.path(record.ID): 0o600} {
		if info, err := os.Stat(path); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm() != mode) {
			t.Errorf("%s has mode %v, %v", path, info.Mode(), err)
		}
	}
}

func TestAFileCutAnywhereReadsAsAnEarlierState(t *testing.T) {
	store, record := openStore(t, t.TempDir(), nil), sampleRecord("k", 10)
	check(t, store.Begin(record))
	begun, _ := os.ReadFile(store.path(record.ID))
	check(t, store.Amend(record.ID, Record{State: Done, Result: []byte(`{}`)}))
	whole, _ := os.ReadFile(store.path(record.ID))

	for length := range len(whole) {
		check(t, os.WriteFile(store.path(record.ID), whole[:length], 0o600))
		if length < len(begun) {
			wantGone(t, store, record.ID)
			continue
		}
		if found, err := store.Find(record.ID); err != nil || found.State != Started || found.Result != nil {
			t.Fatalf("cut at %d: %+v, %v", length, found, err)
		}
		check(t, store.Amend(record.ID, Record{State: Undone}))
		if found, _ := store.Find(record.ID); found.State != Undone {
			t.Fatalf("cut at %d, a later line was lost", length)
		}
	}
}

func TestAnotherFormatIsAnErrorAndNotAFreeKey(t *testing.T) {
	store, id := openStore(t, t.TempDir(), nil), NewID("agent", "k")
	check(t, os.WriteFile(store.path(id), []byte(`{"format":2,"id":"`+id+`"}`), 0o600))
	if _, err := store.Find(id); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestRecordsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, record := openStore(t, t.TempDir(), nil), sampleRecord("k", 10)
		check(t, store.Begin(record))
		check(t, os.Chtimes(store.path(record.ID), record.Time, record.Time))
		time.Sleep(roomy.MaxAge - time.Second)
		_, err := store.Find(record.ID)
		check(t, err)

		time.Sleep(2 * time.Second)
		wantGone(t, store, record.ID)
		time.Sleep(sweepInterval)
		if _, err := os.Stat(store.path(record.ID)); err == nil {
			t.Error("the file outlived the sweep")
		}
	})
}

func TestTheOldestRecordsMakeRoom(t *testing.T) {
	dir := t.TempDir()
	var maxBytes atomic.Int64
	store := openStore(t, dir, func() Limits { return Limits{MaxAge: time.Hour, MaxBytes: maxBytes.Load()} })
	foreign := filepath.Join(dir, "the owner's own file")
	check(t, os.WriteFile(foreign, nil, 0o600))

	for i := range 60 {
		limit := int64(200<<10) >> (i / 40) // lowered while in use
		maxBytes.Store(limit)
		record := sampleRecord(fmt.Sprint(i), 9000)
		check(t, store.Begin(record))
		written := time.Now().Add(time.Duration(i-60) * time.Second)
		check(t, os.Chtimes(store.path(record.ID), written, written))

		files, _ := filepath.Glob(filepath.Join(dir, "op-*"))
		if size := int64(len(files)) * onDisk(9000); size > limit || len(files) < min(i+1, 6) {
			t.Fatalf("after %d records, %d take %d of %d bytes", i+1, len(files), size, limit)
		}
	}
	wantGone(t, store, NewID("agent", "45"))
	_, err := store.Find(NewID("agent", "55"))
	check(t, err)
	_, err = os.Stat(foreign)
	check(t, err)
	if err := store.Begin(sampleRecord("huge", 101<<10)); err == nil {
		t.Error("a record larger than the store was taken")
	}
}
