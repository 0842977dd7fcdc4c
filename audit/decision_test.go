package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The matrix's reference works on letters, not on the bits that Decide uses.
var mixes = []string{"", "R", "W", "D", "RW", "RD", "WD", "RWD"}

const absent = "absent"

func mix(letters string) (p Permissions) {
	for _, letter := range letters {
		p |= map[rune]Permissions{'R': Read, 'W': Write, 'D': Destructive}[letter]
	}
	return p
}

func lacking(wanted, held string) string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(held, letter) {
			return -1
		}
		return letter
	}, wanted)
}

// standing is how one notebook appears in the rules and in a named agent's grants.
type standing struct{ rule, grant string }

func (s standing) held(named bool) string {
	held := s.rule
	if held == absent {
		held = "R"
	}
	if named {
		held = lacking(held, lacking("RWD", s.grant))
	}
	return held
}

var twoNotebooks = []Notebook{{"a", "Diary"}, {"b", "Work"}}

// everyWorld visits every standing of two notebooks, for the default agent and a named one.
func everyWorld(visit func(name string, access Access, held [2]string)) {
	var standings []standing
	for _, rule := range append(mixes, absent) {
		for _, grant := range append(mixes, absent) {
			standings = append(standings, standing{rule, grant})
		}
	}
	for _, named := range []bool{false, true} {
		for _, a := range standings {
			for _, b := range standings {
				var rules []Rule
				grants := Grants{}
				for i, s := range []standing{a, b} {
					if s.rule != absent {
						rules = append(rules, Rule{ID: twoNotebooks[i].ID, Permissions: mix(s.rule)})
					}
					if s.grant != absent {
						grants[twoNotebooks[i].ID] = mix(s.grant)
					}
				}
				access := Access{Rules: NewRules(rules), Agent: Agent{Named: named, Grants: grants}}
				visit(fmt.Sprintf("named=%v a=%v b=%v", named, a, b), access, [2]string{a.held(named), b.held(named)})
			}
		}
	}
}

func TestDecideOverTheWholeMatrix(t *testing.T) {
	everyWorld(func(world string, access Access, held [2]string) {
		// check takes what each notebook must hold, and what is missing on no notebook in particular.
		check := func(need Requirement, wanted [2]string, missingElsewhere string) {
			short, missing := []Finding{}, missingElsewhere
			for i, notebook := range twoNotebooks {
				if lacks := lacking(wanted[i], held[i]); lacks != "" {
					short = append(short, Finding{ID: notebook.ID, Name: notebook.Name, Required: mix(wanted[i]), Missing: mix(lacks)})
					missing += lacks
				}
			}
			got := Decide(need, access, Workspace{Notebooks: twoNotebooks})
			gotShort := got.Shortfalls()
			slices.SortFunc(gotShort, func(a, b Finding) int { return strings.Compare(a.ID, b.ID) })
			if got.Allowed != (missing == "") || got.Missing != mix(missing) || !slices.Equal(gotShort, short) {
				t.Fatalf("%s, %+v:\n got %+v\nwant missing %q, shortfalls %+v", world, need, got, missing, short)
			}
		}
		check(Requirement{Open: true}, [2]string{}, "")
		check(Requirement{Needs: []Need{onNotebook("a", Destructive), onNotebook("b", Write)}}, [2]string{"D", "W"}, "")
		check(Requirement{Needs: []Need{onNotebook("a", Destructive), onNotebook("a", Write)}}, [2]string{"WD", ""}, "")
		check(Requirement{Needs: []Need{onNotebook("a", Write), {ID: "x", Permissions: Read}}}, [2]string{"W", ""}, "R")
		for _, wanted := range mixes[1:] {
			check(Requirement{Needs: []Need{onNotebook("a", mix(wanted))}}, [2]string{wanted, ""}, "")
			check(Requirement{Every: mix(wanted)}, [2]string{wanted, wanted}, "")
			nowhere := wanted
			if lacking(wanted, held[0]) == "" || lacking(wanted, held[1]) == "" {
				nowhere = ""
			}
			check(Requirement{Any: mix(wanted)}, [2]string{}, nowhere)
		}
	})
}

func TestDenialSentences(t *testing.T) {
	access := Access{Rules: NewRules([]Rule{{ID: "a", Name: "Old name", Permissions: Read | Write}, {ID: "gone", Name: "Archive", Permissions: Destructive}})}
	for _, test := range []struct {
		name string
		need Requirement
		live []Notebook
		want string
	}{
		{"a notebook has its live name", Requirement{Needs: []Need{onNotebook("a", Write|Destructive)}}, twoNotebooks, "notebook a (Diary) requires WD, missing D"},
		{"any does not count a deleted notebook", Requirement{Any: Destructive}, twoNotebooks, "it requires D on at least one notebook, and no notebook grants it"},
		{"any fails with no notebooks", Requirement{Any: Read}, []Notebook{}, "it requires R on at least one notebook, and no notebook grants it"},
		{"an unknown id", Requirement{Needs: []Need{{ID: "x", Permissions: Read}}}, twoNotebooks, "it requires R on the notebook of x, but that id belongs to no open notebook"},
		{"nothing declared", Requirement{}, twoNotebooks, "it declares no permission rule"},
		{"a target with no permission", Requirement{Open: true, Needs: []Need{onNotebook("a", None)}}, twoNotebooks, "it declares no permission for a target"},
	} {
		test.need.Operation = "op"
		got := Decide(test.need, access, Workspace{Notebooks: test.live})
		if want := "op denied: " + test.want + ". Ask the owner if you need this access."; got.Allowed || got.Sentence() != want {
			t.Errorf("%s: allowed %v, %q", test.name, got.Allowed, got.Sentence())
		}
	}
}

func TestEveryFailsWhenTheLiveListIsEmptyOrUnknown(t *testing.T) {
	access := Access{Rules: NewRules([]Rule{{ID: "a", Permissions: Full}})}
	for _, live := range [][]Notebook{nil, {}} {
		if got := Decide(Requirement{Every: Write}, access, Workspace{Notebooks: live}); got.Allowed || got.Missing != Write {
			t.Errorf("live %#v: %+v", live, got)
		}
	}
}

func onNotebook(id string, p Permissions) Need {
	return Need{ID: id, Place: Place{Notebook: id}, Permissions: p}
}
