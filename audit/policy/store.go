package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"gatewayd/audit"
)

const firstConfig = `{
  "apiUrl": "` + DefaultAPIURL + `",
  "token": "",
  "notebooks": []
}
`

// Config sets up a Store. The callbacks run one at a time, and must not call Sync or SetPermissions.
type Config struct {
	Path     string
	StateDir string
	Logger   *slog.Logger
	// Validate may refuse a version of the file before it takes effect. See Snapshot.GatewayError.
	Validate func(*Snapshot) error
	// OnChange writes changes of permissions to the audit log: pass (*trail.Log).RecordChanges. It also gets those
	// made by commands and, during Open, those made while the daemon was stopped. After an error it gets them again.
	// Only the daemon sets it. A Store without it is a command's, and leaves its changes for the daemon.
	OnChange func([]audit.Change) error
	// OnReload runs when a new version of the file has taken effect, but not for the first.
	OnReload func(old, new *Snapshot)
	// OnError runs once for each new fault after the file was first read. The fault is already logged.
	OnError func(error)
}

// Store keeps the last good version of config.json in force.
type Store struct {
	keeper
	validate func(*Snapshot) error
	onReload func(old, new *Snapshot)
	current  atomic.Pointer[Snapshot]
}

// configHistory is what the state folder remembers of config files. It holds no secret.
type configHistory struct {
	// Path is the file that Rules came from; it is empty before the first use.
	Path  string     `json:"path"`
	Rules []seenRule `json:"rules"`
	// HadRules has a key for every file that was ever used.
	HadRules map[string]bool `json:"had_rules"`
}

type seenRule struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Permissions audit.Permissions `json:"permissions"`
}

type configJournal = journal[configHistory]

func (h configHistory) rules() audit.Rules {
	list := make([]audit.Rule, len(h.Rules))
	for i, seen := range h.Rules {
		list[i] = audit.Rule{ID: seen.ID, Name: seen.Name, Permissions: seen.Permissions}
	}
	return audit.NewRules(list)
}

// Load reads a config file by itself and writes nothing. The error for a missing file is fs.ErrNotExist.
func Load(path string) (*Snapshot, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return parse(path, text)
}

// Inspect judges the file as Open would, with Validate and the state folder, and writes nothing.
// The error is fs.ErrNotExist only when Open would create the file.
func Inspect(config Config) (*Snapshot, error) {
	s, err := newStore(config)
	if err != nil {
		return nil, err
	}
	j, err := readJournal[configHistory](s.journalPath)
	if err != nil {
		return nil, err
	}
	return s.read(j.Seen)
}

func newStore(config Config) (*Store, error) {
	if config.Path == "" {
		return nil, errors.New("no config file is set")
	}
	path, err := filepath.Abs(config.Path)
	return &Store{
		keeper: keeper{
			path:        path,
			journalPath: filepath.Join(config.StateDir, "config-seen.json"),
			logger:      loggerOrDiscard(config.Logger),
			onChange:    config.OnChange,
			onError:     config.OnError,
		},
		validate: config.Validate,
		onReload: config.OnReload,
	}, err
}

