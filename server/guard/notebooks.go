package guard

import (
	"context"
	"slices"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Learn takes SiYuan's notebook list and writes new notebooks and changed names into the config.
// It gives a warning, fit for any caller, when the file could not be saved.
func (g *Guard) Learn(notebooks []upstream.Notebook) (warning string) {
	if err := g.config.Policy.Sync(g.remember(notebooks)); err != nil {
		g.config.Logger.Warn("the notebook list was not saved to the config", "error", err)
		return "New or renamed notebooks could not be saved to the gateway's config; the owner can see why with `gatewayd doctor`."
	}
	return ""
}

// Refresh asks SiYuan for its notebooks, for Holdings. It leaves the config alone.
func (g *Guard) Refresh(ctx context.Context) error {
	_, err := g.listNotebooks(ctx)
	return err
}

// Holdings gives the permissions that caller holds on some notebook or page, and on all.
// It is advice for listings of tools, from the last notebook list and with no lookup of pages, and decides nothing.
func (g *Guard) Holdings(caller Caller) (somewhere, everywhere audit.Permissions) {
	access, workspace := g.Access(caller), audit.Workspace{Notebooks: g.seen()}
	if workspace.Notebooks == nil {
		for _, rule := range access.Rules.List() {
			workspace.Notebooks = append(workspace.Notebooks, audit.Notebook{ID: rule.ID})
		}
	}
	for _, letter := range []audit.Permissions{audit.Read, audit.Write, audit.Destructive} {
		if audit.Decide(audit.Requirement{Any: letter}, access, workspace).Allowed || access.MayHoldOnPage(letter) {
			somewhere |= letter
		}
		if audit.Decide(audit.Requirement{Every: letter}, access, workspace).Allowed {
			everywhere |= letter
		}
	}
	return somewhere, everywhere
}

func (g *Guard) listNotebooks(ctx context.Context) ([]audit.Notebook, error) {
	notebooks, err := g.config.Kernel.Notebooks(ctx)
	if err != nil {
		return nil, err
	}
	return g.remember(notebooks), nil
}

func (g *Guard) remember(notebooks []upstream.Notebook) []audit.Notebook {
	live := make([]audit.Notebook, len(notebooks))
	for i, notebook := range notebooks {
		live[i] = audit.Notebook{ID: notebook.ID, Name: notebook.Name}
	}
	g.lastSeen.Store(&live)
	return live
}

// seen is nil until SiYuan has answered once.
func (g *Guard) seen() []audit.Notebook {
	if seen := g.lastSeen.Load(); seen != nil {
		return *seen
	}
	return nil
}

// Unusable says, as an error, that a notebook of the call is closed or gone. SiYuan's own errors do not tell.
func (g *Grant) Unusable(ctx context.Context) error {
	if len(g.record.Targets) == 0 {
		return nil
	}
	live, err := g.guard.config.Kernel.Notebooks(ctx)
	if err != nil {
		return nil
	}
	for _, used := range g.record.Notebooks {
		at := slices.IndexFunc(live, func(notebook upstream.Notebook) bool { return notebook.ID == used.ID })
		switch {
		case !slices.Contains(g.record.Targets, used.ID):
		case at < 0:
			return problem.New(problem.NotOffered, "notebook %s (%s) no longer exists in SiYuan; list_notebooks shows those that do", used.ID, used.Name)
		case live[at].Closed:
			return problem.New(problem.Conflict, "notebook %s (%s) is closed; ask the owner to open it", used.ID, live[at].Name)
		}
	}
	return nil
}
