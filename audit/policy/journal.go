package policy

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
)

const formatVersion = 1

// journal carries changes from whichever process makes or sees them to the daemon, which alone writes the log.
// It is read and saved under its keeper's lock.
type journal[State any] struct {
	Version int `json:"version"`
	// Seen is the state up to which changes are accounted for.
	Seen State `json:"seen"`
	// Intent is saved before we write the watched file, so that the source outlives a crash.
	Intent  intent         `json:"intent,omitzero"`
	Pending []audit.Change `json:"pending,omitempty"`

	path   string
	stored []byte
}

type intent struct {
	Digest string       `json:"digest"`
	Source audit.Source `json:"source"`
}

func readJournal[State any](path string) (*journal[State], error) {
	data, err := os.ReadFile(path)
	if isMissing(err) {
		return &journal[State]{Version: formatVersion, path: path}, nil
	}
	if err != nil {
		return nil, err
	}
	j := &journal[State]{path: path, stored: data}
	if err := decodeVersioned(data, j); err != nil {
		return nil, fmt.Errorf("%s: %w; restore it, or check the permissions and tokens and then delete it", path, err)
	}
	return j, nil
}

// decodeVersioned reads one of our own files. It looks at the version first, to name the real cause.
func decodeVersioned(data []byte, into any) error {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return fmt.Errorf("the file is damaged: %w", err)
	}
	if header.Version != formatVersion {
		return fmt.Errorf("the file has format version %d, and this gatewayd reads version %d", header.Version, formatVersion)
	}
	if err := json.Unmarshal(data, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("the file is damaged: %w", err)
	}
	return nil
}

func encodeVersioned(value any) ([]byte, error) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// note queues the changes that led to the content with this digest.
func (j *journal[State]) note(changes []audit.Change, digest string) {
	source := audit.SourceFile
	if j.Intent.Digest == digest {
		source = j.Intent.Source
	}
	j.Intent = intent{}
	for _, change := range changes {
		change.ID, change.Time = rand.Text(), time.Now().UTC()
		if change.Source == "" {
			change.Source = source
		}
		j.Pending = append(j.Pending, change)
	}
}

// save writes nothing when nothing changed.
func (j *journal[State]) save() error {
	data, err := encodeVersioned(j)
	if err != nil || bytes.Equal(data, j.stored) {
		return err
	}
	if err := replaceFile(j.path, data, nil); err != nil {
		return fmt.Errorf("cannot keep track of changes in the state folder: %w", err)
	}
	j.stored = data
	return nil
}

// handOver gives the saved pending changes to record, and forgets them once it has succeeded.
func (j *journal[State]) handOver(record func([]audit.Change) error) error {
	if err := j.save(); err != nil || record == nil || len(j.Pending) == 0 {
		return err
	}
	if err := record(j.Pending); err != nil {
		return fmt.Errorf("changes are waiting for the audit log: %w", err)
	}
	j.Pending = nil
	return j.save()
}
