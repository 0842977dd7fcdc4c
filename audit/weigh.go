package audit

import (
	"cmp"
	"fmt"
	"slices"
)

// maxReasons keeps a call with thousands of targets from filling the audit log.
const maxReasons = 20

// unnamedPlace stands for a target that the caller has not named and may not know of, such as another document that shows a database.
const unnamedPlace = "another place that the call would change"

// decider builds one Decision.
type decider struct {
	Decision
	access    Access
	workspace Workspace
}

func (d *decider) refuse(missing Permissions, format string, values ...any) {
	d.Missing |= missing
	if cause := fmt.Sprintf(format, values...); len(d.causes) < maxReasons && !slices.Contains(d.causes, cause) {
		d.causes = append(d.causes, cause)
	}
}

func (d *decider) because(kind ReasonKind, id string, missing Permissions) {
	if reason := (Reason{kind, id, missing}); missing != None && len(d.Reasons) < maxReasons && !slices.Contains(d.Reasons, reason) {
		d.Reasons = append(d.Reasons, reason)
	}
}

// lacking gives the part of wanted that is missing at place, and notes why, or what waits for approval.
func (d *decider) lacking(place Place, wanted Permissions) Permissions {
	standing := d.access.Standing(place)
	d.Ask |= standing.Ask & wanted
	kind, id := NotebookRule, cmp.Or(standing.Rule.ID, place.Notebook)
	if id != place.Notebook {
		kind = PageRule
	}
	d.because(kind, id, wanted&^standing.Rule.Permissions)
	d.because(AgentGrant, cmp.Or(standing.Grant.ID, place.Notebook), wanted&^standing.Grant.Permissions)
	return wanted &^ standing.Permissions()
}

func (d *decider) weighTarget(need Need) {
	d.Required |= need.Permissions
	if need.Permissions == None {
		d.refuse(None, "it declares no permission for a target")
		return
	}
	place := need.Place
	if need.Link {
		d.because(ContentLink, need.ID, need.Permissions&^d.access.At(place))
	}
	if need.Reach == Somewhere {
		place, _ = d.firstWith(need.Permissions, append([]Place{place}, d.pagesBelow(place)...))
	}
	if place.Notebook == "" || d.isHidden(place) {
		if place.Notebook == "" {
			d.because(UnknownID, need.ID, need.Permissions)
		} else {
			d.lacking(place, need.Permissions)
		}
		if need.ID == "" {
			d.refuse(need.Permissions, "it also requires %s at %s", need.Permissions, unnamedPlace)
			return
		}
		d.refuse(need.Permissions, "it requires %s on the notebook of %s, but that id belongs to no open notebook",
			need.Permissions, need.ID)
		return
	}
	ask := d.Ask
	missing := d.lacking(place, need.Permissions)
	if need.Reach == Somewhere {
		d.Ask = ask // The exact place is decided later, and may not ask.
	}
	d.note(place.Notebook, need.Permissions, missing)
	if missing != None {
		if missing&d.access.At(place.root()) != None {
			d.refuse(None, "at %s a page's own permissions apply", cmp.Or(need.ID, unnamedPlace))
		}
		return
	}
	if need.Reach == Subtree {
		for _, page := range d.pagesBelow(place) {
			missing |= d.lacking(page, need.Permissions)
		}
	}
	if missing != None {
		// Which page falls short is not said, since it may be hidden.
		d.refuse(missing, "it requires %s on everything below %s too", need.Permissions, cmp.Or(need.ID, unnamedPlace))
	} else if d.wouldReveal(need) {
		d.because(WouldReveal, need.ID, Read)
		d.Required |= Read
		d.note(place.Notebook, Read, Read)
		d.refuse(Read, "it would put %s where you can read it, so it requires R on all that it takes along", need.ID)
	}
}

// isHidden reports whether a place must be answered like an unknown id: the agent has nothing there, and not
// merely because the whole notebook is closed to it.
func (d *decider) isHidden(place Place) bool {
	standing := d.access.Standing(place)
	if standing.Permissions() != None || place.folder() == "" {
		return false
	}
	open := func(other Place) bool { return d.access.At(other) != None }
	return standing.Rule.ID != "" && standing.Rule.ID != place.Notebook && standing.Rule.Permissions == None ||
		open(place.root()) || slices.ContainsFunc(d.pagesBelow(place.root()), open)
}

