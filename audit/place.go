package audit

import "strings"

// Place is a document, or with the Path "/" or "" a notebook's root.
type Place struct {
	Notebook string `json:"notebook"`
	// Path is the storage path, /<ancestor's id>/<id>.sy. A page rule covers a place when its id is
	// a segment, so the rule follows a move with no lookup.
	Path string `json:"path"`
}

// DocumentID is empty for a root.
func (p Place) DocumentID() string { return p.folder()[strings.LastIndexByte(p.folder(), '/')+1:] }

// Contains reports whether other is p or lies below it.
func (p Place) Contains(other Place) bool {
	return p.Notebook == other.Notebook && strings.HasPrefix(other.folder()+"/", p.folder()+"/")
}

// Parent is the place above p. A root is its own parent.
func (p Place) Parent() Place {
	if cut := strings.LastIndexByte(p.folder(), '/'); cut > 0 {
		return Place{p.Notebook, p.Path[:cut] + ".sy"}
	}
	return p.root()
}

func (p Place) root() Place { return Place{p.Notebook, "/"} }

// folder is the path under which the place's children are stored; it is empty for a root.
func (p Place) folder() string { return strings.TrimSuffix(strings.TrimSuffix(p.Path, ".sy"), "/") }

// afterMove gives where p will be once top, which contains it, has become a child of parent.
func (p Place) afterMove(top, parent Place) Place {
	return Place{parent.Notebook, parent.folder() + strings.TrimPrefix(p.Path, top.Parent().folder())}
}
