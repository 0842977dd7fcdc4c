package sample

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type notebook struct {
	ID   nodeID
	Conf notebookConf
}

type notebookConf struct {
	Name                  string `json:"name"`
	Sort                  int    `json:"sort"`
	Icon                  string `json:"icon"`
	Closed                bool   `json:"closed"`
	RefCreateSaveBox      string `json:"refCreateSaveBox"`
	RefCreateSavePath     string `json:"refCreateSavePath"`
	DocCreateSaveBox      string `json:"docCreateSaveBox"`
	DocCreateSavePath     string `json:"docCreateSavePath"`
	DailyNoteSavePath     string `json:"dailyNoteSavePath"`
	DailyNoteTemplatePath string `json:"dailyNoteTemplatePath"`
	SortMode              int    `json:"sortMode"`
	Encrypted             bool   `json:"encrypted"`
}

type notebookRow struct {
	ID           nodeID `json:"id"`
	Name         string `json:"name"`
	Icon         string `json:"icon"`
	Sort         int    `json:"sort"`
	SortMode     int    `json:"sortMode"`
	Closed       bool   `json:"closed"`
	SubFileCount int    `json:"subFileCount"`
	Encrypted    bool   `json:"encrypted"`
	Unlocked     bool   `json:"unlocked"`
}

type notebookArgs struct {
	Notebook nodeID         `json:"notebook"`
	Name     string         `json:"name"`
	Conf     jsontext.Value `json:"conf"`
}

func (w *Workspace) notebook(id nodeID) *notebook {
	return first(w.Notebooks, func(n *notebook) bool { return n.ID == id })
}

func (w *Workspace) isOpen(id nodeID) bool {
	n := w.notebook(id)
	return n != nil && !n.Conf.Closed
}

func (w *Workspace) notebookRow(n *notebook) notebookRow {
	return notebookRow{
		ID: n.ID, Name: n.Conf.Name, Icon: n.Conf.Icon, Sort: n.Conf.Sort, SortMode: n.Conf.SortMode,
		Closed: n.Conf.Closed, SubFileCount: len(w.childDocs(folder{box: n.ID})),
	}
}

func (w *Workspace) lsNotebooks() (any, error) {
	rows := []notebookRow{}
	for _, n := range slices.Backward(w.Notebooks) {
		rows = append(rows, w.notebookRow(n))
	}
	return struct {
		BoxDocEnabled bool          `json:"boxDocEnabled"`
		Notebooks     []notebookRow `json:"notebooks"`
	}{true, rows}, nil
}

// addNotebook also makes the notebook's own hidden document, which shares its id.
func (w *Workspace) addNotebook(name string) *notebook {
	n := &notebook{ID: newID(), Conf: notebookConf{
		Name:              cmp.Or(name, untitled),
		SortMode:          15,
		DailyNoteSavePath: `/daily note/{{now | date "2006/01"}}/{{now | date "2006-01-02"}}`,
	}}
	w.Notebooks = append(w.Notebooks, n)
	own, _ := w.addDoc(folder{box: n.ID}, n.ID, n.Conf.Name, "") // an empty body always parses
	own.Root.SetIALAttr("custom-hidden", "true")
	return n
}

func (w *Workspace) createNotebook(args notebookArgs) (any, error) {
	return struct {
		Notebook notebookRow `json:"notebook"`
	}{w.notebookRow(w.addNotebook(args.Name))}, nil
}

func (w *Workspace) removeNotebook(args notebookArgs) (any, error) {
	w.dropDocs(w.docsIn(args.Notebook))
	w.Notebooks = slices.DeleteFunc(w.Notebooks, func(n *notebook) bool { return n.ID == args.Notebook })
	return nil, nil
}

func (w *Workspace) renameNotebook(args notebookArgs) (any, error) {
	if !w.isOpen(args.Notebook) {
		return nil, errNoNotebook
	}
	return w.renameDoc(docArgs{ID: args.Notebook, Title: args.Name})
}

func (w *Workspace) openNotebook(args notebookArgs) (any, error) {
	n := w.notebook(args.Notebook)
	if n == nil {
		return nil, refuse("can not open file, just support open folder only")
	}
	n.Conf.Closed = false
	for _, doc := range w.docsIn(n.ID) {
		w.save(doc)
	}
	return nil, nil
}

func (w *Workspace) closeNotebook(args notebookArgs) (any, error) {
	if n := w.notebook(args.Notebook); n != nil {
		n.Conf.Closed = true
		for _, doc := range w.docsIn(n.ID) {
			w.release(doc)
		}
	}
	return nil, nil
}

func (w *Workspace) getNotebookConf(args notebookArgs) (any, error) {
	n := w.notebook(args.Notebook)
	if n == nil {
		return nil, refuse("notebook [%s] not found", args.Notebook)
	}
	return struct {
		Box  nodeID       `json:"box"`
		Conf notebookConf `json:"conf"`
		Name string       `json:"name"`
	}{n.ID, n.Conf, n.Conf.Name}, nil
}

func (w *Workspace) setNotebookConf(args notebookArgs) (any, error) {
	n := w.notebook(args.Notebook)
	if n == nil {
		return nil, refuse("notebook [%s] not found", args.Notebook)
	}
	conf := n.Conf
	if err := json.Unmarshal(args.Conf, &conf, lenient, json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, err
	}
	n.Conf = conf
	return conf, nil
}
