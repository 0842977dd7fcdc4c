package audit

import "slices"

// Notebook names a notebook. Matching is by ID; Name is for people.
type Notebook struct {
	ID   string
	Name string
}

// Rule is the owner's setting for one notebook.
type Rule struct {
	Notebook
	Permissions Permissions
}

// Rules is an immutable set of the owner's settings. A notebook that it does not list has R.
type Rules struct {
	list []Rule
	byID map[string]Rule
}

// NewRules indexes list, which must not repeat an id and must not change afterwards.
func NewRules(list []Rule) Rules {
	byID := make(map[string]Rule, len(list))
	for _, rule := range list {
		byID[rule.ID] = rule
	}
	return Rules{list: list, byID: byID}
}

// List gives the rules in the owner's order. Callers must not change it.
func (r Rules) List() []Rule { return r.list }

// Find gives the rule of a listed notebook.
func (r Rules) Find(id string) (Rule, bool) {
	rule, listed := r.byID[id]
	return rule, listed
}

// Grants narrow a named agent, by notebook id. A notebook that they do not name is NONE to it.
type Grants map[string]Permissions

// Agent is an authenticated caller.
type Agent struct {
	// ID is unique to a token, so a later token of the same Name is a different agent.
	ID   string
	Name string
	// Named marks an agent with a token of its own. Only then do Grants apply, even when empty.
	Named  bool
	Grants Grants
}

// Access is what one agent may do under one version of the rules.
type Access struct {
	Rules Rules
	Agent Agent
}

// On gives the agent's permissions on a notebook.
func (a Access) On(notebookID string) Permissions {
	held := Read
	if rule, listed := a.Rules.Find(notebookID); listed {
		held = rule.Permissions
	}
	if a.Agent.Named {
		held &= a.Agent.Grants[notebookID]
	}
	return held
}

// Readable describes the readable notebooks without asking which notebooks exist:
// all but ids when allExcept is true, otherwise just ids. The ids are sorted.
func (a Access) Readable() (ids []string, allExcept bool) {
	if a.Agent.Named {
		for id := range a.Agent.Grants {
			if a.On(id).Has(Read) {
				ids = append(ids, id)
			}
		}
	} else {
		for _, rule := range a.Rules.list {
			if !rule.Permissions.Has(Read) {
				ids = append(ids, rule.ID)
			}
		}
	}
	slices.Sort(ids)
	return ids, !a.Agent.Named
}
