package policy

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gatewayd/audit"
)

const pageID = "20260505120000-page123"

var hiddenPage = audit.Rule{ID: pageID, Name: "Work/HR", Document: true}

func wantSetting(t *testing.T, s *Store, subject audit.Rule, want string) {
	t.Helper()
	if got := SettingOf(s.Current().Rules, subject).String(); got != want {
		t.Errorf("%s is %s, want %s", subject.Name, got, want)
	}
}

func wantNotices(t *testing.T, s *Store, want ...NoticeKind) {
	t.Helper()
	var got []NoticeKind
	for _, notice := range s.Current().Notices {
		got = append(got, notice.Kind)
	}
	if !slices.Equal(got, want) {
		t.Errorf("notices %v, want %v", s.Current().Notices, want)
	}
}

// editor saves the file, and gives the daemon once it has seen that.
type editor func(text string) *Store

// inEveryWay runs test with saves that a running daemon sees, that a restarted one finds, and that a command finds first.
func inEveryWay(t *testing.T, test func(*testing.T, *home, *Store, editor)) {
	for _, way := range []string{"running", "restarted", "command first"} {
		t.Run(way, func(t *testing.T) {
			h := sampleHome(t)
			s := h.daemon()
			test(t, h, s, func(text string) *Store {
				h.write(text)
				if way == "restarted" {
					s = h.daemon()
				} else if way == "command first" {
					h.command()
				}
				must(s.catchUp())
				return s
			})
		})
	}
}

func TestASaveOfAnOlderFileWidensNothing(t *testing.T) {
	asking := audit.Rule{ID: diaryID, Permissions: audit.Read | audit.Write, Ask: audit.Write}
	openPage := audit.Rule{ID: pageID, Document: true, Permissions: audit.Full}
	for name, test := range map[string]struct {
		before, after audit.Rule
		remove        bool
		want          string
	}{
		"a notebook in a file with no stamp": {after: ruleOn(diary, audit.None), want: "NONE"},
		"a notebook":                         {before: ruleOn(fresh, audit.Read), after: ruleOn(fresh, audit.None), want: "NONE"},
		"a notebook that was not listed":     {before: ruleOn(work, audit.Read), after: ruleOn(fresh, audit.None), want: "NONE"},
		"ask letters":                        {before: ruleOn(work, audit.Read), after: asking, want: "RW ask W"},
		"a new page rule":                    {before: ruleOn(work, audit.Read), after: hiddenPage, want: "NONE"},
		"a narrowed page rule":               {before: openPage, after: hiddenPage, want: "NONE"},
		"a removed page rule":                {before: openPage, after: openPage, remove: true, want: "R"},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryWay(t, func(t *testing.T, h *home, s *Store, save editor) {
				if test.before.ID != "" {
					check(s.SetRule(test.before, nil))
				}
				older := strings.Replace(h.read(), kernelToken, "another", 1)
				if test.remove {
					check(h.command().RemoveRule(test.after.ID, nil))
				} else {
					check(h.command().SetRule(test.after, nil))
				}
				// An editor that saves twice is as stale the second time.
				for range 2 {
					s = save(older)
					wantSetting(t, s, test.after, test.want)
					wantNotices(t, s, OlderFile)
				}
				if file := must(Load(h.path)); file.Token != "another" || SettingOf(file.Rules, test.after).String() != test.want {
					t.Errorf("the file is\n%s", h.read())
				}
			})
		})
	}
}

func TestADeliberateEditAndAFileFromScratchApply(t *testing.T) {
	inEveryWay(t, func(t *testing.T, h *home, s *Store, save editor) {
		check(s.SetRule(ruleOn(diary, audit.None), nil))
		s = save(`{"notebooks": [{"id": "` + diaryID + `", "permissions": ["R", "W"]}, {"id": "` + workID + `", "permissions": ["R"]}]}`)
		wantSetting(t, s, ruleOn(diary, 0), "RW")

		check(s.SetRule(ruleOn(diary, audit.None), nil))
		open := h.read()
		check(s.Sync([]audit.Notebook{fresh})) // A new notebook does not make the editor's text an older one.
		s = save(strings.Replace(open, `["NONE"]`, `["R", "D"]`, 1))
		wantSetting(t, s, ruleOn(diary, 0), "RD")

		// An older text that widens nothing applies, and is then the current file.
		check(s.SetRule(ruleOn(diary, audit.Full), nil))
		save(open)
		s = save(strings.Replace(h.read(), `["NONE"]`, `["W"]`, 1))
		wantSetting(t, s, ruleOn(diary, 0), "W")
		wantNotices(t, s)
	})
}

