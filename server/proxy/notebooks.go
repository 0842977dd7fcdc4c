package proxy

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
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

type notebookList struct {
	Notebooks []listedNotebook `json:"notebooks"`
	Rest      jsonObject       `json:",embed"`
}

func listNotebooks(x *exchange, query *notebookQuery) error {
	list, err := fetch[notebookList](x, query)
	if err != nil {
		return err
	}
	if query.Flashcard {
		// Being on this list says something of a notebook's content.
		list.Notebooks = slices.DeleteFunc(list.Notebooks, func(notebook listedNotebook) bool { return !x.grant.CanRead(notebook.ID) })
		return x.answer(list)
	}
	if list.Notebooks == nil {
		return x.nothingHappened("listed nothing, as it does when it cannot read its workspace")
	}
	live := make([]upstream.Notebook, len(list.Notebooks))
	for i, notebook := range list.Notebooks {
		if live[i] = notebook.Notebook; !x.grant.CanRead(notebook.ID) {
			list.Notebooks[i].Rest = nil
		}
	}
	return x.answerWith(x.guard.Learn(live), list)
}

type notebookName struct {
	writesNotebook
	Name *string `json:"name" validate:"required"`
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
	}
	return nil
}

// ifNotebookExists is for calls that give code 0 for a notebook which only the config still lists.
func ifNotebookExists[Arguments any](x *exchange, arguments *Arguments) error {
	live, err := x.kernel.Notebooks(x.ctx)
	if err != nil {
		return err
	}
	id := x.request.Targets[0].ID
	if !slices.ContainsFunc(live, func(notebook upstream.Notebook) bool { return notebook.ID == id }) {
		return nothingToDo("SiYuan has no notebook %s", id)
	}
	return x.relay(arguments)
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

func setNotebookConf(x *exchange, arguments *notebookConf) (err error) {
	// What the owner has set may stay, so that a script can read the settings, change one and send them all back.
	var held heldSettings
	readable := x.grant.CanRead(arguments.Notebook)
	if readable {
		if held, err = upstream.Read[heldSettings](x.ctx, x.kernel, "/api/notebook/getNotebookConf", arguments.writesNotebook); err != nil {
			return err
		}
	}
	var saved jsontext.Value
	if arguments.Conf.usesOtherNotebooks(arguments.Notebook, held.Conf) {
		saved, err = fetchWithSecondDecision[jsontext.Value](x, guard.Request{Every: audit.Full}, arguments)
		err = withHint(err, "The settings add a template that can query every notebook, or send new documents to another one.")
	} else {
		saved, err = fetch[jsontext.Value](x, arguments)
	}
	if err != nil {
		return err
	}
	if !readable {
		return x.answer(arguments.Conf)
	}
	return x.answer(saved)
}