func (d *decider) wouldReveal(need Need) bool {
	reads := func(place Place) bool { return d.access.At(place).Has(Read) }
	// The answer for a hidden destination must be the one for an unknown destination.
	if d.access.At(need.Into) == None {
		return false
	}
	if need.Reach != Subtree {
		return !reads(need.Place) && reads(need.Into)
	}
	return slices.ContainsFunc(append(d.pagesBelow(need.Place), need.Place), func(moved Place) bool {
		return !reads(moved) && reads(moved.afterMove(need.Place, need.Into))
	})
}

func (d *decider) pagesBelow(place Place) []Place {
	return slices.DeleteFunc(slices.Clone(d.workspace.Pages), func(page Place) bool { return !place.Contains(page) })
}

// firstWith gives the first of places that has wanted, or else the first of all.
func (d *decider) firstWith(wanted Permissions, places []Place) (_ Place, found bool) {
	for _, place := range places {
		if d.access.At(place).Has(wanted) {
			return place, true
		}
	}
	return cmp.Or(places...), false
}

func (d *decider) weighAny(wanted Permissions) {
	// SiYuan's list is preferred, so that a rule left behind by a deleted notebook does not count.
	var places []Place
	for _, notebook := range d.workspace.Notebooks {
		places = append(places, Place{Notebook: notebook.ID})
	}
	if d.workspace.Notebooks == nil {
		for _, rule := range d.access.Rules.notebooks {
			places = append(places, Place{Notebook: rule.ID})
		}
	}
	if place, found := d.firstWith(wanted, append(places, d.workspace.Pages...)); found {
		d.lacking(place, wanted)
		return
	}
	d.because(Nowhere, "", wanted)
	d.refuse(wanted, "it requires %s on at least one notebook, and no notebook grants it", wanted)
}

// weighEvery counts a page's rule or grant wherever the page is, and also when it is gone: history can bring it back.
func (d *decider) weighEvery(wanted Permissions, narrower string) {
	var missing Permissions
	weighNotebook := func(id string) {
		lacks := d.lacking(Place{Notebook: id}, wanted)
		d.note(id, wanted, lacks)
		missing |= lacks
	}
	for _, rule := range d.access.Rules.notebooks {
		weighNotebook(rule.ID)
	}
	for _, notebook := range d.workspace.Notebooks {
		weighNotebook(notebook.ID)
	}
	if !d.access.Owner {
		for _, rule := range d.access.Rules.documents {
			d.because(PageRule, rule.ID, wanted&^rule.Permissions)
			d.Ask |= rule.Ask & wanted
			missing |= wanted &^ rule.Permissions
			if !d.access.Agent.Named {
				d.because(AgentGrant, rule.ID, wanted&rule.NamedOnly)
				missing |= wanted & rule.NamedOnly
			}
		}
		for _, id := range d.access.GrantedPages() {
			d.because(AgentGrant, id, wanted&^d.access.Agent.Grants[id])
			missing |= wanted &^ d.access.Agent.Grants[id]
		}
	}
	switch {
	case len(d.workspace.Notebooks) == 0:
		d.refuse(wanted, "it requires %s on every notebook, and SiYuan lists none", wanted)
	case missing != None:
		d.refuse(missing, "this call is workspace-wide, so it requires %s on every notebook and page", wanted)
		d.workspaceWide = "Ask the owner to do it, if nothing narrower will serve."
		if narrower != "" {
			d.workspaceWide = "Use " + narrower + " instead."
		}
	}
}

// note adds to a notebook's Finding.
func (d *decider) note(notebookID string, required, missing Permissions) {
	at := slices.IndexFunc(d.Findings, func(f Finding) bool { return f.ID == notebookID })
	if at < 0 {
		live := d.workspace.Notebooks
		finding := Finding{ID: notebookID, Name: d.access.Rules.byID[notebookID].Name, Gone: live != nil}
		if i := slices.IndexFunc(live, func(n Notebook) bool { return n.ID == notebookID }); i >= 0 {
			finding.Name, finding.Gone = live[i].Name, false
		}
		at, d.Findings = len(d.Findings), append(d.Findings, finding)
	}
	d.Findings[at].Required |= required
	d.Findings[at].Missing |= missing
	d.Missing |= missing
}
