package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"gatewayd/audit"
)

func TestAMissingFileIsCreatedOnFirstUseOnly(t *testing.T) {
	h := newHome(t)
	if _, err := Inspect(h.commandConfig()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Inspect before first use: %v", err)
	}
	check(h.daemon().Sync([]audit.Notebook{fresh}))
	if got := must(Load(h.path)).Rules.List(); len(got) != 1 || got[0] != (audit.Rule{ID: fresh.ID, Name: fresh.Name, Permissions: audit.Read}) {
		t.Errorf("rules = %v", got)
	}
	check(os.Remove(h.path))
	_, err := Open(h.commandConfig())
	wantError(t, err, "the file is gone")
	if _, err := Load(h.path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file was created again: %v", err)
	}
}

func TestABrokenFileNeitherWidensNorIsOverwritten(t *testing.T) {
	for name, text := range map[string]string{
		"empty":        "",
		"half written": sample[:len(sample)/2],
		"no list":      `{"token": ""}`,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := sampleHome(t)
				s := h.daemon()
				watch(t, s.Watch)
				h.write(text)
				aSecond()
				_, restartErr := Open(h.commandConfig())
				if s.Err() == nil || restartErr == nil || s.Sync([]audit.Notebook{fresh}) == nil || s.SetRule(ruleOn(work, audit.Full), nil) == nil || h.read() != text {
					t.Errorf("Err %v, restart %v, file %q", s.Err(), restartErr, h.read())
				}
				wantOn(t, s, workID, audit.None)
				h.wantFaults(1)

				h.write(sample)
				aSecond()
				check(s.Err())
				h.wantChanges()
			})
		})
	}
}

func TestAVanishedFileLeavesTheRulesInForce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := sampleHome(t)
		s := h.daemon()
		watch(t, s.Watch)
		check(os.Remove(h.path))
		aSecond()
		wantError(t, s.Err(), "gone")
		wantError(t, s.Sync([]audit.Notebook{fresh}), "gone")
		wantOn(t, s, workID, audit.None)
	})
}

func TestAnEditOfTheSameSizeAndTimeApplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := sampleHome(t)
		reloaded := make(chan []audit.Change, 2)
		config := h.commandConfig()
		config.OnReload = func(old, new *Snapshot) { reloaded <- ruleChanges(old.Rules, new.Rules) }
		s := must(Open(config))
		watch(t, s.Watch)
		modified := must(os.Stat(h.path)).ModTime()
		h.write(edited(`"W"`, `"D"`))
		check(os.Chtimes(h.path, modified, modified))
		aSecond()
		wantOn(t, s, diaryID, audit.Read|audit.Destructive)
		if len(reloaded) != 1 || len(<-reloaded) != 1 {
			t.Error("want one reload with one change")
		}
	})
}

func TestEditsApplyWhileAnotherProcessHoldsTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := sampleHome(t)
		s := h.daemon()
		release := must(lockFile(s.journalPath+".lock", 0))
		watch(t, s.Watch)
		h.write(edited(`["R", "W"]`, `[]`))
		aSecond()
		wantOn(t, s, diaryID, audit.None)
		release()
		aSecond()
		h.wantChanges("个人笔记 RW>NONE file")
	})
}

func TestSyncWritesOnlyWhatChanged(t *testing.T) {
	h := sampleHome(t)
	s := h.daemon()
	before := must(os.Stat(h.path))
	check(s.Sync([]audit.Notebook{work, diary, {ID: "not an id"}}))
	if !os.SameFile(before, must(os.Stat(h.path))) {
		t.Error("the file was rewritten with nothing to change")
	}
	check(s.Sync([]audit.Notebook{{ID: workID, Name: "Job"}, fresh, fresh}))
	want := edited(`"Work", "permissions": ["NONE"] }`, `"Job", "permissions": ["NONE"] },
    { "id": "`+freshID+`", "name": "Fresh", "permissions": ["R"] }`, "  ]\n", "  ],\n  \"revision\": 1\n")
	if h.read() != want {
		t.Errorf("file:\n%s", h.read())
	}
	h.wantChanges()
}

func TestASaveKeepsAnEditMadeDuringIt(t *testing.T) {
	h := sampleHome(t)
	var editor sync.Once
	s := must(Open(Config{Path: h.path, StateDir: h.state, OnChange: h.record, Validate: func(next *Snapshot) error {
		if _, saving := next.Rules.Find(freshID); saving {
			editor.Do(func() { h.write(edited(`["R", "W"]`, `["NONE"]`)) })
		}
		return nil
	}}))
	check(s.SetRule(ruleOn(fresh, audit.Write), nil))
	wantOn(t, h.command(), diaryID, audit.None)
	wantOn(t, h.command(), freshID, audit.Write)
	h.wantChanges("个人笔记 RW>NONE file", "Fresh R>W console")
}

