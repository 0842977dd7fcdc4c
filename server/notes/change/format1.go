package change

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/upstream"
)

// Format1 is a write as the first release recorded it. It stands in a plan only to be shown and undone.
// Such a file is never rewritten: it is moved to its agent's folder, and upgraded whenever it is read.
type Format1 struct {
	State      string `json:"state,omitzero"`
	NotebookID string `json:"notebook_id,omitzero"`
	DocumentID string `json:"document_id,omitzero"`
	OwnerDiff  string `json:"diff,omitzero"`

	// At most one of the following five is set.
	Append   bool          `json:"append,omitzero"`
	Patch    *format1Patch `json:"patch,omitzero"`
	Creation *struct {
		TitlePath  string `json:"title_path"`
		NewParents int    `json:"new_parents,omitzero"`
	} `json:"creation,omitzero"`
	Renaming *struct {
		From string `json:"from"`
		To   string `json:"to"`
	} `json:"renaming,omitzero"`
	Move *struct {
		// From has each moved document's former parent.
		From map[string]upstream.Location `json:"from"`
		To   upstream.Location            `json:"to"`
	} `json:"move,omitzero"`
	// Left is what a finished append, patch or creation left behind.
	Left *struct {
		BlockIDs    []string `json:"block_ids,omitzero"`
		Fingerprint string   `json:"fingerprint"`
	} `json:"left,omitzero"`

	irreversible
}

// upgrade completes a record of format 1 from the lines of its file.
func upgrade(record *Record, lines [][]byte) (err error) {
	old := &Format1{}
	for _, line := range lines {
		if err := json.Unmarshal(line, old, storing); err != nil {
			return err
		}
	}
	if record.Status == "" {
		record.Status = Status(old.State)
	}
	if old.Left == nil && (old.Append || old.Creation != nil) {
		record.Final = "it was interrupted before SiYuan confirmed what it had written"
	}
	if old.NotebookID != "" {
		permission := audit.Write
		if strings.HasPrefix(record.Tool, "delete_") {
			permission = audit.Destructive
		}
		record.Needs = []Need{{At: old.place(), Permissions: permission}}
	}
	if record.Tool == "delete_document" {
		_, paths, _ := strings.Cut(old.OwnerDiff, "@@\n-")
		first, _, _ := strings.Cut(paths, "\n")
		record.Deleted = map[string]string{old.DocumentID: first}
	}
	plan := Plan{Steps: Steps{old}, Final: record.Final}
	record.Format, record.UndoNeeds = format, plan.undoNeeds()
	record.Plan, err = json.Marshal(plan, storing)
	return err
}

// adopt moves a record of format 1 from the top of the store to its agent's folder.
func (s *store) adopt(name string) error {
	path := filepath.Join(s.dir, name)
	record, err := readRecord(path, false)
	if errors.Is(err, errNotFound) {
		return removeFile(path) // It is missing, or a crash cut it short.
	}
	if err == nil {
		err = os.MkdirAll(s.folderOf(record.AgentID), 0o700)
	}
	if err == nil {
		err = os.Rename(path, s.path(record.AgentID, record.ID))
	}
	return err
}

func (s *store) adoptAll() error {
	files, err := recordFiles(s.dir)
	for _, file := range files {
		err = errors.Join(err, s.adopt(file.Name()))
	}
	return err
}

// place is all that the record tells. An undo finds where in the notebook the document is.
func (f *Format1) place() upstream.Location {
	if f.DocumentID == "" {
		return Top(f.NotebookID)
	}
	return Top(f.NotebookID).Child(f.DocumentID)
}

func (f *Format1) Needs() []Need                          { return nil }
func (f *Format1) Send(context.Context, *Operation) error { return ErrChanged }

func (f *Format1) Diff(_ context.Context, viewer Viewer) (string, error) {
	if viewer.Grant != nil {
		return "", nil
	}
	return strings.TrimPrefix(f.OwnerDiff, "--- before\n+++ after\n"), nil
}

func (f *Format1) Inverse() (steps []Step) {
	switch {
	case f.Renaming != nil:
		return []Step{&Rename{At: f.place(), From: f.Renaming.To, To: f.Renaming.From}}
	case f.Move != nil:
		move := &Move{To: f.Move.To}
		for _, id := range slices.Sorted(maps.Keys(f.Move.From)) {
			move.Documents = append(move.Documents, f.Move.From[id].Child(id))
		}
		return move.Inverse()
	}
	return []Step{&Format1Undo{Write: *f}}
}
