package policy

import (
	"bytes"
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
  "notebooks": [],
  "revision": 1
}
`

// Config sets up a Store. The callbacks run one at a time, and must not change the Store.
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
	// lastJournal is the journal as this process last read or saved it. mu guards it.
	lastJournal []byte
}

// configHistory is what the state folder remembers of config files. It holds no secret.
type configHistory struct {
	// Path is the file that was accepted; it is empty before the first use.
	Path string `json:"path"`
	accepted
	// HadRules has a key for every file that was ever used.
	HadRules map[string]bool `json:"had_rules"`
}

type configJournal = journal[configHistory]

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
	return s.read(j, s.limits())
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
		snapshot, err := s.read(j, s.limits())
		if isMissing(err) {
			if err := s.create(); err != nil {
				return fmt.Errorf("cannot create %s: %w", s.path, err)
			}
			snapshot, err = s.read(j, s.limits())
		}
		if err != nil {
			return err
		}
		s.current.Store(snapshot)
		s.repairAndAccount(j, s.limits())
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A repair above is part of the first version, and the caller is not yet ready to hear of it.
	s.onReload = config.OnReload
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

// read judges the file as it stands, in the light of what it held before. j is nil when the journal is damaged.
func (s *Store) read(j *configJournal, limits []marker) (*Snapshot, error) {
	if j == nil {
		j = &configJournal{}
	}
	hadRules, known := j.Seen.HadRules[s.path]
	current := s.Current()
	var before accepted
	if current != nil {
		before, known, hadRules = current.accepted, true, len(current.Rules.All()) > 0
	}
	// A journal that another process has saved is newer than what this one remembers.
	if j.Seen.Path == s.path && (current == nil || !bytes.Equal(j.stored, s.lastJournal)) {
		before = j.Seen.accepted
	}

	text, err := readFile(s.path)
	if isMissing(err) {
		if _, err := os.Readlink(s.path); err == nil {
			return nil, &Error{Path: s.path, Problem: "this link leads to a file that does not exist"}
		}
		if known {
			return nil, &Error{Path: s.path, Problem: "the file is gone: " + startAgain}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	file := current
	if current == nil || !bytes.Equal(text, current.text) {
		if file, err = parse(s.path, text, s.validate); err != nil {
			return nil, err
		}
		if hadRules && file.tree.Find("/"+notebooksKey) == nil {
			return nil, &Error{Path: s.path, Problem: `the "notebooks" list is gone: ` + startAgain}
		}
	}
	verdict, err := before.judge(file, j.Intent.Digest == file.ETag)
	if slip, found := errors.AsType[*Error](err); found {
		slip.Path = s.path
		return nil, slip
	}
	// A marker's rule is missing from the file because it could not be saved, which is no slip.
	verdict.Notices = slices.DeleteFunc(verdict.Notices, func(notice Notice) bool { return limitOn(limits, notice.Rule.ID) != nil })
	verdict.Rules, s.lastJournal = withLimits(verdict.Rules, limits), j.stored
	return file.with(verdict), nil
}

// reload puts the file into force without the journal's lock, and so saves nothing.
func (s *Store) reload() error {
	text, _ := readFile(s.path)
	j, _ := readJournal[configHistory](s.journalPath)
	if now, _ := readFile(s.path); !bytes.Equal(now, text) {
		return nil // The journal may belong to either version. The next poll sees them agree.
	}
	return s.apply(j, s.limits())
}

// apply puts the file into force if it is valid.
func (s *Store) apply(j *configJournal, limits []marker) error {
	next, err := s.read(j, limits)
	if err == nil {
		s.publish(next)
	}
	s.report(&s.reloadFault, err)
	return err
}

func (s *Store) publish(next *Snapshot) {
	old := s.current.Swap(next)
	for _, notice := range next.Notices {
		if !slices.Contains(old.Notices, notice) {
			s.logger.Warn("a slip in the config did not widen access", "slip", notice.Kind, "id", notice.Rule.ID, "stays", settingIn(notice.Rule).String())
		}
	}
	if old.ETag != next.ETag && s.onReload != nil {
		s.onReload(old, next)
	}
}

// catchUp reloads the file and accounts for it. The caller holds the journal's lock.
func (s *Store) catchUp() (*configJournal, error) {
	j, journalErr := readJournal[configHistory](s.journalPath)
	if journalErr == nil && j.Seen.Path == "" {
		s.note(j, nil) // The journal was deleted: go on from the rules in force.
	}
	limits := s.limits()
	err := s.apply(j, limits)
	switch {
	case journalErr != nil:
		s.report(&s.journalFault, journalErr)
	case err != nil:
		// A command may have got further than the rules in force, so there is nothing to compare.
		s.report(&s.journalFault, j.handOver(s.onChange))
	default:
		s.repairAndAccount(j, limits)
	}
	return j, cmp.Or(err, journalErr)
}

func (s *Store) repairAndAccount(j *configJournal, limits []marker) {
	// The changes are noted first, while the journal's intent still fits the file.
	s.note(j, limits)
	err := s.repair(len(limits) > 0)
	s.report(&s.repairFault, err)
	if s.account(j, limits) == nil && err == nil {
		removeMarkers(limits)
	}
}

func (s *Store) account(j *configJournal, limits []marker) error {
	s.note(j, limits)
	err := j.handOver(s.onChange)
	s.lastJournal = j.stored
	s.report(&s.journalFault, err)
	return err
}

// note brings the journal up to the version in force. The very first version is no change.
func (s *Store) note(j *configJournal, limits []marker) {
	current, seen := s.Current(), &j.Seen
	if seen.HadRules == nil {
		seen.HadRules = map[string]bool{}
	}
	seen.HadRules[s.path] = len(current.Rules.All()) > 0
	if seen.Path != "" {
		if seen.Path != s.path && !s.isDaemon() {
			return // A command on some other file changes nothing that is in force.
		}
		changes := ruleChanges(audit.NewRules(seen.Rules), current.Rules)
		for i, change := range changes {
			if limit := limitOn(limits, change.Notebook.ID); limit != nil {
				changes[i].Source = limit.source
			}
		}
		j.note(changes, current.ETag)
	}
	seen.Path, seen.accepted = s.path, current.accepted
}

// Unsaved tells why the file does not say what is in force, or gives nil.
func (s *Store) Unsaved() error {
	if fault := s.repairFault.Load(); fault != nil {
		return *fault
	}
	return nil
}
