package proxy

import (
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

type notebookQuery struct {
	Flashcard bool `json:"flashcard,omitzero"`
	ignoredFields
}

type listedNotebook struct {
	upstream.Notebook
	Rest jsonObject `json:",embed"`
}

func (n listedNotebook) root() upstream.Location { return upstream.Location{Notebook: n.ID, Path: "/"} }

type notebookList struct {
	Notebooks []listedNotebook `json:"notebooks"`
	Rest      jsonObject       `json:",embed"`
}

func listNotebooks(x *exchange, asked *notebookQuery) error {
	list, err := fetch[notebookList](x, asked)
	if err != nil {
		return err
	}
	if asked.Flashcard {
		// Being on this list says something of a notebook's content, hidden pages included.
		if x.grant.Access().HasPages() {
			return notOffered("flashcards are counted over every page; list without the argument flashcard")
		}
		list.Notebooks = slices.DeleteFunc(list.Notebooks, func(notebook listedNotebook) bool { return !x.grant.Reads(notebook.root()) })
		return x.answer(list)
	}
	if list.Notebooks == nil {
		return x.nothingHappened("listed nothing, as it does when it cannot read its workspace")
	}
	live := make([]upstream.Notebook, len(list.Notebooks))
	for i, notebook := range list.Notebooks {
		if live[i] = notebook.Notebook; !x.grant.Reads(notebook.root()) {
			list.Notebooks[i].Rest = nil
		} else if count := string(notebook.Rest["subFileCount"]); x.grant.Access().HasPages() && count != "" && count != "0" {
			root, err := x.notes.Index.For(x.grant).Tree(x.ctx, notebook.root(), query.TreeOptions{})
			if err != nil {
				return err
			}
			notebook.Rest["subFileCount"] = problem.JSON(root.ChildCount)
		}
	}
	return x.answerWith(x.guard.Learn(live), list)
}

type notebookName struct {
	writesNotebook
	Name *string `json:"name" validate:"required"`
}

const notebookCall = "only changes to documents are recorded, and this call is on a notebook"

func renameNotebook(x *exchange, op *change.Operation, arguments *notebookName) (change.Plan, any, error) {
	if err := x.notes.Content.CheckText(x.grant, "the name", *arguments.Name); err != nil {
		return change.Plan{}, nil, err
	}
	return x.forwardedPlan(op, &change.KernelCall{Notebook: arguments.Notebook}, notebookCall)
}

// userGuides are deleted by closing them, and wiped by opening them.
var userGuides = []string{"20210808180117-czj9bvb", "20210808180117-6v0mkxr", "20211226090932-5lcq56f", "20240530133126-axarxgx"}

type openOrCloseNotebook struct {
	writesNotebook
	Callback ignored `json:"callback,omitzero"`
}

func (m *openOrCloseNotebook) declare(request *guard.Request) error {
	if slices.Contains(userGuides, m.Notebook) {
		request.Targets[0].Needs |= audit.Destructive
		request.Targets[0].Subtree = true
	}
	return nil
}

func planOpening(x *exchange, op *change.Operation, arguments *openOrCloseNotebook) (change.Plan, any, error) {
	step := &change.KernelCall{Notebook: arguments.Notebook, Leaves: change.NotebookOpen}
	// Opening a user guide is what creates it.
	step.MayBeAbsent = slices.Contains(userGuides, arguments.Notebook)
	return x.forwardedPlan(op, step, notebookCall)
}

func planClosing(x *exchange, op *change.Operation, arguments *openOrCloseNotebook) (change.Plan, any, error) {
	step := &change.KernelCall{Notebook: arguments.Notebook, Leaves: change.NotebookClosed}
	if slices.Contains(userGuides, arguments.Notebook) {
		step.Leaves = change.NotebookGone
	}
	return x.forwardedPlan(op, step, notebookCall)
}

type notebookRemoval struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook D subtree"`
	ignoredFields
}

func removeNotebook(x *exchange, op *change.Operation, arguments *notebookRemoval) (change.Plan, any, error) {
	step := &change.KernelCall{Notebook: arguments.Notebook, Leaves: change.NotebookGone}
	return x.forwardedPlan(op, step, "a removed notebook comes back only from SiYuan's own history")
}

