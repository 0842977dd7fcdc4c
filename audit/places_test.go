package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The notebook "a" holds the page "p", with "q" below it. The notebook "b" is RWD to everyone.
var (
	levels = [3]string{"a", "p", "q"}
	ladder = [3]Place{{"a", "/"}, {"a", "/p.sy"}, {"a", "/p/q.sy"}}
	// unruled has a document just below each step of the ladder, which no entry names.
	unruled   = [3]Place{{"a", "/x.sy"}, {"a", "/p/x.sy"}, {"a", "/p/q/x.sy"}}
	elsewhere = Place{"b", "/"}
	wholeTree = Workspace{Notebooks: twoNotebooks, Pages: ladder[1:]}
)

// entries are the letters at each level. The reference reads them from the page upwards, unlike Access.
type entries [3]string

func (e entries) at(level int, uncovered string) string {
	if slices.Contains(e[:level+1], "") {
		return ""
	}
	for ; level >= 0; level-- {
		if e[level] != absent {
			return e[level]
		}
	}
	return uncovered
}

type pageWorld struct {
	rules, grants entries
	named         bool
}

func (w pageWorld) held(level int) string {
	return standing{w.rules.at(level, "R"), w.grants.at(level, "")}.held(w.named)
}

func (w pageWorld) access() Access {
	rules, grants := []Rule{{ID: "b", Permissions: Full}}, Grants{"b": Full}
	for level, id := range levels {
		if w.rules[level] != absent {
			rules = append(rules, Rule{ID: id, Name: id, Document: level > 0, Permissions: mix(w.rules[level])})
		}
		if w.grants[level] != absent {
			grants[id] = mix(w.grants[level])
		}
	}
	return Access{Rules: NewRules(rules), Agent: Agent{Named: w.named, Grants: grants}}
}

func everyPageWorld(visit func(pageWorld, Access)) {
	choices := []string{absent, "", "R", "WD", "RWD"}
	var all []entries
	for i := range len(choices) * len(choices) * len(choices) {
		all = append(all, entries{choices[i%5], choices[i/5%5], choices[i/25]})
	}
	for _, rules := range all {
		visit(pageWorld{rules: rules}, pageWorld{rules: rules}.access())
		for _, grants := range all {
			w := pageWorld{rules, grants, true}
			visit(w, w.access())
		}
	}
}

// reads follows the documentation of ReadLayer.
func (l ReadLayer) reads(place Place) bool {
	readable, named := l.Default, l.Notebooks
	for _, id := range strings.Split(place.Notebook+place.folder(), "/") {
		if slices.Contains(named.None, id) {
			return false
		}
		readable = slices.Contains(named.Readable, id) || readable && !slices.Contains(named.Unreadable, id)
		named = l.Documents
	}
	return readable
}

func TestPermissionsAtEveryPlace(t *testing.T) {
	everyPageWorld(func(w pageWorld, access Access) {
		for level := range levels {
			for _, place := range []Place{ladder[level], unruled[level]} {
				inEveryLayer := !slices.ContainsFunc(access.ReadLayers(), func(layer ReadLayer) bool { return !layer.reads(place) })
				if want := mix(w.held(level)); access.At(place) != want || inEveryLayer != want.Has(Read) {
					t.Fatalf("%+v at %v: %s, readable in every layer %v; want %s", w, place, access.At(place), inEveryLayer, want)
				}
			}
			if !mix(w.rules.at(level, "R")).Has(Read) && access.ReadLayers()[0].HidesNothing() {
				t.Fatalf("%+v: the rules are said to hide nothing", w)
			}
			for _, letter := range []Permissions{Read, Write} {
				opens := level > 0 && mix(w.held(level)).Has(letter) && !mix(w.held(level-1)).Has(letter)
				if opens && !slices.Contains(access.Openings(letter), levels[level]) {
					t.Fatalf("%+v: %s opens %s, but Openings gives %v", w, levels[level], letter, access.Openings(letter))
				}
			}
		}
	})
}

