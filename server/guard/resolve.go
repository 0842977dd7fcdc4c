package guard

import (
	"context"
	"slices"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// resolution turns one Request into a Requirement on notebooks.
type resolution struct {
	guard *Guard
	grant *Grant
	need  audit.Requirement
	// live is SiYuan's notebook list, once this request has asked for it.
	live []audit.Notebook
}

func (r *resolution) notebooks(ctx context.Context) (_ []audit.Notebook, err error) {
	if r.live == nil {
		r.live, err = r.guard.listNotebooks(ctx)
	}
	return r.live, err
}

func (r *resolution) resolve(ctx context.Context, request Request) error {
	var actedOn, mentioned []string
	for _, target := range request.Targets {
		_, listed := r.grant.access.Rules.Find(target.ID)
		if target.ID != "" && target.Kind != Notebook && !(target.Kind == NotebookOrBlock && listed) {
			actedOn = append(actedOn, target.ID)
		}
	}
	links := make([][]link, len(request.Contents))
	for i, content := range request.Contents {
		links[i] = linksIn(kramdown.Scan(content.Text, content.Format))
		for _, one := range links[i] {
			if one.target != "" {
				mentioned = append(mentioned, one.target)
			}
		}
	}
	if len(actedOn)+len(mentioned) > 0 {
		var err error
		r.grant.locations, err = r.guard.config.Kernel.Locate(ctx, actedOn, mentioned)
		// A lookup that the kernel refuses resolves nothing, and so denies.
		if err != nil && !upstream.Failed(err, upstream.Refused) {
			return err
		}
	}

	for _, target := range request.Targets {
		if err := r.addTarget(ctx, target); err != nil {
			return err
		}
	}
	if len(request.Contents) == 0 || !audit.Decide(audit.Requirement{Open: true, Needs: r.need.Needs, Unresolved: r.need.Unresolved}, r.grant.access, nil).Allowed {
		return nil
	}
	held := heldLinks{}
	r.grant.permitted = map[link]bool{}
	for i, content := range request.Contents {
		if err := r.addLinks(ctx, links[i], content.Host, held); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolution) addTarget(ctx context.Context, target Target) error {
	if target.ID == "" {
		return nil
	}
	location := r.grant.locations[target.ID]
	if target.Kind == Notebook {
		location = upstream.Location{}
	}
	if location.Notebook == "" && target.Kind != Block {
		exists, err := r.isNotebook(ctx, target.ID)
		if err != nil {
			return err
		}
		if exists {
			location = upstream.Location{Notebook: target.ID, Path: "/"}
		}
	}
	claimed := target.Claimed
	// The permission comes first, so that a false claim tells nothing about a notebook that the caller may not use.
	if r.grant.On(location.Notebook).Has(target.Needs) &&
		((claimed.Notebook != "" && claimed.Notebook != location.Notebook) || (claimed.Path != "" && claimed.Path != location.Path)) {
		location = upstream.Location{}
	}
	r.require(target.ID, location, target.Needs)
	return nil
}

func (r *resolution) require(id string, location upstream.Location, needs audit.Permissions) {
	if location.Notebook == "" {
		r.need.Unresolved = append(r.need.Unresolved, audit.Unresolved{ID: id, Permissions: needs})
		return
	}
	r.need.Needs = append(r.need.Needs, audit.Need{NotebookID: location.Notebook, Permissions: needs})
}

func (r *resolution) isNotebook(ctx context.Context, id string) (bool, error) {
	if _, listed := r.grant.access.Rules.Find(id); listed {
		return true, nil
	}
	live, err := r.notebooks(ctx)
	return slices.ContainsFunc(live, func(notebook audit.Notebook) bool { return notebook.ID == id }), err
}
