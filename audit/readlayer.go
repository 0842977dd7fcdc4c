package audit

import (
	"maps"
	"slices"
)

// ReadLayer says which places the rules, or an agent's grants, let it read, in a form that suits a query.
// On the way from a place's notebook down to the place, any id in None makes it unreadable.
// Otherwise the last id in Readable or Unreadable decides, and with no such id Default does.
// Callers must not change it.
type ReadLayer struct {
	Default bool
	// Notebooks is matched against the place's notebook, Documents against the segments of its path.
	// An id that could be either stands in both.
	Notebooks, Documents ReadEntries
}

// ReadEntries sorts the ids of rules or grants by what they mean for reading.
type ReadEntries struct {
	Readable []string
	// Unreadable have W or D but no R, so an entry further down can still give R.
	Unreadable []string
	None       []string
}

func (l *ReadLayer) add(id string, permissions Permissions, mayBeNotebook, mayBeDocument bool) {
	if mayBeNotebook {
		l.Notebooks.add(id, permissions)
	}
	if mayBeDocument {
		l.Documents.add(id, permissions)
	}
}

func (e *ReadEntries) add(id string, permissions Permissions) {
	switch {
	case permissions.Has(Read):
		e.Readable = append(e.Readable, id)
	case permissions == None:
		e.None = append(e.None, id)
	default:
		e.Unreadable = append(e.Unreadable, id)
	}
}

// ReadLayers gives the rules' layer and, for a named agent, its grants' layer.
// A place is readable when it is so in every layer. The owner has no layers.
func (a Access) ReadLayers() []ReadLayer {
	if a.Owner {
		return nil
	}
	rules := a.Rules.readLayer
	rules.Default = Unlisted.Has(Read)
	if !a.Agent.Named {
		return []ReadLayer{rules}
	}
	var grants ReadLayer
	for _, id := range slices.Sorted(maps.Keys(a.Agent.Grants)) {
		grants.add(id, a.Agent.Grants[id], true, !a.Rules.ListsNotebook(id))
	}
	return []ReadLayer{rules, grants}
}

// HidesNothing reports whether every place is readable in the layer.
func (l ReadLayer) HidesNothing() bool {
	return l.Default && len(l.Notebooks.Unreadable)+len(l.Notebooks.None)+len(l.Documents.Unreadable)+len(l.Documents.None) == 0
}
