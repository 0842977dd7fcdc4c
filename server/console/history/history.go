// Package history tells the owner what agents did: it joins the audit log, which holds only ids, with SiYuan's titles
// and the undo store. The console and the audit command both use it. It checks no permission.
package history

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console/places"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// maxNamed bounds the documents that are named for one call.
const maxNamed = 20

// Reader reads one gateway's history.
type Reader struct {
	StateDir string
	// Kernel is nil if its address is not known.
	Kernel *upstream.Client
	// Patience bounds the wait for titles. Without them, notebooks and ids still tell much.
	Patience time.Duration
	// Write finds a record in the undo store.
	Write func(operationID string) (change.Record, error)
	// DeletedPaths gives, for one lookup, the function that finds the path of titles of a document that a write has removed.
	DeletedPaths func() func(documentID string) (string, bool)
}

// Entry is an audit record as the owner sees it.
type Entry struct {
	trail.Record `json:",inline"`
	// Places has the documents that the call concerned, and its notebooks of which no document could be named.
	Places []places.Place `json:"places"`
	Causes []Cause        `json:"causes,omitempty"`
	// WriteStatus is the present status of the call's write, while the undo store holds it.
	WriteStatus change.Status `json:"write_status,omitzero"`
	// Interrupted marks a pending write that will never be finished, since the gateway has stopped since.
	Interrupted bool `json:"interrupted,omitzero"`
}

// Cause is an audit.Reason with its place named.
type Cause struct {
	Kind    audit.ReasonKind  `json:"kind"`
	Place   string            `json:"place,omitzero"`
	Missing audit.Permissions `json:"missing,omitzero"`
}

// Unspecified is the kind of a denial from the first release, which did not record whether the rule or the grant fell short.
const Unspecified audit.ReasonKind = "unspecified"

// subject is what a call or a write concerned.
type subject struct {
	// blocks are documents, or in older records any blocks.
	blocks    []string
	notebooks []audit.Finding
}

func (s *subject) addBlock(id string) {
	isNotebook := slices.ContainsFunc(s.notebooks, func(notebook audit.Finding) bool { return notebook.ID == id })
	if id != "" && !isNotebook && !slices.Contains(s.blocks, id) {
		s.blocks = append(s.blocks, id)
	}
}

func (s subject) firstBlocks() []string { return s.blocks[:min(len(s.blocks), maxNamed)] }

// subjectOfWrite leaves out what the write only needed to stay in place, such as the parent of a new document.
func subjectOfWrite(write change.Record) (s subject) {
	if write.NotebookID != "" {
		s.notebooks = []audit.Finding{{ID: write.NotebookID}}
	}
	s.addBlock(write.DocumentID)
	for _, need := range write.Needs {
		if need.Use != change.Stays {
			s.addBlock(audit.Place(need.At).DocumentID())
		}
	}
	return s
}

// subjectOf also gives the call's write, which is zero if there is none.
func (r Reader) subjectOf(record trail.Record) (s subject, write change.Record) {
	if record.OperationID != "" {
		write, _ = r.Write(record.OperationID) // A record that is no longer kept adds nothing.
		s = subjectOfWrite(write)
	}
	if len(record.Notebooks) > 0 {
		s.notebooks = record.Notebooks
	}
	switch {
	case len(s.blocks) > 0, record.Change != nil && record.Change.Token != nil:
	case len(record.Documents) > 0:
		s.blocks = record.Documents
	default:
		for _, id := range record.Targets {
			s.addBlock(id)
		}
	}
	return s, write
}

// naming is one lookup's names, with the undo store's for documents that are gone.
type naming struct {
	places.Names
	deletedPath func(string) (string, bool)
}

func (r Reader) lookUp(ctx context.Context, ids []string) naming {
	if r.Kernel == nil {
		return naming{deletedPath: r.DeletedPaths()}
	}
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	return naming{places.LookUp(ctx, r.Kernel, ids), r.DeletedPaths()}
}

