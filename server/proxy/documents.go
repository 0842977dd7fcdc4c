package proxy

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

type newDocument struct {
	writesInNotebook
	Path     string  `json:"path" validate:"required,max=4096"`
	Markdown *string `json:"markdown" validate:"required"`
	// ID must be unused. ParentID only chooses among parents with the same titles, within the notebook.
	ID           string  `json:"id,omitzero" validate:"omitempty,id" target:"-"`
	ParentID     string  `json:"parentID,omitzero" validate:"omitempty,id" target:"-"`
	Tags         string  `json:"tags,omitzero"`
	WithMath     ignored `json:"withMath,omitzero"`
	ClippingHref ignored `json:"clippingHref,omitzero"`
	TitleEmpty   ignored `json:"titleEmpty,omitzero"`
	ListDocTree  ignored `json:"listDocTree,omitzero"`
	SortTargetID ignored `json:"sortTargetID,omitzero"`
	SortPosition ignored `json:"sortPosition,omitzero"`
}

// declare respells the path as the kernel would, where a tool refuses it.
func (d *newDocument) declare(*guard.Request) (err error) {
	titles := strings.Split(path.Clean("/"+d.Path), "/")
	for i, title := range titles {
		titles[i] = change.StoredTitle(title)
	}
	d.Path, err = change.CleanPath(strings.Join(titles, "/"))
	return err
}

func createDocument(x *exchange, op *change.Operation, arguments *newDocument) (plan change.Plan, _ any, err error) {
	wanted := change.NewDocument{
		Notebook: arguments.Notebook, TitlePath: arguments.Path, ID: arguments.ID, AllowTwin: true,
		Tags: strings.ReplaceAll(arguments.Tags, "，", ","),
	}
	if err := x.requireUnused(arguments.ID); err != nil {
		return plan, nil, err
	}
	if wanted.Parent, err = x.chosenParent(arguments); err != nil {
		return plan, nil, err
	}
	if wanted.Body, err = x.parse(blockContent{arguments.Markdown, "markdown"}); err != nil {
		return plan, nil, err
	}
	plan, at, _, err := op.Create(x.ctx, wanted, content.API)
	return plan, at.DocumentID(), err
}

// chosenParent is zero unless parentID is a document at the path's parent that the caller may write under.
func (x *exchange) chosenParent(arguments *newDocument) (none upstream.Location, _ error) {
	if arguments.ParentID == "" || path.Dir(arguments.Path) == "/" {
		return none, nil
	}
	ids, err := x.kernel.DocumentsAt(x.ctx, arguments.Notebook, path.Dir(arguments.Path))
	if !slices.Contains(ids, arguments.ParentID) {
		return none, err
	}
	found, err := x.kernel.Confirm(x.ctx, []string{arguments.ParentID})
	if at := found[arguments.ParentID]; x.grant.At(at).Has(audit.Write) {
		return at, err
	}
	return none, err
}

