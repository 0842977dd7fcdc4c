// Package roster is the owner's list of notebooks and ruled pages, the config's and SiYuan's as one,
// and finds the notebook or page that the owner names.
package roster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/upstream"
)

// kernelPatience is short, since taking a permission away must not wait for a kernel that hangs.
const kernelPatience = 3 * time.Second

// Notebook is a notebook with the permissions that are in force on it.
type Notebook struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Permissions audit.Permissions `json:"permissions"`
	Ask         audit.Permissions `json:"ask,omitzero"`
	NamedOnly   audit.Permissions `json:"named_only,omitzero"`
	Closed      bool              `json:"closed"`
	// Gone marks a notebook that the config lists and SiYuan no longer has.
	Gone bool `json:"gone"`
}

// Roster has the config's notebooks in the owner's order, then those that only SiYuan lists.
type Roster struct {
	Notebooks []Notebook `json:"notebooks"`
	// KernelProblem says why SiYuan's list is missing. The config's notebooks and names then stand alone.
	KernelProblem string `json:"kernel_problem,omitzero"`

	rules  audit.Rules
	kernel *upstream.Client
}

// Listed gives the notebooks that rules name.
func Listed(rules audit.Rules) (notebooks []Notebook) {
	for _, rule := range rules.List() {
		notebooks = append(notebooks, Notebook{ID: rule.ID, Name: rule.Name, Permissions: rule.Permissions, Ask: rule.Ask, NamedOnly: rule.NamedOnly})
	}
	return notebooks
}

// Read asks SiYuan for its notebooks and joins them with rules.
func Read(ctx context.Context, rules audit.Rules, kernel *upstream.Client) Roster {
	ctx, cancel := context.WithTimeout(ctx, kernelPatience)
	defer cancel()
	roster := Roster{Notebooks: Listed(rules), rules: rules, kernel: kernel}
	live, err := kernel.Notebooks(ctx)
	if err != nil {
		roster.KernelProblem = err.Error()
		return roster
	}
	for i := range roster.Notebooks {
		roster.Notebooks[i].Gone = true
	}
	for _, notebook := range live {
		at := roster.index(notebook.ID)
		if at < 0 {
			at, roster.Notebooks = len(roster.Notebooks), append(roster.Notebooks, Notebook{
				ID: notebook.ID, Permissions: audit.Access{Rules: rules}.At(audit.Place{Notebook: notebook.ID}),
			})
		}
		found := &roster.Notebooks[at]
		found.Name, found.Closed, found.Gone = notebook.Name, notebook.Closed, false
	}
	return roster
}

func (r Roster) index(id string) int {
	return slices.IndexFunc(r.Notebooks, func(notebook Notebook) bool { return notebook.ID == id })
}

// ByID finds a notebook. While SiYuan's list is missing, any well-formed id passes.
func (r Roster) ByID(id string) (Notebook, bool) {
	if at := r.index(id); at >= 0 {
		return r.Notebooks[at], true
	}
	return Notebook{ID: id, Permissions: audit.Unlisted}, r.KernelProblem != "" && policy.IsNotebookID(id)
}

// Find takes a notebook's id or name.
func (r Roster) Find(idOrName string) (Notebook, error) {
	if notebook, found := r.ByID(strings.TrimSpace(idOrName)); found {
		return notebook, nil
	}
	matches := r.named(idOrName)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		var ids []string
		for _, match := range matches {
			ids = append(ids, match.ID)
		}
		return Notebook{}, fmt.Errorf("%d notebooks are named %q; give one of the ids %s", len(ids), idOrName, strings.Join(ids, ", "))
	case r.KernelProblem != "":
		return Notebook{}, fmt.Errorf("the config has no notebook named %q, and %s", idOrName, r.KernelProblem)
	}
	return Notebook{}, fmt.Errorf("no notebook has the name or id %q; `gatewayd notebooks` lists them", idOrName)
}

func (r Roster) named(name string) []Notebook {
	return withName(r.Notebooks, name, func(notebook Notebook) string { return notebook.Name })
}

// withName picks the items of a name as people type it. Case matters only where it tells two apart.
func withName[T any](items []T, name string, nameOf func(T) string) []T {
	typed := func(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }
	matching := func(equal func(a, b string) bool) []T {
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return nameOf(item) == "" || !equal(typed(nameOf(item)), typed(name)) })
	}
	if exact := matching(func(a, b string) bool { return a == b }); len(exact) > 0 {
		return exact
	}
	return matching(strings.EqualFold)
}
