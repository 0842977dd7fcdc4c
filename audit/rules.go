package audit

import "slices"

// Notebook names a notebook. Matching is by ID; Name is for people.
type Notebook struct {
	ID   string
	Name string
}

// Rule is the owner's setting for a notebook, or for a document and all below it.
type Rule struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Document marks a page rule.
	Document    bool        `json:"document,omitzero"`
	Permissions Permissions `json:"permissions"`
	// Ask has the letters whose use waits for the owner's approval.
	Ask Permissions `json:"ask,omitzero"`
	// NamedOnly has the letters, of W and D, that the default token does not get.
	NamedOnly Permissions `json:"named_only,omitzero"`
}

// Kind gives "notebook" or "document", for messages.
func (r Rule) Kind() string {
	if r.Document {
		return "document"
	}
	return "notebook"
}

// Unlisted is what a notebook without a rule allows.
const Unlisted = Read

// Rules is an immutable set of the owner's settings.
type Rules struct {
	all, notebooks, documents []Rule
	byID                      map[string]Rule
	readLayer                 ReadLayer
}

// NewRules indexes list, which must not repeat an id.
func NewRules(list []Rule) Rules {
	r := Rules{byID: make(map[string]Rule, len(list))}
	for _, rule := range list {
		r.byID[rule.ID] = rule
		// A page rule without a name may have been saved while SiYuan could not say what its id is.
		r.readLayer.add(rule.ID, rule.Permissions, !rule.Document || rule.Name == "", rule.Document)
		if rule.Document {
			r.documents = append(r.documents, rule)
		} else {
			r.notebooks = append(r.notebooks, rule)
		}
	}
	r.all = slices.Concat(r.notebooks, r.documents)
	return r
}

// List gives the notebooks' rules in the owner's order. Callers must not change it.
func (r Rules) List() []Rule { return r.notebooks }

// Documents gives the page rules in the owner's order. Callers must not change it.
func (r Rules) Documents() []Rule { return r.documents }

// All gives List, then Documents.
func (r Rules) All() []Rule { return r.all }

// Find gives the rule that names a notebook or a document.
func (r Rules) Find(id string) (Rule, bool) {
	rule, listed := r.byID[id]
	return rule, listed
}

// ListsNotebook reports whether a notebook's rule names id.
func (r Rules) ListsNotebook(id string) bool {
	rule, listed := r.byID[id]
	return listed && !rule.Document
}

// CanOpen reports whether a page rule could give wanted where the page's parent lacks it.
// Nothing opens below NONE, so that takes a place that has other letters.
func (r Rules) CanOpen(wanted Permissions) bool {
	return !Unlisted.Has(wanted) ||
		slices.ContainsFunc(r.all, func(rule Rule) bool { return rule.Permissions != None && !rule.Permissions.Has(wanted) })
}
