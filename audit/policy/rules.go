package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gatewayd/audit"
)

// ErrInvalidRule marks an id or ask letters that a rule cannot have.
var ErrInvalidRule = errors.New("invalid rule")

// Setting is what the config says about one notebook or page, as a caller last saw it.
type Setting struct {
	// Absent marks a page without a rule. A notebook without one counts as R.
	Absent                      bool
	Permissions, Ask, NamedOnly audit.Permissions
}

// SettingOf gives the setting of the notebook or page that subject names.
func SettingOf(rules audit.Rules, subject audit.Rule) Setting {
	if rule, listed := rules.Find(subject.ID); listed {
		return settingIn(rule)
	}
	if subject.Document {
		return Setting{Absent: true}
	}
	return Setting{Permissions: audit.Unlisted}
}

func settingIn(rule audit.Rule) Setting {
	return Setting{Permissions: rule.Permissions, Ask: rule.Ask, NamedOnly: rule.NamedOnly}
}

// differs leaves NamedOnly aside, since SetRule keeps that.
func (s *Setting) differs(now Setting) bool {
	return s != nil && (s.Absent != now.Absent || s.Permissions != now.Permissions || s.Ask != now.Ask)
}

// String gives "RW", "RWD ask D" or "no rule".
func (s Setting) String() string {
	if s.Absent {
		return "no rule"
	}
	return audit.DescribeLetters(s.Permissions, s.Ask, s.NamedOnly)
}

// SetRule saves the rule of a notebook or page and puts it into force. An empty Name keeps the listed one.
// With expected, it gives ErrConflict if that one entry has changed since. It calls no kernel,
// and a rule that only takes access away holds even when the disk is full.
// Letters that were for named agents only stay so.
func (s *Store) SetRule(rule audit.Rule, expected *Setting) error {
	return s.setRule(rule, expected, true)
}

// ReplaceRule is SetRule, but keeps nothing of the old rule's letters.
func (s *Store) ReplaceRule(rule audit.Rule) error { return s.setRule(rule, nil, false) }

func (s *Store) setRule(rule audit.Rule, expected *Setting, keepNamedOnly bool) error {
	if !IsNotebookID(rule.ID) {
		return fmt.Errorf("%w: %q is not an id %s", ErrInvalidRule, rule.ID, idForm)
	}
	if err := audit.CheckAsk(rule.Ask); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidRule, err)
	}
	return s.update(s.ownSource(), func(current *Snapshot, next *version) (bool, error) {
		old, listed := current.Rules.Find(rule.ID)
		rule := rule
		if rule.Name = cmp.Or(rule.Name, old.Name); listed {
			rule.Document = old.Document
		}
		if keepNamedOnly {
			rule.NamedOnly |= old.NamedOnly & rule.Permissions
		}
		if expected.differs(SettingOf(current.Rules, rule)) {
			return false, ErrConflict
		}
		if narrowed(rule, current.Rules) == rule {
			next.limit = &rule
		}
		next.Rules = withRule(next.Rules, rule)
		return next.setByOwner(rule.ID) || rule != old, nil
	})
}

// RemoveRule deletes an entry, so that a page inherits again and a notebook has R. expected is as for SetRule.
func (s *Store) RemoveRule(id string, expected *Setting) error {
	return s.update(s.ownSource(), func(current *Snapshot, next *version) (bool, error) {
		old, listed := current.Rules.Find(id)
		if listed && expected.differs(settingIn(old)) {
			return false, ErrConflict
		}
		next.Rules = slices.DeleteFunc(slices.Clone(next.Rules), func(rule audit.Rule) bool { return rule.ID == id })
		return next.setByOwner(id) || listed, nil
	})
}

// setByOwner makes every earlier text of the file an older one, and reports whether it ended a notice on id.
func (v *version) setByOwner(id string) bool {
	v.Revision++
	had := len(v.Notices)
	v.Notices = slices.DeleteFunc(slices.Clone(v.Notices), func(notice Notice) bool { return notice.Rule.ID == id })
	return len(v.Notices) < had
}

// withRule gives a copy of rules in which rule replaces the one of its id, or comes last.
func withRule(rules []audit.Rule, rule audit.Rule) []audit.Rule {
	rules = slices.Clone(rules)
	if at := slices.IndexFunc(rules, func(other audit.Rule) bool { return other.ID == rule.ID }); at >= 0 {
		rules[at] = rule
		return rules
	}
	return append(rules, rule)
}

// Connection says where SiYuan is. An empty field leaves the file's value alone.
type Connection struct{ APIURL, Token string }

// SetConnection saves SiYuan's address and token.
func (s *Store) SetConnection(connection Connection) error {
	return s.update(s.ownSource(), func(current *Snapshot, next *version) (bool, error) {
		next.connection = &connection
		return cmp.Or(connection.APIURL, current.APIURL) != current.APIURL || cmp.Or(connection.Token, current.Token) != current.Token, nil
	})
}

// Sync writes in the notebooks that the file does not list, with R, and updates changed names.
// When there are none it takes no lock and does no I/O. After an error the rules in force still hold.
func (s *Store) Sync(live []audit.Notebook) error {
	if updates, _ := outOfDate(s.Current().Rules, live); len(updates) == 0 {
		return nil
	}
	var notices []Notice
	err := s.update(audit.SourceSync, func(current *Snapshot, next *version) (bool, error) {
		var updates []audit.Rule
		updates, notices = outOfDate(current.Rules, live)
		for _, rule := range updates {
			next.Rules = withRule(next.Rules, rule)
		}
		next.addNotices(notices)
		return len(updates) > 0, nil
	})
	if err != nil {
		// A notebook with a mistyped id must not stay readable because the file cannot be saved.
		for _, notice := range notices {
			err = errors.Join(err, s.markLimit(notice.Rule), s.exclusively(s.reload))
		}
	}
	return err
}

func outOfDate(rules audit.Rules, live []audit.Notebook) (updates []audit.Rule, notices []Notice) {
	taken := map[string]bool{}
	for _, notebook := range live {
		rule, listed := rules.Find(notebook.ID)
		// An id that the file cannot hold would make the file invalid.
		if listed && rule.Name == notebook.Name && !rule.Document || !IsNotebookID(notebook.ID) || taken[notebook.ID] {
			continue
		}
		taken[notebook.ID] = true
		// An id that was hidden while SiYuan could not say what it is stands among the documents.
		rule.ID, rule.Name, rule.Document = notebook.ID, notebook.Name, false
		if !listed {
			if rule.Permissions = audit.Unlisted; hasMistypedEntry(rules, live, notebook.ID) {
				rule.Permissions = audit.None
				notices = append(notices, Notice{Kind: MistypedID, Rule: rule})
			}
		}
		updates = append(updates, rule)
	}
	return updates, notices
}

// hasMistypedEntry looks for an entry without R that names no notebook, and whose id is one slip away from id.
func hasMistypedEntry(rules audit.Rules, live []audit.Notebook, id string) bool {
	return slices.ContainsFunc(rules.List(), func(rule audit.Rule) bool {
		return !rule.Permissions.Has(audit.Unlisted) && withinEdits([]rune(rule.ID), []rune(id), 1) &&
			!slices.ContainsFunc(live, func(notebook audit.Notebook) bool { return notebook.ID == rule.ID })
	})
}
