package policy

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
)

const (
	saveAttempts    = 5
	sidecarPatience = time.Second
)

// ErrConflict says that the file changed after the caller read it.
var ErrConflict = errors.New("the config was changed meanwhile: read it again and retry")

// Sync writes in the notebooks that the file does not list, with R, and updates changed names.
// When there are none it takes no lock and does no I/O. After an error the rules in force still hold.
func (s *Store) Sync(live []audit.Notebook) error {
	if len(outOfDate(s.Current().Rules, live)) == 0 {
		return nil
	}
	return s.update(audit.SourceSync, func(current *Snapshot) ([]audit.Rule, error) {
		return outOfDate(current.Rules, live), nil
	})
}

func outOfDate(rules audit.Rules, live []audit.Notebook) (updates []audit.Rule) {
	taken := map[string]bool{}
	for _, notebook := range live {
		rule, listed := rules.Find(notebook.ID)
		// An id that the file cannot hold would make the file invalid.
		if listed && rule.Name == notebook.Name || !IsNotebookID(notebook.ID) || taken[notebook.ID] {
			continue
		}
		taken[notebook.ID] = true
		if !listed {
			rule.Permissions = audit.Read
			clipped, found := findClipped(rules, notebook.ID)
			if found && !slices.ContainsFunc(live, func(n audit.Notebook) bool { return n.ID == clipped.ID }) {
				rule.Permissions &= clipped.Permissions // The owner meant this notebook.
			}
		}
		rule.ID, rule.Name = notebook.ID, notebook.Name
		updates = append(updates, rule)
	}
	return updates
}

// SetPermissions saves one notebook's permissions and puts them into force. An empty name keeps the listed one.
// ifMatch, unless empty, is the ETag that the file must still have.
func (s *Store) SetPermissions(notebook audit.Notebook, p audit.Permissions, ifMatch string) error {
	if !IsNotebookID(notebook.ID) {
		return fmt.Errorf("%q is not a notebook id %s", notebook.ID, notebookIDForm)
	}
	return s.update(s.ownSource(), func(current *Snapshot) ([]audit.Rule, error) {
		if ifMatch != "" && strings.Trim(ifMatch, `"`) != current.ETag {
			return nil, ErrConflict
		}
		old, _ := current.Rules.Find(notebook.ID)
		rule := audit.Rule{ID: notebook.ID, Name: notebook.Name, Permissions: p}
		if rule.Name == "" {
			rule.Name = old.Name
		}
		if rule == old {
			return nil, nil
		}
		return []audit.Rule{rule}, nil
	})
}

// update applies plan to the file as it stands, and plans again if an editor saves in between.
func (s *Store) update(source audit.Source, plan func(*Snapshot) ([]audit.Rule, error)) error {
	return s.exclusively(func() error {
		for range saveAttempts {
			j, err := s.catchUp()
			if err != nil {
				return err
			}
			rules, err := plan(s.Current())
			if err != nil || len(rules) == 0 {
				return err
			}
			switch err := s.save(j, rules, source); {
			case err == nil:
				return nil
			case !errors.Is(err, ErrConflict):
				return fmt.Errorf("cannot save %s: %w", s.path, err)
			}
		}
		return ErrConflict
	})
}

func (s *Store) save(j *configJournal, rules []audit.Rule, source audit.Source) error {
	target, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	if err := checkWritable(target); err != nil {
		return err
	}
	base := s.Current()
	text := base.withRules(rules)
	if bytes.Equal(text, base.text) {
		return nil
	}
	if len(text) > maxFileBytes {
		return fmt.Errorf("it would grow past %d MiB", maxFileBytes>>20)
	}
	next, err := parse(s.path, text, s.validate)
	if err != nil {
		return err
	}
	release, err := lockFile(target+".lock", sidecarPatience)
	if err != nil {
		return err
	}
	defer release()

	j.Intent = intent{next.ETag, source}
	if err := j.save(); err != nil {
		return err
	}
	// Editors take no lock, so look once more at the last moment.
	err = replaceFile(target, text, func() error {
		if now, err := readFile(s.path); err != nil || !bytes.Equal(now, base.text) {
			return ErrConflict
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.publish(next)
	s.account(j)
	return nil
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