// requireUnused keeps a new document from taking over a block, the refs that a deleted block left behind, or a page's rule.
func (x *exchange) requireUnused(id string) error {
	if id == "" {
		return nil
	}
	live, err := x.kernel.Notebooks(x.ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(live, func(notebook upstream.Notebook) bool {
		return notebook.Closed && (!x.grant.At(change.Top(notebook.ID)).Has(audit.Full) || x.grant.Access().HasPages())
	}) {
		return notOffered(`argument "id" cannot be checked against a closed notebook; leave it out, and SiYuan chooses one`)
	}
	index, literal := x.notes.Index.Unscoped(), sqlscope.Literal(id)
	if err := index.CatchUp(x.ctx); err != nil {
		return err
	}
	uses, err := query.Scan[struct{}](x.ctx, index, "SELECT id FROM refs WHERE def_block_id = "+literal+
		" UNION ALL SELECT id FROM blocks WHERE id = "+literal+" OR instr(markdown, "+literal+") LIMIT 1")
	isNotebook := slices.ContainsFunc(live, func(notebook upstream.Notebook) bool { return notebook.ID == id })
	if len(uses) > 0 || isNotebook || x.grant.Access().NamesPage(id) {
		return problem.New(problem.Conflict, "the id %s is in use; leave it out, and SiYuan chooses one", id)
	}
	return err
}

type dailyAddition struct {
	writesInNotebook
	blockContent
}

func addToDailyNote(atStart bool) planner[dailyAddition] {
	return func(x *exchange, op *change.Operation, arguments *dailyAddition) (change.Plan, any, error) {
		written, err := x.parse(arguments.blockContent)
		if err != nil {
			return change.Plan{}, nil, err
		}
		blocks := document.Children(written)
		return x.dailyNotePlan(op, arguments.Notebook, change.Placement{AtStart: atStart}, written, func(noteID string) any {
			// The blocks are the caller's own, so a failure here costs only the echo.
			found, _ := x.kernel.Confirm(x.ctx, []string{noteID})
			reply, _ := x.transactions([]echo{{draft: &change.Draft{At: found[noteID]}, action: "insert", blocks: blocks}})
			return reply
		})
	}
}

func createDailyNote(x *exchange, op *change.Operation, arguments *writesInNotebook) (change.Plan, any, error) {
	return x.dailyNotePlan(op, arguments.Notebook, change.Placement{}, nil, func(noteID string) any { return upstream.IDArgument{ID: noteID} })
}

// dailyNotePlan makes the reply last, since only the kernel can name a new daily note.
// A call that waits for approval keeps the reply as far as it is known by then.
func (x *exchange) dailyNotePlan(op *change.Operation, notebookID string, placement change.Placement, written *ast.Node,
	reply func(noteID string) any) (change.Plan, any, error) {
	plan, noteID, _, err := op.DailyNote(x.ctx, notebookID, placement, written, content.API)
	if err == nil && x.grant.Held() {
		return plan, reply(noteID), nil
	}
	plan.Then = func(context.Context) { op.ReportData(reply(op.DocumentID())) }
	return plan, nil, err
}

type duplication struct {
	ID string `json:"id" validate:"required,id" target:"block R W subtree"`
	ignoredFields
}

func duplicateDocument(x *exchange, op *change.Operation, arguments *duplication) (change.Plan, any, error) {
	plan, at, titlePath, err := op.PlanDuplicate(x.ctx, x.grant.Location(arguments.ID))
	return plan, struct {
		ID        string `json:"id"`
		TitlePath string `json:"hPath"`
		upstream.Location
	}{at.DocumentID(), titlePath, at}, withHint(err, "The copy is a new document beside the original, so it needs W on their parent too.")
}

// documentsNeeding gives the ids of the blocks and documents on which the call needs a permission.
func (x *exchange) documentsNeeding(permission audit.Permissions) (ids []string) {
	for _, target := range x.request.Targets {
		if target.Kind == guard.Block && target.Needs.Has(permission) {
			ids = append(ids, target.ID)
		}
	}
	return ids
}

type newTitle struct {
	Title *string `json:"title" validate:"required"`
}

func (t newTitle) title() string { return *t.Title }

type renameByPath struct {
	writesInNotebook
	Path string `json:"path" validate:"required" target:"own-path W"`
	newTitle
}

type renameByID struct {
	writesBlock
	newTitle
}

func renameDocument[Arguments interface{ title() string }](x *exchange, op *change.Operation, arguments Arguments) (change.Plan, any, error) {
	plan, err := op.PlanRename(x.ctx, x.grant.Location(x.documentsNeeding(audit.Write)[0]), arguments.title())
	return plan, nil, err
}

type removeByPath struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook D somewhere"`
	Path     string `json:"path" validate:"required" target:"own-path D subtree"`
	ignoredFields
}

type removeByID struct {
	ID string `json:"id" validate:"required,id" target:"block D subtree"`
	ignoredFields
}

type removeByPaths struct {
	Paths []string `json:"paths" validate:"required,min=1,max=1000" target:"document-path D subtree"`
	ignoredFields
}

func removeDocuments[Arguments any](x *exchange, op *change.Operation, _ *Arguments) (change.Plan, any, error) {
	ids := x.documentsNeeding(audit.Destructive)
	for _, id := range ids {
		if at := x.grant.Location(id); at.DocumentID() == at.Notebook {
			return change.Plan{}, nil, problem.Invalid("%s is a notebook, not a document", at.Notebook)
		}
	}
	plan, _, err := op.Delete(x.ctx, true, ids...)
	return plan, nil, err
}

type moveByPaths struct {
	FromPaths    []string `json:"fromPaths" validate:"required,min=1,max=1000" target:"document-path D subtree"`
	ToNotebook   string   `json:"toNotebook" validate:"required,notebook" target:"notebook W somewhere"`
	ToPath       string   `json:"toPath" validate:"required" target:"own-path-or-root W"`
	FromNotebook ignored  `json:"fromNotebook,omitzero"`
	Callback     ignored  `json:"callback,omitzero"`
	ignoredFields
}

func moveDocumentsByPath(x *exchange, _ *change.Operation, move *moveByPaths) (change.Plan, any, error) {
	return x.moveDocuments(upstream.Location{Notebook: move.ToNotebook, Path: move.ToPath})
}

type moveByIDs struct {
	FromIDs  []string `json:"fromIDs" validate:"required,min=1,max=1000,dive,id" target:"block D subtree"`
	ToID     string   `json:"toID" validate:"required,notebook" target:"block-or-notebook W"`
	Callback ignored  `json:"callback,omitzero"`
	ignoredFields
}

func moveDocumentsByID(x *exchange, _ *change.Operation, move *moveByIDs) (change.Plan, any, error) {
	return x.moveDocuments(cmp.Or(x.grant.Location(move.ToID), change.Top(move.ToID)))
}

// moveDocuments leaves it to the plan to declare that nothing may become readable, so that an undo and an approval are held to that too.
func (x *exchange) moveDocuments(parent upstream.Location) (change.Plan, any, error) {
	var documents []upstream.Location
	for _, id := range x.documentsNeeding(audit.Destructive) {
		documents = append(documents, x.grant.Location(id))
	}
	plan, _, err := change.PlanMove(documents, parent)
	return plan, nil, err
}