func TestDecideOverTheWholeMatrixOfPlaces(t *testing.T) {
	everyPageWorld(func(w pageWorld, access Access) {
		check := func(need Requirement, workspace Workspace, want bool) {
			if got := Decide(need, access, workspace); got.Allowed != want || got.Allowed != (len(got.Reasons) == 0) {
				t.Fatalf("%+v, %+v:\n got %+v, want allowed %v", w, need, got, want)
			}
		}
		for _, letter := range []string{"R", "D"} {
			has := func(level int) bool { return strings.Contains(w.held(level), letter) }
			on := func(level int, reach Reach) Requirement {
				return Requirement{Needs: []Need{{Place: ladder[level], Permissions: mix(letter), Reach: reach}}}
			}
			check(on(1, Here), wholeTree, has(1))
			check(on(1, Subtree), wholeTree, has(1) && has(2))
			check(on(0, Subtree), wholeTree, has(0) && has(1) && has(2))
			check(on(1, Somewhere), wholeTree, has(1) || has(2))
			check(Requirement{Any: mix(letter)}, Workspace{twoNotebooks[:1], ladder[1:]}, has(0) || has(1) || has(2))
			check(Requirement{Every: mix(letter)}, Workspace{Notebooks: twoNotebooks}, has(0) && has(1) && has(2))
		}

		// After the move, what "p" and "q" inherited from "a" comes from "b".
		moved := w
		moved.rules[0], moved.grants[0] = "RWD", "RWD"
		safe := func(level int) bool {
			return strings.Contains(w.held(level), "D") && (strings.Contains(w.held(level), "R") || !strings.Contains(moved.held(level), "R"))
		}
		move := Need{Place: ladder[1], Permissions: Destructive, Reach: Subtree, Into: elsewhere}
		check(Requirement{Needs: []Need{move}}, wholeTree, safe(1) && safe(2))
		// A document that leaves "q", or a block of it, takes no rule along.
		for _, reach := range []Reach{Here, Subtree} {
			move.Place, move.Reach = unruled[2], reach
			check(Requirement{Needs: []Need{move}}, wholeTree, w.held(2) == "RWD")
		}
	})
}

func TestAHiddenPageIsAnsweredLikeAnUnknownID(t *testing.T) {
	shown := func(d Decision) string { return fmt.Sprint(d.Sentence(), d.Findings, d.Required, d.Missing) }
	everyPageWorld(func(w pageWorld, access Access) {
		if w.held(2) != "" || w.held(0)+w.held(1) == "" {
			return
		}
		for _, reach := range []Reach{Here, Subtree, Somewhere} {
			need := Need{ID: "id", Permissions: Write, Reach: reach}
			unknown := Decide(Requirement{Needs: []Need{need}}, access, wholeTree)
			need.Place = unruled[2]
			hidden := Decide(Requirement{Needs: []Need{need}}, access, wholeTree)
			if shown(hidden) != shown(unknown) || hidden.Reasons[0].Kind == UnknownID {
				t.Fatalf("%+v:\nhidden  %s %v\nunknown %s", w, shown(hidden), hidden.Reasons, shown(unknown))
			}
		}
	})
}

