package change

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gatewayd/server/problem"
)

const (
	// HoldTime is how long a write waits for the owner.
	HoldTime = 24 * time.Hour
	// What one agent may have waiting.
	maxHeldPlans = 50
	maxHeldBytes = maxRecordBytes
)

// heldPlans keeps the writes that wait for approval. They have a folder of their own, so that no other write pushes them out.
type heldPlans struct {
	dir string

	lock    sync.Mutex
	waiting map[string]*heldPlan
	// settled is closed, and made anew, whenever a write waits no longer.
	settled chan struct{}
}

type heldPlan struct {
	// record lacks its plan, which stays on disk.
	record Record
	size   int64
}

func (h *heldPlans) path(id string) string { return filepath.Join(h.dir, id+extension) }

func (h *heldPlans) load(dir string) error {
	h.dir, h.waiting, h.settled = dir, map[string]*heldPlan{}, make(chan struct{})
	files, err := recordFiles(dir)
	for _, file := range files {
		record, readErr := readRecord(filepath.Join(dir, file.Name()), false)
		if errors.Is(readErr, errNotFound) {
			readErr = removeFile(filepath.Join(dir, file.Name()))
		} else if readErr == nil {
			h.waiting[record.ID] = &heldPlan{record, file.Size()}
		}
		err = errors.Join(err, readErr)
	}
	return err
}

// add returns once the record is on disk.
func (h *heldPlans) add(record Record) error {
	record.Format = format
	text, err := encode(record)
	if err != nil {
		return err
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	count, size := 1, int64(len(text))
	for _, other := range h.waiting {
		if other.record.AgentID == record.AgentID {
			count, size = count+1, size+other.size
		}
	}
	if count > maxHeldPlans || count > 1 && size > maxHeldBytes {
		return problem.New(problem.RateLimited,
			"you have %d writes waiting for approval, and no more of them fit; nothing was changed or held. Wait until the owner has decided on those", count-1)
	}
	if err := writeSynced(h.path(record.ID), text); err != nil {
		return storageProblem(err)
	}
	record.Plan = nil
	h.waiting[record.ID] = &heldPlan{record, int64(len(text))}
	return nil
}

// remove ends the wait. Should the file stay, the record of the outcome still counts for more.
func (h *heldPlans) remove(id string) error {
	h.lock.Lock()
	defer h.lock.Unlock()
	delete(h.waiting, id)
	close(h.settled)
	h.settled = make(chan struct{})
	return removeFile(h.path(id))
}

func (h *heldPlans) nextSettled() <-chan struct{} {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.settled
}

func (h *heldPlans) get(id string) *heldPlan {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.waiting[id]
}

// find reads a record of one agent or, for no agent id, of any.
func (h *heldPlans) find(agentID, id string) (Record, error) {
	if plan := h.get(id); plan == nil || agentID != "" && agentID != plan.record.AgentID {
		return Record{}, errNotFound
	}
	return readRecord(h.path(id), false)
}

// list gives the records without their plans, oldest first.
func (h *heldPlans) list() (records []Record) {
	h.lock.Lock()
	defer h.lock.Unlock()
	for plan := range maps.Values(h.waiting) {
		records = append(records, plan.record)
	}
	slices.SortFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	return records
}