func TestALostEntryKeepsItsRuleUntilItIsWidenedByName(t *testing.T) {
	for name, slip := range map[string]func(text, id string) string{
		"commented out":   func(text, id string) string { return strings.Replace(text, `{ "id": "`+id, `// { "id": "`+id, 1) },
		"wrong character": func(text, id string) string { return strings.Replace(text, id, id[:len(id)-1]+"x", 1) },
		"lost character":  func(text, id string) string { return strings.Replace(text, id, id[:len(id)-1], 1) },
	} {
		for _, rule := range []audit.Rule{ruleOn(work, audit.None), ruleOn(work, audit.Write), hiddenPage, {ID: pageID, Document: true, Permissions: audit.Read}} {
			t.Run(name+"/"+rule.Kind()+" "+rule.Permissions.String(), func(t *testing.T) {
				inEveryWay(t, func(t *testing.T, h *home, s *Store, save editor) {
					check(s.SetRule(rule, nil))
					s = save(slip(h.read(), rule.ID))
					check(s.Sync([]audit.Notebook{diary, work}))
					wantSetting(t, s, rule, rule.Permissions.String())
					wantNotices(t, s, EntryLost)

					check(h.command().RemoveRule(rule.ID, nil))
					s = save(h.read())
					if _, listed := s.Current().Rules.Find(rule.ID); listed {
						t.Errorf("the removed rule came back:\n%s", h.read())
					}
					wantNotices(t, s)
				})
			})
		}
	}
}

func TestDeletingAnEntryTakesWAway(t *testing.T) {
	inEveryWay(t, func(t *testing.T, h *home, s *Store, save editor) {
		inbox := audit.Rule{ID: pageID, Document: true, Permissions: audit.Read | audit.Write}
		check(s.SetRule(inbox, nil))
		s = save(`{"notebooks": [{"id": "` + workID + `", "permissions": []}]}`)
		wantSetting(t, s, ruleOn(diary, 0), "R")
		wantSetting(t, s, inbox, "no rule")
		wantNotices(t, s)
	})
}

func TestASlipInAReadOnlyFileWidensNothing(t *testing.T) {
	h := sampleHome(t)
	h.daemon()
	h.write(`{"notebooks": []}`)
	check(os.Chmod(h.path, 0o444))
	for range 2 {
		wantOn(t, h.daemon(), workID, audit.None)
	}
}

func TestAnIDThatWasNeverRightStillHidesItsNotebook(t *testing.T) {
	for _, typed := range []string{workID[:len(workID)-1], workID[:len(workID)-1] + "x", "20260202120001-work123"} {
		for _, mode := range []os.FileMode{0o600, 0o400} {
			h := newHome(t)
			h.write(edited(workID, typed))
			check(os.Chmod(h.path, mode))
			s := h.daemon()
			if err := s.Sync([]audit.Notebook{work}); err == nil {
				wantNotices(t, s, MistypedID)
			}
			wantOn(t, s, workID, audit.None)
		}
	}
}

func TestAPageRuleCannotMoveAmongTheNotebooks(t *testing.T) {
	h := sampleHome(t)
	s := h.daemon()
	check(s.SetRule(hiddenPage, nil))
	h.write(edited(workID, pageID))
	_, err := s.catchUp()
	wantError(t, err, "line 6: "+pageID+" is a document")
}

func TestPageRulesAreWrittenAndRemovedInPlace(t *testing.T) {
	h := newHome(t)
	h.write(edited(`"W"] },`, `"W"] }, // mine`))
	s := h.daemon()
	check(s.SetRule(audit.Rule{ID: pageID, Name: "Work/Inbox", Document: true, Permissions: audit.Full, Ask: audit.Destructive}, nil))
	check(s.RemoveRule(workID, nil))
	want := strings.Split(sample, `"W"] },`)[0] + `"W"] } // mine
  ],
  "documents": [
    { "id": "` + pageID + `", "name": "Work/Inbox", "permissions": ["R", "W", "D"], "ask": ["D"] }
  ],
  "revision": 2
}
`
	if h.read() != want {
		t.Errorf("the file is\n%s", h.read())
	}
}

func TestASlipWhileStoppedIsRepairedWithoutAReload(t *testing.T) {
	h := sampleHome(t)
	h.daemon()
	h.write(`{"notebooks": []}`)
	s := must(Open(Config{Path: h.path, StateDir: h.state, OnChange: h.record,
		OnReload: func(_, _ *Snapshot) { t.Error("OnReload ran before Open had returned") }}))
	if rules := s.Current().Rules.All(); len(rules) == 0 || len(must(Load(h.path)).Rules.All()) != len(rules) {
		t.Errorf("the rules %v were not written back", rules)
	}
}
