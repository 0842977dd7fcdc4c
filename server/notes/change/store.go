package change

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gatewayd/server/problem"
)

const (
	// diskBlock is the least that a file takes, so it also bounds the number of files.
	diskBlock = 4096
	// An agent that holds no more than one part in keptShare of a full store loses nothing to make room.
	keptShare = 16
	// maxRecordBytes bounds one record, which is held in memory several times over.
	maxRecordBytes = 64 << 20
)

// Limits bound the store.
type Limits struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// store keeps the records: a folder for each agent, and in it a file for each write. Calls for one id must not overlap.
type store struct {
	dir    string
	limits func() Limits

	lock sync.Mutex
	// used is what the files took at the last sweep, and what has been reserved since.
	used  int64
	swept bool
}

// folderOf hashes the id, which comes from a file that the owner may edit.
func (s *store) folderOf(agentID string) string { return filepath.Join(s.dir, digest(agentID)) }

func (s *store) path(agentID, id string) string {
	return filepath.Join(s.folderOf(agentID), id+extension)
}

// folders lists the folder of one agent or, for no id, of all.
func (s *store) folders(agentID string) (folders []string, err error) {
	if agentID != "" {
		return []string{s.folderOf(agentID)}, nil
	}
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(s.dir, entry.Name()))
		}
	}
	return folders, err
}

// put returns once the record is on disk.
func (s *store) put(record Record) error {
	record.Format = format
	text, err := encode(record)
	if err == nil {
		err = s.reserve(record.AgentID, onDisk(int64(len(text))))
	}
	if err == nil {
		err = writeSynced(s.path(record.AgentID, record.ID), text)
	}
	return storageProblem(err)
}

// amend sets the fields of changes that are not zero. It does not wait for the disk:
// a power cut can at worst make a finished write read as one whose outcome is unknown.
func (s *store) amend(record, changes Record) error {
	text, err := encode(changes)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(record.AgentID, record.ID), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		// The write has been made, so nothing is refused here. The next record makes the room.
		s.lock.Lock()
		s.used += onDisk(info.Size()+int64(len(text))) - onDisk(info.Size())
		s.lock.Unlock()
		_, err = file.Write(text)
	}
	return errors.Join(err, file.Close())
}

// find reads a record of one agent or, for no agent id, of any. id may be any text.
func (s *store) find(agentID, id string) (Record, error) {
	if !idForm.MatchString(id) {
		return Record{}, errNotFound
	}
	// A record of format 1 that could not be moved at the start must not count as missing, or its key would be used again.
	if old, err := s.read(filepath.Join(s.dir, id+extension)); !errors.Is(err, errNotFound) && (err != nil || cmp.Or(agentID, old.AgentID) == old.AgentID) {
		return old, err
	}
	folders, err := s.folders(agentID)
	for _, folder := range folders {
		if record, err := s.read(filepath.Join(folder, id+extension)); !errors.Is(err, errNotFound) {
			return record, err
		}
	}
	return Record{}, cmp.Or(err, errNotFound)
}

func (s *store) read(path string) (Record, error) {
	record, err := readRecord(path, false)
	if err == nil && time.Since(record.Time) > s.limits().MaxAge {
		return Record{}, errNotFound
	}
	return record, err
}

// Filter picks records. Its zero fields pick all.
type Filter struct {
	AgentID, AgentName string
	Since, Before      time.Time
	Limit              int
}

func (f Filter) picks(record Record) bool {
	return (f.AgentID == "" || f.AgentID == record.AgentID) && (f.AgentName == "" || f.AgentName == record.AgentName) &&
		!record.Time.Before(f.Since) && (f.Before.IsZero() || record.Time.Before(f.Before))
}

func newestFirst(a, b Record) int { return b.Time.Compare(a.Time) }

// fileClockLag is more than a file's time can trail ours, on any file system.
const fileClockLag = 2 * time.Second

// list gives records newest first.
func (s *store) list(filter Filter) (records []Record, err error) {
	files, err := s.files(filter.AgentID)
	// A file is never older than its record, so the reading can stop at the first that is too old.
	for _, file := range slices.Backward(files) {
		if file.modified.Add(fileClockLag).Before(filter.Since) {
			break
		}
		record, err := s.read(file.path)
		if err != nil && !errors.Is(err, errNotFound) {
			return nil, err
		}
		if err == nil && filter.picks(record) {
			at, _ := slices.BinarySearchFunc(records, record, newestFirst)
			records = slices.Insert(records, at, record)
		}
		if filter.Limit > 0 && len(records) >= filter.Limit {
			records = records[:filter.Limit]
			filter.Since = records[filter.Limit-1].Time
		}
	}
	return records, err
}

type storedFile struct {
	path     string
	size     int64
	modified time.Time
}

// files lists oldest first.
func (s *store) files(agentID string) (files []storedFile, err error) {
	folders, err := s.folders(agentID)
	for _, folder := range folders {
		infos, err := recordFiles(folder)
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			files = append(files, storedFile{filepath.Join(folder, info.Name()), onDisk(info.Size()), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b storedFile) int { return a.modified.Compare(b.modified) })
	return files, err
}

func onDisk(size int64) int64 { return (size/diskBlock + 1) * diskBlock }

// requireFit refuses a record of size bytes that could never be kept.
func (s *store) requireFit(size int64) error {
	if limit := min(s.limits().MaxBytes/2, maxRecordBytes); size > limit {
		return problem.New(problem.TooLarge,
			"the record by which this write could be undone would take more than the limit of %d bytes, so nothing was changed; do it in smaller parts", limit)
	}
	return nil
}

// reserve makes room for size more bytes of an agent's.
func (s *store) reserve(agentID string, size int64) error {
	if err := s.requireFit(size); err != nil {
		return err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.swept || s.used+size > s.limits().MaxBytes {
		if err := s.sweep(s.folderOf(agentID), size); err != nil {
			return err
		}
	}
	s.used += size
	return nil
}

// tidy removes what has expired.
func (s *store) tidy() error {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.sweep("", 0)
}

// sweep removes what has expired, and makes room for more bytes in the folder own. The oldest records of own go first,
// so that one agent's writes do not push out another's. Only an agent that holds little takes from the one that holds most.
func (s *store) sweep(own string, room int64) error {
	files, err := s.files("")
	if err != nil {
		return err
	}
	_ = os.Chmod(s.dir, 0o700) // It may not exist yet, and not every file system has modes.
	limits := s.limits()
	queues, held := map[string][]storedFile{}, map[string]int64{}
	s.used, s.swept = 0, true
	for _, file := range files {
		if time.Since(file.modified) > limits.MaxAge {
			err = errors.Join(err, removeFile(file.path))
			continue
		}
		folder := filepath.Dir(file.path)
		queues[folder] = append(queues[folder], file)
		held[folder] += file.size
		s.used += file.size
	}

	// A little more than is needed goes, so that sweeps stay rare.
	share, wanted := limits.MaxBytes/keptShare, limits.MaxBytes-room
	if s.used > wanted {
		wanted -= share / 4
	}
	for s.used > wanted && err == nil {
		giver := own
		if held[own] == 0 || held[own]+room <= share {
			giver = slices.MaxFunc(slices.Collect(maps.Keys(held)), func(a, b string) int { return cmp.Compare(held[a], held[b]) })
		}
		if giver != own && held[own]+room > share && s.used+room <= limits.MaxBytes {
			break
		}
		file := queues[giver][0]
		queues[giver], held[giver], s.used = queues[giver][1:], held[giver]-file.size, s.used-file.size
		err = removeFile(file.path)
	}
	return err
}
