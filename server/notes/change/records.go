package change

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
)

// Find gives a write that caller may know of: its own or, for the owner, anyone's.
func (w *Writer) Find(caller guard.Caller, operationID string) (Record, error) {
	agentID := caller.Agent.ID
	if caller.Owner {
		agentID = ""
	}
	record, err := w.find(agentID, operationID)
	if errors.Is(err, errNotFound) || agentID == "" && !caller.Owner {
		return Record{}, problem.New(problem.NotOffered, "no operation of yours has this id; it is mistyped, has expired or is another agent's")
	}
	return record, storageProblem(err)
}

// Records lists writes, held ones included, newest first. It checks no permission.
func (w *Writer) Records(filter Filter) ([]Record, error) {
	records := slices.DeleteFunc(w.Held(), func(record Record) bool { return !filter.picks(record) })
	stored, err := w.store.list(filter)
	// A write that is approved just now is in both lists.
	stored = slices.DeleteFunc(stored, func(record Record) bool {
		return slices.ContainsFunc(records, func(held Record) bool { return held.ID == record.ID })
	})
	records = append(records, stored...)
	slices.SortFunc(records, newestFirst)
	return records[:min(len(records), cmp.Or(filter.Limit, len(records)))], storageProblem(err)
}

// UnderWay reports whether a write that has the status Started is still being applied.
func (w *Writer) UnderWay(record Record) bool {
	return record.Status == Started && w.recordLocks.users(record.ID) > 0
}

// Diff shows a write to the owner, whole and with nothing hidden.
func (w *Writer) Diff(ctx context.Context, operationID string) (string, error) {
	record, err := w.Find(guard.Caller{Owner: true}, operationID)
	if err != nil {
		return "", err
	}
	plan, err := record.plan()
	if err != nil {
		return "", err
	}
	return Viewer{Writer: w}.diff(ctx, plan, 0)
}

// deleting is a step that removes documents. It gives their title paths by id.
type deleting interface{ deletes() map[string]string }

func deletedBy(plan Plan) (paths map[string]string) {
	for _, step := range plan.Steps {
		if step, ok := step.(deleting); ok && paths == nil {
			paths = step.deletes()
		} else if ok {
			maps.Copy(paths, step.deletes())
		}
	}
	return paths
}

// deletions knows which record's file names each deleted document. The store is read when that is first asked.
type deletions struct {
	loaded  sync.Once
	records sync.Map
}

type recordKey struct{ agentID, id string }

func (d *deletions) note(record Record) {
	for id := range record.Deleted {
		d.records.Store(id, recordKey{record.AgentID, record.ID})
	}
}

// storeIn is for commands, which only read, and know nothing of the daemon's limits.
func storeIn(stateDir string) *store {
	return &store{dir: filepath.Join(stateDir, "undo"), limits: func() Limits { return Limits{MaxAge: math.MaxInt64} }}
}

// StoredRecord gives any agent's write that is no longer held, from a state folder that it only reads.
func StoredRecord(stateDir, operationID string) (Record, error) {
	return storeIn(stateDir).find("", operationID)
}

// DeletedPaths gives DeletedPath for every document, from a state folder that it only reads.
func DeletedPaths(stateDir string) (map[string]string, error) {
	records, err := storeIn(stateDir).list(Filter{})
	paths := map[string]string{}
	for _, record := range slices.Backward(records) {
		maps.Copy(paths, record.Deleted)
	}
	return paths, err
}

// DeletedPath gives the path of titles that a document had when a write removed it, while that write's record lasts.
// It is for the owner: it checks no permission.
func (w *Writer) DeletedPath(documentID string) (titlePath string, found bool) {
	w.deleted.loaded.Do(func() {
		records, _ := w.store.list(Filter{})
		for _, record := range slices.Backward(records) {
			w.deleted.note(record)
		}
	})
	if key, known := w.deleted.records.Load(documentID); known {
		record, _ := w.store.read(w.store.path(key.(recordKey).agentID, key.(recordKey).id))
		titlePath, found = record.Deleted[documentID]
	}
	return titlePath, found
}