func TestAskHoldsOnlyWhatIsAllowedAndNeeded(t *testing.T) {
	rules := NewRules([]Rule{
		{ID: "a", Permissions: Full, Ask: Write}, {ID: "p", Document: true, Permissions: Full},
		{ID: "q", Document: true, Permissions: Full, Ask: Destructive}, {ID: "b", Permissions: Full},
	})
	on := func(place Place, p Permissions, reach Reach) Requirement {
		return Requirement{Needs: []Need{{Place: place, Permissions: p, Reach: reach}}}
	}
	for name, test := range map[string]struct {
		need        Requirement
		agent, want Permissions
	}{
		"the rule's letter":          {need: on(unruled[0], Write, Here), want: Write},
		"another letter":             {need: on(unruled[0], Read|Destructive, Here)},
		"the nearest rule wins":      {need: on(ladder[1], Write|Destructive, Here)},
		"a page below":               {need: on(ladder[1], Destructive, Subtree), want: Destructive},
		"the agent's letter":         {need: on(elsewhere, Write|Destructive, Here), agent: Destructive, want: Destructive},
		"a place yet to be settled":  {need: on(ladder[0], Write, Somewhere)},
		"a workspace-wide operation": {need: Requirement{Every: Destructive}, want: Destructive},
	} {
		access := Access{Rules: rules, Agent: Agent{Named: true, Grants: Grants{"a": Full, "b": Full}, Ask: test.agent}}
		if got := Decide(test.need, access, wholeTree); !got.Allowed || got.Ask != test.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
	readOnly := Access{Rules: NewRules([]Rule{{ID: "a", Permissions: Read, Ask: Write}})}
	if Decide(on(ladder[0], Write, Here), readOnly, wholeTree).Allowed {
		t.Error("asking widened a rule")
	}
	if got := Decide(Requirement{Every: Full}, Access{Rules: rules, Owner: true}, wholeTree); !got.Allowed || got.Ask != None {
		t.Errorf("the owner got %+v", got)
	}
}

func TestNamedOnlyLettersAreWithheldFromTheDefaultToken(t *testing.T) {
	rules := NewRules([]Rule{{ID: "a", Permissions: Full}, {ID: "b", Permissions: Full}, {ID: "p", Document: true, Permissions: Full, NamedOnly: Write}})
	for want, agent := range map[Permissions]Agent{Read | Destructive: {}, Full: {Named: true, Grants: Grants{"a": Full, "b": Full}}} {
		access := Access{Rules: rules, Agent: agent}
		if access.At(ladder[2]) != want || Decide(Requirement{Every: Write}, access, wholeTree).Allowed != want.Has(Write) {
			t.Errorf("%+v has %s", agent, access.At(ladder[2]))
		}
	}
}

func TestAWorkspaceWideDenialNamesTheNarrowerCallAndNoPage(t *testing.T) {
	access := Access{Rules: NewRules([]Rule{
		{ID: "a", Permissions: Full}, {ID: "b", Permissions: Full}, {ID: "hidden-id", Name: "Salaries", Document: true},
	})}
	got := Decide(Requirement{Operation: "op", Every: Write, Narrower: "op with notebook_id"}, access, wholeTree)
	want := "op denied: this call is workspace-wide, so it requires W on every notebook and page. Use op with notebook_id instead."
	if got.Sentence() != want || len(got.Shortfalls()) > 0 || !slices.Equal(got.Reasons, []Reason{{PageRule, "hidden-id", Write}}) {
		t.Errorf("%q, %+v", got.Sentence(), got)
	}

	access.Rules = NewRules([]Rule{{ID: "a"}, {ID: "b", Permissions: Full}, {ID: "gone", Name: "Archive"}})
	sentence := Decide(Requirement{Every: Write}, access, wholeTree).Sentence()
	if !strings.Contains(sentence, "gone (Archive) requires W, missing W, and no longer exists") || strings.Contains(sentence, "access") {
		t.Errorf("with a hidden notebook: %q", sentence)
	}
}

func BenchmarkDecideARead(b *testing.B) {
	for _, pages := range []int{0, 200} {
		b.Run(fmt.Sprint(pages, " page rules"), func(b *testing.B) {
			rules := []Rule{{ID: "a", Permissions: Full}}
			for i := range pages {
				rules = append(rules, Rule{ID: fmt.Sprint("page", i), Document: true})
			}
			access := Access{Rules: NewRules(rules), Agent: Agent{Named: true, Grants: Grants{"a": Read}}}
			need := Requirement{Needs: []Need{{Place: unruled[2], Permissions: Read}}}
			for b.Loop() {
				Decide(need, access, Workspace{})
			}
		})
	}
}
