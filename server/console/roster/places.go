package roster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/upstream"
)

// Place is a notebook or a document that a rule or a grant can name.
type Place struct {
	ID string `json:"id"`
	// Name is a notebook's name, or a document's path of titles from its notebook on.
	Name     string `json:"name"`
	Document bool   `json:"document"`
	// Gone marks what SiYuan does not have, or has in a closed notebook.
	Gone bool `json:"gone"`
	// At is zero while SiYuan cannot tell where the document is.
	At audit.Place `json:"-"`
}

// Rule gives a rule for the place.
func (p Place) Rule(permissions, ask audit.Permissions) audit.Rule {
	return audit.Rule{ID: p.ID, Name: p.Name, Document: p.Document, Permissions: permissions, Ask: ask}
}

// Place gives the notebook as a Place.
func (n Notebook) Place() Place {
	return Place{ID: n.ID, Name: n.Name, Gone: n.Gone, At: audit.Place{Notebook: n.ID, Path: "/"}}
}

// Page is a page rule.
type Page struct {
	Place
	Permissions audit.Permissions `json:"permissions"`
	Ask         audit.Permissions `json:"ask,omitzero"`
	NamedOnly   audit.Permissions `json:"named_only,omitzero"`
}

// ListedPages gives the page rules under the names that the config has for them.
func ListedPages(rules audit.Rules) (pages []Page) {
	for _, rule := range rules.Documents() {
		pages = append(pages, Page{Place{ID: rule.ID, Name: rule.Name, Document: true}, rule.Permissions, rule.Ask, rule.NamedOnly})
	}
	return pages
}

// Rules gives the rules that the roster was read with.
func (r Roster) Rules() audit.Rules { return r.rules }

// Pages gives the page rules under today's titles.
func (r Roster) Pages(ctx context.Context) []Page {
	pages := ListedPages(r.rules)
	ids := make([]string, len(pages))
	for i, page := range pages {
		ids[i] = page.ID
	}
	for i, place := range r.Describe(ctx, ids) {
		pages[i].Place = place
	}
	return pages
}

// Describe names notebooks and documents by id. Where SiYuan cannot, the config's name stands.
func (r Roster) Describe(ctx context.Context, ids []string) []Place {
	ctx, cancel := context.WithTimeout(ctx, kernelPatience)
	defer cancel()
	places := make([]Place, len(ids))
	for i, id := range ids {
		places[i], _ = r.describe(ctx, id)
	}
	return places
}

// describe gives, with an error too, what the config knows. An id that it does not know counts as a document's,
// since a page rule also covers a notebook of its id, and not the other way round.
func (r Roster) describe(ctx context.Context, id string) (Place, error) {
	if at := r.index(id); at >= 0 {
		return r.Notebooks[at].Place(), nil
	}
	rule, _ := r.rules.Find(id)
	place := Place{ID: id, Name: rule.Name, Document: true}
	if r.kernel == nil || r.KernelProblem != "" {
		return place, nil
	}
	found, err := r.kernel.Confirm(ctx, []string{id})
	location, exists := found[id]
	if place.Gone = !exists && err == nil; !exists {
		return place, err
	}
	if location.DocumentID() != id {
		return place, fmt.Errorf("%s is a block, and rules cover whole documents; its document is %s", id, location.DocumentID())
	}
	titles, err := r.kernel.TitlePath(ctx, id)
	if notebook, _ := r.ByID(location.Notebook); err == nil {
		place.Name, place.At = notebook.Name+titles, audit.Place(location)
	}
	return place, err
}

// FindPlace takes a notebook's name, a path of titles such as Work/HR, an id, or a siyuan://blocks link.
// An id or a path that the config lists is found without SiYuan too, so that access can always be taken away.
func (r Roster) FindPlace(ctx context.Context, typed string) (Place, error) {
	ctx, cancel := context.WithTimeout(ctx, kernelPatience)
	defer cancel()
	text := strings.Trim(strings.TrimSpace(typed), "/")
	if link, isLink := strings.CutPrefix(text, "siyuan://blocks/"); isLink {
		text, _, _ = strings.Cut(link, "?")
	}
	notebookName, titles, isPath := strings.Cut(text, "/")
	switch isName := len(r.named(text)) > 0; {
	case policy.IsNotebookID(text) && (!isName || r.index(text) >= 0):
		place, err := r.describe(ctx, text)
		if _, listed := r.rules.Find(text); listed {
			return place, nil
		} else if place.Gone {
			err = fmt.Errorf("no notebook has the id %q, and no document in an open notebook", text)
		}
		return place, err
	case isName || !isPath:
		notebook, err := r.Find(text)
		return notebook.Place(), err
	}

	ids, err := r.documentsAt(ctx, notebookName, titles)
	if len(ids) == 0 {
		// A rule's name may be out of date, so it serves only where SiYuan does not know better.
		for _, page := range withName(ListedPages(r.rules), text, func(page Page) string { return page.Name }) {
			if place, _ := r.describe(ctx, page.ID); place.At.Notebook == "" {
				ids = append(ids, page.ID)
			}
		}
	}
	switch {
	case len(ids) == 1:
		place, _ := r.describe(ctx, ids[0])
		return place, nil
	case len(ids) > 1:
		return Place{}, fmt.Errorf("%d documents are at %q; give one of the ids %s", len(ids), text, strings.Join(ids, ", "))
	case err != nil:
		return Place{}, err
	}
	return Place{}, fmt.Errorf("no document is at %q; titles must match exactly, or give the document's id", text)
}

func (r Roster) documentsAt(ctx context.Context, notebookName, titles string) ([]string, error) {
	notebook, err := r.Find(notebookName)
	switch {
	case err != nil:
		return nil, err
	case r.KernelProblem != "":
		return nil, fmt.Errorf("titles cannot be looked up now, so give the document's id, or name its whole notebook: %s", r.KernelProblem)
	case notebook.Closed:
		return nil, fmt.Errorf("the notebook %q is closed; open it in SiYuan to name its pages", notebook.Name)
	}
	ids, err := r.kernel.DocumentsAt(ctx, notebook.ID, "/"+titles)
	if upstream.Failed(err, upstream.Refused) {
		err = nil
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), err
}
