// Package places names notebooks and documents for the owner, as SiYuan has them now. It checks no permission.
package places

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"gatewayd/upstream"
)

const parallelLookups = 4

// Place is a notebook or a document.
type Place struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Path is the notebook's name and the titles down to this one, such as Work/Projects/Apollo.
	Path string `json:"path"`
	// Link opens the document in SiYuan.
	Link string `json:"link,omitzero"`
	// Deleted marks a document that is named from the undo record of its deletion.
	Deleted bool `json:"deleted,omitzero"`
}

// Names is the result of one lookup.
type Names struct {
	// Notebooks is SiYuan's list. It is nil if SiYuan gave none.
	Notebooks []upstream.Notebook
	// Err says why some or all names are missing.
	Err error

	// located has each id that SiYuan was asked about, with the zero Location if it knows no such block.
	located    map[string]upstream.Location
	titlePaths map[string]string
}

// LookUp asks for the notebooks and for the documents that hold the given blocks. It avoids the index, which
// trails a rename by seconds. When ctx ends it gives what it has.
func LookUp(ctx context.Context, kernel *upstream.Client, ids []string) Names {
	names := Names{located: map[string]upstream.Location{}, titlePaths: map[string]string{}}
	if names.Notebooks, names.Err = kernel.Notebooks(ctx); names.Err != nil {
		return names
	}
	var lock sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLookups)
	asked := map[string]bool{}
	for _, id := range ids {
		if asked[id] || names.IsNotebook(id) {
			continue
		}
		asked[id] = true
		group.Go(func() error {
			found, err := kernel.Confirm(ctx, []string{id})
			var titlePath string
			if found[id].Notebook != "" {
				titlePath, err = kernel.TitlePath(ctx, id)
			}
			if err != nil {
				return err
			}
			lock.Lock()
			defer lock.Unlock()
			names.located[id], names.titlePaths[id] = found[id], titlePath
			return nil
		})
	}
	names.Err = group.Wait()
	return names
}

// LiveNotebook finds a notebook in SiYuan's list.
func (n Names) LiveNotebook(id string) (upstream.Notebook, bool) {
	at := slices.IndexFunc(n.Notebooks, func(notebook upstream.Notebook) bool { return notebook.ID == id })
	if at < 0 {
		return upstream.Notebook{}, false
	}
	return n.Notebooks[at], true
}

// IsNotebook reports whether SiYuan lists a notebook with this id.
func (n Names) IsNotebook(id string) bool {
	_, listed := n.LiveNotebook(id)
	return listed
}

// Notebook names a notebook, by formerName if SiYuan does not list it. The id is added to a name that another notebook has.
func (n Names) Notebook(id, formerName string) Place {
	live, _ := n.LiveNotebook(id)
	name := cmp.Or(live.Name, formerName, id)
	if slices.ContainsFunc(n.Notebooks, func(other upstream.Notebook) bool { return other.Name == name && other.ID != id }) {
		name += " (" + id + ")"
	}
	return Place{ID: id, Title: name, Path: name}
}

// Document names the document that holds a block, and says where it is.
func (n Names) Document(blockID string) (Place, upstream.Location, bool) {
	at, titlePath := n.located[blockID], n.titlePaths[blockID]
	if at.Notebook == "" {
		return Place{}, at, false
	}
	id := at.DocumentID()
	return Place{ID: id, Title: path.Base(titlePath), Path: n.Notebook(at.Notebook, "").Path + titlePath, Link: "siyuan://blocks/" + id}, at, true
}

// Unknown reports whether SiYuan said that it has no such block, as it also does for one in a closed notebook.
func (n Names) Unknown(id string) bool {
	at, asked := n.located[id]
	return asked && at.Notebook == ""
}
