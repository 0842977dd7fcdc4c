package guard

import (
	"context"
	"maps"
	"slices"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// resolution turns one Request into a Requirement on places, and gathers what the decision must know of SiYuan.
type resolution struct {
	guard *Guard
	grant *Grant
	need  audit.Requirement
	// workspace has Notebooks once this request has asked for them.
	workspace audit.Workspace
}

// decide weighs a request, adds the verdict to the call's record, and gives a denial as an error.
func (g *Grant) decide(ctx context.Context, request Request) error {
	r := resolution{guard: g.guard, grant: g, need: audit.Requirement{
		Operation: g.request.Operation, Open: request.Open, Any: request.Any, Every: request.Every, Narrower: request.Narrower,
	}}
	if err := r.resolve(ctx, request); err != nil {
		return err
	}
	decision, err := r.decide(ctx)
	if err != nil {
		return err
	}
	g.addToRecord(r.need, decision)
	if !decision.Allowed {
		g.guard.countDenial(g.Caller, decision)
		return problem.Denied(decision)
	}
	if g.ask |= decision.Ask; g.Held() && g.writes() && !g.request.Holdable {
		return problem.New(problem.NotOffered,
			"%s needs the owner's approval for %s, but this call cannot wait for it; leave it to the owner", g.request.Operation, g.ask)
	}
	return nil
}

func (g *Grant) addToRecord(need audit.Requirement, decision audit.Decision) {
	record := &g.record
	for _, one := range need.Needs {
		if id := one.Place.DocumentID(); id != "" && !one.Link && !slices.Contains(record.Documents, id) {
			record.Documents = append(record.Documents, id)
		}
	}
	for _, finding := range decision.Findings {
		at := slices.IndexFunc(record.Notebooks, func(f audit.Finding) bool { return f.ID == finding.ID })
		if at < 0 {
			record.Notebooks = append(record.Notebooks, finding)
			continue
		}
		record.Notebooks[at].Required |= finding.Required
		record.Notebooks[at].Missing |= finding.Missing
	}
	record.Required |= decision.Required
	record.Missing |= decision.Missing
	record.Reasons = append(record.Reasons, decision.Reasons...)
}

// decide asks SiYuan for no more than the verdict depends on, so that an allowed read pays for no further call.
func (r *resolution) decide(ctx context.Context) (audit.Decision, error) {
	access := r.grant.access
	if r.need.Every != audit.None {
		if _, err := r.notebooks(ctx); err != nil {
			return audit.Decision{}, err
		}
	}
	weigh := func() audit.Decision {
		workspace := r.workspace
		if workspace.Notebooks == nil && r.need.Any != audit.None {
			workspace.Notebooks = r.guard.seen()
		}
		return audit.Decide(r.need, access, workspace)
	}
	decision := weigh()
	// Pages can only help. Granted ones come first: they are few, and tell a hidden page from a hidden notebook.
	for _, ids := range []func() []string{access.GrantedPages, r.openings} {
		if decision.Allowed {
			return decision, nil
		}
		pages, err := r.guard.locatePages(ctx, ids())
		if err != nil {
			return audit.Decision{}, err
		}
		r.workspace.Pages = append(r.workspace.Pages, pages...)
		decision = weigh()
	}
	if !decision.Allowed && (r.need.Any != audit.None || len(decision.Shortfalls()) > 0) {
		// Only a denial pays for today's names. It stands when SiYuan is down.
		if _, err := r.notebooks(ctx); err == nil {
			decision = weigh()
		}
	}
	return decision, nil
}

// openings gives the pages that could meet a need which is content with any page.
func (r *resolution) openings() (ids []string) {
	if r.need.Any != audit.None {
		ids = r.grant.access.Openings(r.need.Any)
	}
	for _, need := range r.need.Needs {
		if need.Reach == audit.Somewhere {
			ids = append(ids, r.grant.access.Openings(need.Permissions)...)
		}
	}
	return ids
}

// locatePages leaves out the documents that are gone or in a closed notebook.
func (g *Guard) locatePages(ctx context.Context, ids []string) (places []audit.Place, _ error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := g.config.Kernel.Confirm(ctx, ids)
	for _, id := range slices.Sorted(maps.Keys(found)) {
		if found[id].DocumentID() == id {
			places = append(places, audit.Place(found[id]))
		}
	}
	return places, err
}

func (r *resolution) notebooks(ctx context.Context) (_ []audit.Notebook, err error) {
	if r.workspace.Notebooks == nil {
		r.workspace.Notebooks, err = r.guard.listNotebooks(ctx)
	}
	return r.workspace.Notebooks, err
}

func (r *resolution) resolve(ctx context.Context, request Request) error {
	var actedOn, mentioned []string
	for _, target := range request.Targets {
		listed := target.Kind == NotebookOrBlock && r.grant.access.Rules.ListsNotebook(target.ID)
		if _, known := r.grant.locations[target.ID]; target.Link && !known && len(request.Targets) > manyLinks {
			mentioned = append(mentioned, target.ID)
		} else if target.ID != "" && target.Kind != Notebook && target.Kind != Place && !listed {
			actedOn = append(actedOn, target.ID)
		}
	}
	if err := r.locate(ctx, actedOn, mentioned); err != nil {
		return err
	}
	return r.addTargets(ctx, request.Targets)
}

// manyLinks is where the targets of links are taken from the index in one query, and not confirmed one by one.
const manyLinks = 64

// locate replaces what the grant knew of these ids.
func (r *resolution) locate(ctx context.Context, actedOn, mentioned []string) error {
	if len(actedOn)+len(mentioned) == 0 {
		return nil
	}
	found, err := r.guard.config.Kernel.Locate(ctx, actedOn, mentioned)
	// A lookup that the kernel refuses resolves nothing, and so denies.
	if err != nil && !upstream.Failed(err, upstream.Refused) {
		return err
	}
	if r.grant.locations == nil {
		r.grant.locations = map[string]upstream.Location{}
	}
	for _, id := range slices.Concat(actedOn, mentioned) {
		r.grant.locations[id] = found[id]
	}
	return nil
}

func (r *resolution) addTargets(ctx context.Context, targets []Target) error {
	targets = slices.DeleteFunc(slices.Clone(targets), func(target Target) bool { return target.ID == "" && target.Kind != Place })
	for _, target := range targets {
		location, err := r.placeOf(ctx, target)
		if err != nil {
			return err
		}
		need := audit.Need{ID: target.ID, Place: audit.Place(location), Permissions: target.Needs, Link: target.Link}
		switch {
		case target.Subtree:
			need.Reach = audit.Subtree
			if err := r.findPagesBelow(ctx, location); err != nil {
				return err
			}
		case target.Somewhere && !target.misplaces(location):
			need.Reach = audit.Somewhere
		}
		r.need.Needs = append(r.need.Needs, need)
	}
	for i, target := range targets {
		if target.Into == "" {
			continue
		}
		at := slices.IndexFunc(targets, func(other Target) bool { return other.ID == target.Into })
		if at < 0 {
			return problem.New(problem.Internal, "the destination of a move is not among the call's targets")
		}
		r.need.Needs[i].Into = r.need.Needs[at].Place
	}
	return nil
}

func (r *resolution) findPagesBelow(ctx context.Context, top upstream.Location) error {
	if !r.grant.access.HasPages() || r.grant.At(top) == audit.None {
		return nil
	}
	below, err := r.guard.config.Kernel.Descendants(ctx, top)
	for _, document := range below {
		if r.grant.access.NamesPage(document.DocumentID()) {
			r.workspace.Pages = append(r.workspace.Pages, audit.Place(document))
		}
	}
	return err
}

// placeOf gives the zero Location for a target that is not found.
func (r *resolution) placeOf(ctx context.Context, target Target) (upstream.Location, error) {
	if target.Kind == Place {
		return target.Claimed, nil
	}
	var location upstream.Location
	if target.Kind != Notebook {
		location = r.grant.locations[target.ID]
	}
	if location.Notebook == "" && target.Kind != Block {
		if exists, err := r.isNotebook(ctx, target.ID); !exists {
			return location, err
		}
		location = upstream.Location{Notebook: target.ID, Path: "/"}
	}
	// The permission comes first, so that a false claim tells nothing about a place that the caller may not use.
	if r.grant.At(location).Has(target.Needs) && target.misplaces(location) {
		return upstream.Location{}, nil
	}
	return location, nil
}

func (r *resolution) isNotebook(ctx context.Context, id string) (bool, error) {
	if r.grant.access.Rules.ListsNotebook(id) {
		return true, nil
	}
	live, err := r.notebooks(ctx)
	return slices.ContainsFunc(live, func(notebook audit.Notebook) bool { return notebook.ID == id }), err
}