// Open reads the config, which must be valid. It creates a missing one on first use only.
func Open(config Config) (*Store, error) {
	s, err := newStore(config)
	if err != nil {
		return nil, err
	}
	if err := makeStateDir(config.StateDir); err != nil {
		return nil, err
	}
	err = s.exclusively(func() error {
		j, err := readJournal[configHistory](s.journalPath)
		if err != nil {
			return err
		}
		snapshot, err := s.read(j.Seen)
		if isMissing(err) {
			if err := s.create(); err != nil {
				return fmt.Errorf("cannot create %s: %w", s.path, err)
			}
			snapshot, err = s.read(j.Seen)
		}
		if err != nil {
			return err
		}
		s.current.Store(snapshot)
		s.account(j)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Current gives the version in force. Take it once for a whole request.
func (s *Store) Current() *Snapshot { return s.current.Load() }

// Path gives the file's absolute path.
func (s *Store) Path() string { return s.path }

// Watch puts edits into force, within about half a second, until ctx ends.
func (s *Store) Watch(ctx context.Context) {
	s.poll(ctx, func(locked bool) {
		if !locked {
			_ = s.reload()
			return
		}
		_, _ = s.catchUp() // Both report their own faults.
	})
}

// read judges the file as it stands, in the light of what it held before.
func (s *Store) read(history configHistory) (*Snapshot, error) {
	hadRules, known := history.HadRules[s.path]
	var before audit.Rules
	current := s.Current()
	if current != nil {
		before, known, hadRules = current.Rules, true, len(current.Rules.List()) > 0
	} else if history.Path == s.path {
		before = history.rules()
	}

	text, err := readFile(s.path)
	if isMissing(err) {
		if _, err := os.Readlink(s.path); err == nil {
			return nil, &Error{Path: s.path, Problem: "this link leads to a file that does not exist"}
		}
		if known {
			return nil, &Error{Path: s.path, Problem: `the file is gone: restore it, or write {"notebooks": []} there to start again with R on every notebook`}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	if current != nil && slices.Equal(text, current.text) {
		return current, nil
	}
	return parse(s.path, text, func(next *Snapshot) error { return checkLostRules(next, before, hadRules) }, s.validate)
}

// checkLostRules refuses the slips that show only against the previous version.
func checkLostRules(next *Snapshot, before audit.Rules, hadRules bool) error {
	if hadRules && next.tree.Find("/notebooks") == nil {
		return errors.New(`the "notebooks" list is gone: restore it, or write "notebooks": [] to start again with R on every notebook`)
	}
	for _, old := range before.List() {
		if _, kept := next.Rules.Find(old.ID); kept {
			continue
		}
		clipped, found := findClipped(next.Rules, old.ID)
		if _, wasThere := before.Find(clipped.ID); found && !wasThere {
			entry := next.tree.Find(fmt.Sprintf("/notebooks/%d/id", slices.Index(next.Rules.List(), clipped)))
			return next.errorAt(entry, "the id %s has lost a character: write %s", clipped.ID, old.ID)
		}
	}
	return nil
}

// reload puts the file into force if it is valid.
func (s *Store) reload() error {
	next, err := s.read(configHistory{})
	if err == nil {
		s.publish(next)
	}
	s.report(&s.reloadFault, err)
	return err
}

func (s *Store) publish(next *Snapshot) {
	if old := s.current.Swap(next); old != next && s.onReload != nil {
		s.onReload(old, next)
	}
}

// catchUp reloads the file and accounts for it. The caller holds the journal's lock.
func (s *Store) catchUp() (*configJournal, error) {
	j, journalErr := readJournal[configHistory](s.journalPath)
	if journalErr == nil && j.Seen.Path == "" {
		s.note(j) // The journal was deleted: go on from the rules in force.
	}
	err := s.reload()
	switch {
	case journalErr != nil:
		s.report(&s.journalFault, journalErr)
	case err != nil:
		// A command may have got further than the rules in force, so there is nothing to compare.
		s.report(&s.journalFault, j.handOver(s.onChange))
	default:
		s.account(j)
	}
	return j, cmp.Or(err, journalErr)
}

func (s *Store) account(j *configJournal) {
	s.note(j)
	s.report(&s.journalFault, j.handOver(s.onChange))
}

// note brings the journal up to the version in force. The very first version is no change.
func (s *Store) note(j *configJournal) {
	current, seen := s.Current(), &j.Seen
	if seen.HadRules == nil {
		seen.HadRules = map[string]bool{}
	}
	seen.HadRules[s.path] = len(current.Rules.List()) > 0
	if seen.Path != "" {
		if seen.Path != s.path && !s.isDaemon() {
			return // A command on some other file changes nothing that is in force.
		}
		j.note(ruleChanges(seen.rules(), current.Rules), current.ETag)
	}
	seen.Path, seen.Rules = s.path, nil
	for _, rule := range current.Rules.List() {
		seen.Rules = append(seen.Rules, seenRule{rule.ID, rule.Name, rule.Permissions})
	}
}
