package audit

import (
	"maps"
	"slices"
	"strings"
)

// Grants narrow a named agent, by the id of a notebook or a document. What they do not cover is NONE to it.
type Grants map[string]Permissions

// Agent is an authenticated caller.
type Agent struct {
	// ID is unique to a token, so a later token of the same Name is a different agent.
	ID   string
	Name string
	// Named marks an agent with a token of its own. Only then do Grants apply, even when empty.
	Named  bool
	Grants Grants
	// Ask has the letters whose use by this agent waits for the owner's approval.
	Ask Permissions
}

// Access is what one agent may do under one version of the rules.
type Access struct {
	Rules Rules
	Agent Agent
	// Owner marks the admin token, which no rule binds.
	Owner bool
}

// Entry is the rule or grant that decides a place.
type Entry struct {
	// ID is the notebook or document that it names. It is empty when nothing covers the place.
	ID          string
	Permissions Permissions
}

// Standing is what an agent has at a place, and why.
type Standing struct {
	Rule Entry
	// Grant has, for the default token, all but the rule's NamedOnly letters.
	Grant Entry
	// Ask has the held letters that wait for the owner's approval.
	Ask Permissions
}

// Permissions is what both the rule and the grant allow.
func (s Standing) Permissions() Permissions { return s.Rule.Permissions & s.Grant.Permissions }

// At gives the agent's permissions at a place. The zero Place has none.
func (a Access) At(place Place) Permissions { return a.Standing(place).Permissions() }

// Standing explains At.
func (a Access) Standing(place Place) Standing {
	if place.Notebook == "" {
		return Standing{}
	}
	standing := Standing{Rule: Entry{Permissions: Full}, Grant: Entry{Permissions: Full}}
	if a.Owner {
		return standing
	}
	standing.Rule = a.nearest(place, Unlisted, func(id string) (Permissions, bool) {
		rule, listed := a.Rules.byID[id]
		return rule.Permissions, listed
	})
	if a.Agent.Named {
		standing.Grant = a.nearest(place, None, func(id string) (Permissions, bool) {
			granted, named := a.Agent.Grants[id]
			return granted, named
		})
	} else if withheld := a.Rules.byID[standing.Rule.ID].NamedOnly; withheld != None {
		standing.Grant = Entry{standing.Rule.ID, Full &^ withheld}
	}
	standing.Ask = (a.Rules.byID[standing.Rule.ID].Ask | a.Agent.Ask) & standing.Permissions()
	return standing
}

// nearest walks down from the notebook. The last entry on the way wins, but one of NONE ends the walk.
func (a Access) nearest(place Place, uncovered Permissions, find func(id string) (Permissions, bool)) Entry {
	entry := Entry{Permissions: uncovered}
	if permissions, found := find(place.Notebook); found {
		entry = Entry{place.Notebook, permissions}
	}
	// An iterator here would move the Access to the heap, on every call that the gateway decides.
	for rest := place.folder(); rest != "" && (entry.ID == "" || entry.Permissions != None); {
		var id string
		id, rest, _ = strings.Cut(rest, "/")
		if permissions, found := find(id); found && id != "" && !a.Rules.ListsNotebook(id) {
			entry = Entry{id, permissions}
		}
	}
	return entry
}

// GrantedPages gives the sorted ids in the agent's grants that may be documents: all but the listed notebooks.
func (a Access) GrantedPages() []string {
	if !a.Agent.Named {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Agent.Grants)), a.Rules.ListsNotebook)
}

// NamesPage reports whether a rule or a grant may begin at this document.
func (a Access) NamesPage(id string) bool {
	_, granted := a.Agent.Grants[id]
	return a.Rules.byID[id].Document || granted && !a.Rules.ListsNotebook(id)
}

// HasPages reports whether permissions can differ within a notebook.
func (a Access) HasPages() bool {
	return !a.Owner && (len(a.Rules.documents) > 0 || len(a.GrantedPages()) > 0)
}

// Openings gives the documents at which the agent may have wanted although their parent lacks it.
// Whether it does depends on where they are now.
func (a Access) Openings(wanted Permissions) []string {
	ids := slices.DeleteFunc(a.GrantedPages(), func(id string) bool { return !a.Agent.Grants[id].Has(wanted) })
	if a.Rules.CanOpen(wanted) {
		for _, rule := range a.Rules.documents {
			if rule.Permissions.Has(wanted) {
				ids = append(ids, rule.ID)
			}
		}
	}
	return ids
}

// MayHoldOnPage reports whether some page could give the agent wanted, judging without knowing where pages are.
func (a Access) MayHoldOnPage(wanted Permissions) bool {
	ruled := Unlisted.Has(wanted) || slices.ContainsFunc(a.Rules.all, func(rule Rule) bool { return rule.Permissions.Has(wanted) })
	granted := !a.Agent.Named || slices.ContainsFunc(slices.Collect(maps.Values(a.Agent.Grants)), func(p Permissions) bool { return p.Has(wanted) })
	return ruled && granted && len(a.Openings(wanted)) > 0
}