// notebookSettings leaves out what the caller does not set, since the kernel merges it into what it holds.
type notebookSettings struct {
	Name     *string `json:"name,omitzero"`
	Sort     *int    `json:"sort,omitzero"`
	SortMode *int    `json:"sortMode,omitzero"`
	Icon     *string `json:"icon,omitzero"`
	Closed   *bool   `json:"closed,omitzero"`

	RefCreateSaveBox      *string `json:"refCreateSaveBox,omitzero"`
	RefCreateSavePath     *string `json:"refCreateSavePath,omitzero"`
	DocCreateSaveBox      *string `json:"docCreateSaveBox,omitzero"`
	DocCreateSavePath     *string `json:"docCreateSavePath,omitzero"`
	DailyNoteSavePath     *string `json:"dailyNoteSavePath,omitzero"`
	DailyNoteTemplatePath *string `json:"dailyNoteTemplatePath,omitzero"`

	CreateDocNameTemplate ignored `json:"createDocNameTemplate,omitzero"`
	Encrypted             ignored `json:"encrypted,omitzero"`
	BoxCrypt              ignored `json:"boxCrypt,omitzero"`
}

// usesOtherNotebooks reports whether s newly sets a template that can query, or sends new documents to another notebook.
func (s *notebookSettings) usesOtherNotebooks(notebookID string, held notebookSettings) bool {
	changed := func(value, old *string) bool { return value != nil && *value != "" && (old == nil || *old != *value) }
	queries := func(value, old *string) bool { return changed(value, old) && !isPlainTemplate(*value) }
	leaves := func(value, old *string) bool { return changed(value, old) && strings.TrimSpace(*value) != notebookID }
	return queries(s.RefCreateSavePath, held.RefCreateSavePath) || queries(s.DocCreateSavePath, held.DocCreateSavePath) ||
		queries(s.DailyNoteSavePath, held.DailyNoteSavePath) || changed(s.DailyNoteTemplatePath, held.DailyNoteTemplatePath) ||
		leaves(s.RefCreateSaveBox, held.RefCreateSaveBox) || leaves(s.DocCreateSaveBox, held.DocCreateSaveBox)
}

type notebookConf struct {
	writesNotebook
	Conf *notebookSettings `json:"conf" validate:"required"`
}

func (c *notebookConf) declare(*guard.Request) error {
	if template := c.Conf.DailyNoteTemplatePath; template != nil && strings.Contains(*template, "..") {
		return notOffered(`conf.dailyNoteTemplatePath may not hold "..", which leads out of the templates folder`)
	}
	return nil
}

type heldSettings struct {
	Conf notebookSettings `json:"conf"`
}

func setNotebookConf(x *exchange, op *change.Operation, arguments *notebookConf) (plan change.Plan, _ any, err error) {
	// What the owner has set may stay, so that a script can read the settings, change one and send them all back.
	var held heldSettings
	readable := x.grant.Reads(change.Top(arguments.Notebook))
	if readable {
		if held, err = upstream.Read[heldSettings](x.ctx, x.kernel, "/api/notebook/getNotebookConf", arguments.writesNotebook); err != nil {
			return plan, nil, err
		}
	}
	if _, err := x.notes.Content.CheckAttributes(x.grant, held.Conf.shown(), arguments.Conf.shown()); err != nil {
		return plan, nil, err
	}
	for _, savePath := range []*string{arguments.Conf.RefCreateSavePath, arguments.Conf.DocCreateSavePath, arguments.Conf.DailyNoteSavePath} {
		if savePath != nil {
			if err := x.notes.Content.CheckText(x.grant, "a save path", *savePath); err != nil {
				return plan, nil, err
			}
		}
	}
	if arguments.Conf.usesOtherNotebooks(arguments.Notebook, held.Conf) {
		if err := op.Require(x.ctx, guard.Request{Every: audit.Full}); err != nil {
			return plan, nil, withHint(err, "The settings add a template that can query every notebook, or send new documents to another one.")
		}
	}
	plan, _, err = x.forwardedPlan(op, &change.KernelCall{Notebook: arguments.Notebook}, notebookCall)
	if !readable {
		plan.Then = nil // the kernel's reply holds all the settings
	}
	return plan, arguments.Conf, err
}

// shown gives the settings that SiYuan's window displays, named as a document's attributes are.
func (s *notebookSettings) shown() map[string]string {
	values := map[string]string{}
	for name, value := range map[string]*string{"title": s.Name, "icon": s.Icon} {
		if value != nil {
			values[name] = *value
		}
	}
	return values
}
