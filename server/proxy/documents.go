package proxy

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

type newDocument struct {
	writesNotebook
	Path     string  `json:"path" validate:"required,max=4096"`
	Markdown *string `json:"markdown" validate:"required"`
	// ID must be unused. ParentID only chooses among parents with the same titles, within the notebook.
	ID           string `json:"id,omitzero" validate:"omitempty,id" target:"-"`
	ParentID     string `json:"parentID,omitzero" validate:"omitempty,id" target:"-"`
	Tags         string `json:"tags,omitzero"`
	WithMath     bool   `json:"withMath,omitzero"`
	ClippingHref string `json:"clippingHref,omitzero"`
	TitleEmpty   bool   `json:"titleEmpty,omitzero"`
	ListDocTree  bool   `json:"listDocTree,omitzero"`
}

func (d *newDocument) pieces() []piece { return []piece{{text: d.Markdown, format: kramdown.Markdown}} }

func (d *newDocument) turnKeys() []string {
	keys := []string{notes.PathKey(d.Notebook, path.Clean("/"+d.Path))}
	if d.ID != "" {
		keys = append(keys, d.ID)
	}
	return keys
}

func createDocument(x *exchange, arguments *newDocument) error {
	if arguments.ID != "" {
		if err := x.requireUnused(arguments.ID); err != nil {
			return err
		}
	}
	if err := x.cleanContent(arguments); err != nil {
		return err
	}
	id, err := fetch[string](x, arguments)
	if err != nil {
		return err
	}
	if err := x.confirmExistence(true, "made no document", id); err != nil {
		return err
	}
	return x.answer(id)
}

// requireUnused keeps a new document from taking over a block, or the anchors that a deleted block left behind.
func (x *exchange) requireUnused(id string) error {
	live, err := x.kernel.Notebooks(x.ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(live, func(notebook upstream.Notebook) bool {
		return notebook.Closed && !x.grant.On(notebook.ID).Has(audit.Full)
	}) {
		return notOffered(`argument "id" cannot be checked against a closed notebook; leave it out, and SiYuan chooses one`)
	}
	if err := x.kernel.Flush(x.ctx); err != nil {
		return err
	}
	found, err := x.kernel.Confirm(x.ctx, []string{id})
	if err != nil {
		return err
	}
	literal := sqlscope.Literal(id)
	mentions, err := upstream.Query[jsonObject](x.ctx, x.kernel, sqlscope.Scope{Unrestricted: true}.Wrap(
		"SELECT id FROM refs WHERE def_block_id = "+literal+" UNION ALL SELECT id FROM blocks WHERE instr(markdown, "+literal+") LIMIT 1"))
	if err == nil && (len(found)+len(mentions) > 0 || slices.ContainsFunc(live, func(notebook upstream.Notebook) bool { return notebook.ID == id })) {
		return problem.New(problem.Conflict, "the id %s is in use; leave it out, and SiYuan chooses one", id)
	}
	return err
}

type duplication struct {
	ID string `json:"id" validate:"required,id" target:"block R W"`
	ignoredFields
}

type madeDocument struct {
	ID   string     `json:"id"`
	Rest jsonObject `json:",embed"`
}

// makeDocument is for the calls that answer with the id of a document.
func makeDocument[Arguments any](x *exchange, arguments *Arguments) error {
	made, err := fetch[madeDocument](x, arguments)
	if err != nil {
		return err
	}
	if err := x.confirmExistence(true, "made no document", made.ID); err != nil {
		return err
	}
	return x.answer(made)
}

type renameByPath struct {
	writesNotebook
	Path  string  `json:"path" validate:"required" target:"own-path W"`
	Title *string `json:"title" validate:"required"`
}

type renameByID struct {
	writesBlock
	Title *string `json:"title" validate:"required"`
}

type removeByPath struct {
	destroysNotebook
	Path string `json:"path" validate:"required" target:"own-path D"`
}

type removeByPaths struct {
	Paths []string `json:"paths" validate:"required,min=1,max=1000" target:"document-path D"`
	ignoredFields
}

// removedDocuments gives the places of the blocks on which the call needs D.
func (x *exchange) removedDocuments() (locations []upstream.Location) {
	for _, target := range x.request.Targets {
		if target.Kind == guard.Block && target.Needs.Has(audit.Destructive) {
			locations = append(locations, x.grant.Location(target.ID))
		}
	}
	return locations
}

func documentIDs(locations []upstream.Location) []string {
	ids := make([]string, len(locations))
	for i, location := range locations {
		ids[i] = location.DocumentID()
	}
	return ids
}

func removeDocuments[Arguments any](x *exchange, arguments *Arguments) error {
	data, err := fetch[jsontext.Value](x, arguments)
	if err != nil {
		return err
	}
	if err := x.confirmExistence(false, "a document is still there", documentIDs(x.removedDocuments())...); err != nil {
		return err
	}
	return x.answer(data)
}

type moveByPaths struct {
	FromPaths    []string `json:"fromPaths" validate:"required,min=1,max=1000" target:"document-path D"`
	ToNotebook   string   `json:"toNotebook" validate:"required,notebook" target:"notebook W"`
	ToPath       string   `json:"toPath" validate:"required" target:"own-path-or-root W"`
	FromNotebook ignored  `json:"fromNotebook,omitzero"`
	Callback     ignored  `json:"callback,omitzero"`
	ignoredFields
}

func moveDocumentsByPath(x *exchange, move *moveByPaths) error {
	return x.moveDocuments(move, upstream.Location{Notebook: move.ToNotebook, Path: move.ToPath})
}

type moveByIDs struct {
	FromIDs  []string `json:"fromIDs" validate:"required,min=1,max=1000,dive,id" target:"block D"`
	ToID     string   `json:"toID" validate:"required,notebook" target:"block-or-notebook W"`
	Callback ignored  `json:"callback,omitzero"`
	ignoredFields
}

func moveDocumentsByID(x *exchange, move *moveByIDs) error {
	parent := x.grant.Location(move.ToID)
	if parent.Notebook == "" {
		parent = upstream.Location{Notebook: move.ToID, Path: "/"}
	}
	return x.moveDocuments(move, parent)
}

func (x *exchange) moveDocuments(arguments any, parent upstream.Location) error {
	folder := strings.TrimSuffix(parent.Path, ".sy")
	// A notebook's own hidden document stands for its root.
	if parent.DocumentID() == parent.Notebook {
		folder = "/"
	}
	moved := documentIDs(x.removedDocuments())
	among := func(folder string) bool {
		return slices.ContainsFunc(strings.Split(folder, "/"), func(id string) bool { return slices.Contains(moved, id) })
	}
	if among(folder) {
		return problem.Invalid("a document cannot be moved under itself or under one of its own children")
	}
	return x.relayMove(arguments, moved, func(now upstream.Location) bool {
		// A document whose parent moves too stays under that parent.
		above := path.Dir(now.Path)
		return now.Notebook == parent.Notebook && (above == folder || among(above))
	})
}

// relayMove answers once each of the blocks has arrived.
func (x *exchange) relayMove(arguments any, ids []string, arrived func(upstream.Location) bool) error {
	data, err := fetch[jsontext.Value](x, arguments)
	if err != nil {
		return err
	}
	now, err := x.kernel.Confirm(x.ctx, ids)
	if err != nil {
		return unconfirmed(err)
	}
	for _, id := range ids {
		if !arrived(now[id]) {
			return x.nothingHappened("did not move " + id)
		}
	}
	return x.answer(data)
}