func TestOnlyAChangeOfTheSameEntryConflicts(t *testing.T) {
	h := sampleHome(t)
	s := h.daemon()
	h.write(edited(`["R", "W"]`, `["R", "W"], "ask": ["W"]`))
	check(s.Sync([]audit.Notebook{fresh}))
	check(s.SetRule(ruleOn(work, audit.Full), &Setting{}))
	check(s.SetRule(ruleOn(fresh, audit.None), &Setting{Permissions: audit.Read}))
	check(s.SetRule(hiddenPage, &Setting{Absent: true}))
	for _, err := range []error{
		s.SetRule(ruleOn(diary, audit.Full), &Setting{Permissions: audit.Read | audit.Write}),
		s.SetRule(hiddenPage, &Setting{Absent: true}),
		s.RemoveRule(pageID, &Setting{Permissions: audit.Read}),
	} {
		if !errors.Is(err, ErrConflict) {
			t.Errorf("got %v", err)
		}
	}
	h.wantChanges("个人笔记 RW>RW file", "Work NONE>RWD console", "Fresh R>NONE console", " NONE>NONE console")
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	h := sampleHome(t)
	stores := []*Store{h.daemon(), h.command(), must(Open(Config{Path: h.path, StateDir: t.TempDir()}))}
	const writers = 12
	var writing sync.WaitGroup
	for i := range writers {
		writing.Go(func() {
			check(stores[i%len(stores)].SetRule(ruleOn(audit.Notebook{ID: fmt.Sprintf("20260404120000-%07d", i)}, audit.None), nil))
		})
	}
	writing.Wait()
	if got := len(h.daemon().Current().Rules.List()); got != len(sampleRules)+writers || len(h.changes) != writers {
		t.Errorf("%d rules, changes %q", got, h.changes)
	}
}

func TestEachChangeIsLoggedOnceWithItsSource(t *testing.T) {
	h := sampleHome(t)
	h.daemon()
	// While the daemon is stopped.
	h.write(edited(`["R", "W"]`, `["R"]`))
	check(h.command().SetRule(ruleOn(work, audit.Write), nil))
	h.write(strings.Replace(h.read(), `["W"]`, `["D"]`, 1))

	synctest.Test(t, func(t *testing.T) {
		s := h.daemon()
		h.wantChanges("个人笔记 RW>R file", "Work NONE>W command", "Work W>D file")
		watch(t, s.Watch)
		check(h.command().SetRule(ruleOn(work, audit.Full), nil))
		check(h.command().SetRule(ruleOn(work, audit.Destructive), nil))
		aSecond()
		h.wantChanges("Work D>RWD command", "Work RWD>D command")
		check(s.SetRule(ruleOn(diary, audit.None), nil))
		h.write(edited(`["R", "W"]`, `"r"`, `["NONE"]`, `"r"`))
		aSecond()
		h.wantChanges("个人笔记 R>NONE console", "个人笔记 NONE>R file", "Work D>R file")
	})
	h.daemon()
	h.wantChanges()
	if strings.Contains(string(must(os.ReadFile(h.command().journalPath))), kernelToken) {
		t.Error("the state folder holds SiYuan's token")
	}
}

func TestChangesApplyAndWaitWhileTheLogFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := sampleHome(t)
		s := h.daemon()
		watch(t, s.Watch)
		h.failLog(errors.New("disk full"))
		check(s.SetRule(ruleOn(diary, audit.None), nil))
		aSecond()
		wantOn(t, s, diaryID, audit.None)
		h.wantFaults(1)
		h.failLog(nil)
		aSecond()
		h.wantChanges("个人笔记 RW>NONE console")
	})
}

func TestServingAnotherFileIsAChange(t *testing.T) {
	h := sampleHome(t)
	h.daemon()
	h.path += ".other"
	h.write(edited(`["NONE"]`, `["R"]`))
	h.command()
	h.daemon()
	h.wantChanges("Work NONE>R file")
}

func BenchmarkSyncWithNothingNew(b *testing.B) {
	s, live := sampleHome(b).daemon(), []audit.Notebook{diary, work}
	b.ReportAllocs()
	for b.Loop() {
		check(s.Sync(live))
	}
}
