package policy

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gatewayd/audit"
)

const (
	saveAttempts    = 20
	sidecarPatience = time.Second
)

// ErrConflict says that what the caller meant to change has changed since it was read.
var ErrConflict = errors.New("the config was changed meanwhile: read it again and retry")

// version is what a save is to make of the file.
type version struct {
	accepted
	// connection, if set, replaces the address and token of SiYuan.
	connection *Connection
	// limit is set when the version only narrows that one rule, which must then work on a full disk too.
	limit *audit.Rule
}

// update applies plan to the file as it stands, and plans again if an editor saves in between.
// plan gets the version in force, and reports whether it has changed it.
func (s *Store) update(source audit.Source, plan func(current *Snapshot, next *version) (bool, error)) error {
	return s.exclusively(func() error {
		for range saveAttempts {
			j, err := s.catchUp()
			if err != nil {
				return err
			}
			next := version{accepted: s.Current().accepted}
			if changed, err := plan(s.Current(), &next); err != nil || !changed {
				return err
			}
			err = s.save(j, next, source)
			if _, noRoom := errors.AsType[storageError](err); noRoom && next.limit != nil && s.markLimit(*next.limit) == nil {
				_, err = s.catchUp()
			}
			switch {
			case err == nil:
				return nil
			case !errors.Is(err, ErrConflict):
				return fmt.Errorf("cannot save %s: %w", s.path, err)
			}
		}
		return ErrConflict
	})
}

// storageError is a save that failed in the file system, as on a full disk.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

// save writes a version that the owner asked for. Its intent is on disk first, so that no change goes unlogged.
func (s *Store) save(j *configJournal, next version, source audit.Source) error {
	limits := s.limits()
	err := s.write(next, func(etag string) error {
		j.Intent = intent{etag, source}
		return j.save()
	})
	if err == nil {
		removeMarkers(limits)
		_ = s.account(j, nil) // It reports its own fault, and the change is in force.
	}
	return err
}

// repair writes the rules in force into a file that says otherwise, after a slip or a full disk.
// They are only ever narrower than the file's, so it need not wait for the journal.
func (s *Store) repair(limited bool) error {
	current := s.Current()
	if current.matchesFile() {
		return nil
	}
	next := version{accepted: current.accepted}
	if limited {
		next.Revision++
	}
	if err := s.write(next, func(string) error { return nil }); err != nil {
		return fmt.Errorf("narrower rules are in force than %s says, and it cannot be saved: %w", s.path, err)
	}
	return nil
}

// write saves next and puts it into force. announce gets the new file's ETag first, and may call it off.
func (s *Store) write(next version, announce func(etag string) error) error {
	target, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	if err := checkWritable(target); err != nil {
		return err
	}
	base := s.Current()
	next.Revision = max(next.Revision, 1)
	text := base.edited(next)
	if len(text) > maxFileBytes {
		return fmt.Errorf("it would grow past %d MiB", maxFileBytes>>20)
	}
	file, err := parse(s.path, text, s.validate)
	if err != nil {
		return err
	}
	release, err := lockFile(target+".lock", sidecarPatience)
	if err != nil {
		return storageError{err}
	}
	defer release()

	if err := announce(file.ETag); err != nil {
		return storageError{err}
	}
	// Editors take no lock, so look once more at the last moment.
	err = replaceFile(target, text, func() error {
		if now, err := readFile(s.path); err != nil || !bytes.Equal(now, base.text) {
			return ErrConflict
		}
		return nil
	})
	if errors.Is(err, ErrConflict) {
		return err
	} else if err != nil {
		return storageError{err}
	}
	verdict, err := next.judge(file, true)
	s.publish(file.with(verdict))
	return err
}

// create writes the first config, unless one appears meanwhile.
func (s *Store) create() error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	release, err := lockFile(s.path+".lock", sidecarPatience)
	if err != nil {
		return err
	}
	defer release()
	err = replaceFile(s.path, []byte(firstConfig), func() error {
		if _, err := os.Lstat(s.path); !isMissing(err) {
			return ErrConflict
		}
		return nil
	})
	if errors.Is(err, ErrConflict) {
		return nil
	}
	return err
}