// document also gives the id of its notebook. For a deleted one that is known only if the call concerned no other.
func (n naming) document(blockID string, notebooks []audit.Finding) (place places.Place, notebookID string, found bool) {
	if place, at, found := n.Document(blockID); found {
		return place, at.Notebook, true
	}
	titlePath, found := n.deletedPath(blockID)
	place = places.Place{ID: blockID, Title: path.Base(titlePath), Path: titlePath, Deleted: n.Unknown(blockID)}
	if len(notebooks) == 1 {
		notebookID = notebooks[0].ID
		place.Path = n.Notebook(notebookID, notebooks[0].Name).Path + titlePath
	}
	return place, notebookID, found
}

func (n naming) placesOf(s subject) []places.Place {
	named, covered := []places.Place{}, map[string]bool{}
	for _, id := range s.firstBlocks() {
		if place, notebookID, found := n.document(id, s.notebooks); found && !covered[place.ID] {
			named, covered[place.ID], covered[notebookID] = append(named, place), true, true
		}
	}
	for _, notebook := range s.notebooks {
		if !covered[notebook.ID] {
			named = append(named, n.Notebook(notebook.ID, notebook.Name))
		}
	}
	return named
}

// label names the notebook or page that a rule or a grant names.
func (n naming) label(id string, notebooks []audit.Finding) string {
	if at := slices.IndexFunc(notebooks, func(notebook audit.Finding) bool { return notebook.ID == id }); at >= 0 {
		return n.Notebook(id, notebooks[at].Name).Path
	}
	if place, _, found := n.document(id, notebooks); found {
		return place.Path
	}
	return n.Notebook(id, "").Path
}

func (n naming) causesOf(record trail.Record) (causes []Cause) {
	for _, reason := range record.Reasons {
		cause := Cause{Kind: reason.Kind, Missing: reason.Missing}
		if reason.ID != "" {
			cause.Place = n.label(reason.ID, record.Notebooks)
		}
		causes = append(causes, cause)
	}
	if len(causes) > 0 {
		return causes
	}
	for _, notebook := range record.Notebooks {
		if notebook.Missing != audit.None {
			causes = append(causes, Cause{Unspecified, n.label(notebook.ID, record.Notebooks), notebook.Missing})
		}
	}
	if record.Code == string(problem.NotOffered) {
		causes = append(causes, Cause{Kind: audit.NotOffered})
	}
	return causes
}

// Describe names what the records concern. It always gives an entry for each; the error says why titles are missing.
func (r Reader) Describe(ctx context.Context, records []trail.Record) ([]Entry, error) {
	entries, subjects := make([]Entry, len(records)), make([]subject, len(records))
	if len(records) == 0 {
		return entries, nil
	}
	var ids []string
	for i, record := range records {
		s, write := r.subjectOf(record)
		subjects[i], entries[i] = s, Entry{Record: record, WriteStatus: write.Status}
		ids = append(ids, s.firstBlocks()...)
		for _, reason := range record.Reasons {
			ids = append(ids, reason.ID)
		}
	}
	names := r.lookUp(ctx, ids)
	for i := range entries {
		entries[i].Places, entries[i].Causes = names.placesOf(subjects[i]), names.causesOf(records[i])
	}
	return entries, names.Err
}

// PlacesOf names what each write concerns.
func (r Reader) PlacesOf(ctx context.Context, writes []change.Record) [][]places.Place {
	var ids []string
	for _, write := range writes {
		ids = append(ids, subjectOfWrite(write).firstBlocks()...)
	}
	names, named := r.lookUp(ctx, ids), make([][]places.Place, len(writes))
	for i, write := range writes {
		named[i] = names.placesOf(subjectOfWrite(write))
	}
	return named
}

// WriteOf gives the least record of a write that the log has and the undo store has dropped.
func WriteOf(record trail.Record) change.Record {
	write := change.Record{ID: record.OperationID, Tool: record.Operation, AgentName: record.Agent, Time: record.Time, Status: change.Done}
	if len(record.Notebooks) > 0 {
		write.NotebookID = record.Notebooks[0].ID
	}
	write.DocumentID = cmp.Or(slices.Concat(record.Documents, record.Targets)...)
	return write
}
