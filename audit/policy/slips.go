package policy

import (
	"slices"
	"time"

	"gatewayd/audit"
)

// noticeLifetime ends a Notice that the owner never acts on.
const noticeLifetime = 30 * 24 * time.Hour

// NoticeKind says which slip a Notice is about.
type NoticeKind string

const (
	// OlderFile is a save that was based on an older version of the file, and would have widened the rule.
	OlderFile NoticeKind = "older_file"
	// EntryLost is an entry that was deleted, commented out or given another id.
	EntryLost NoticeKind = "entry_lost"
	// MistypedID is a notebook that was first seen beside an entry with nearly its id.
	MistypedID NoticeKind = "mistyped_id"
)

// Notice tells the owner that a slip in the file would have widened access, and which Rule holds instead.
// It ends when the owner next sets that rule.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Rule audit.Rule `json:"rule"`
	Time time.Time  `json:"time"`
}

// accepted is what was made of the last version of the file. The next version is judged against it.
type accepted struct {
	// Rules are those in force. After a slip they are narrower than the file's.
	Rules []audit.Rule `json:"rules"`
	ETag  string       `json:"etag,omitzero"`
	// Revision is the highest stamp that the file has had, and Stamped whether the last good version had one.
	Revision int  `json:"revision,omitzero"`
	Stamped  bool `json:"stamped,omitzero"`
	// Unstamped has the digests of the entries as they read before the file got its stamp.
	// Only they tell that text, saved again, from a file that is written from scratch.
	Unstamped []string `json:"unstamped,omitempty"`
	Notices   []Notice `json:"notices,omitempty"`
}

// judge gives the rules that follow from a version of the file. It is ours when gatewayd itself wrote it.
func (before accepted) judge(file *Snapshot, ours bool) (accepted, error) {
	old := audit.NewRules(before.Rules)
	next := accepted{ETag: file.ETag, Revision: max(before.Revision, file.revision), Stamped: file.revision > 0}
	older := !ours && before.isNewerThan(file, old)
	var notices []Notice
	for _, rule := range file.written.All() {
		if was, listed := old.Find(rule.ID); listed && was.Document != rule.Document && !ours {
			return next, file.errorAt(file.entries[rule.ID], `%s is a %s: move its entry into the %q list`, rule.ID, was.Kind(), listOf(was))
		}
		if narrow := narrowed(rule, old); older && narrow != rule {
			rule, notices = narrow, append(notices, Notice{Kind: OlderFile, Rule: narrow})
		}
		next.Rules = append(next.Rules, rule)
	}
	for _, rule := range old.All() {
		if _, listed := file.written.Find(rule.ID); listed || ours {
			continue
		}
		if kept, needed := keptWhenLost(rule, old, file.written); needed {
			notice := Notice{Kind: EntryLost, Rule: kept}
			if older {
				notice.Kind = OlderFile
			}
			next.Rules, notices = append(next.Rules, kept), append(notices, notice)
		}
	}

	edited := !ours && file.ETag != before.ETag
	if next.Stamped = next.Stamped || older; !edited || older && file.revision == 0 {
		next.Unstamped = before.Unstamped
	}
	if !next.Stamped {
		digests := slices.Clone(next.Unstamped)
		for id := range file.entries {
			digests = append(digests, file.entryDigest(id))
		}
		next.Unstamped = slices.Compact(slices.Sorted(slices.Values(digests)))
	}
	next.Notices = before.Notices
	next.addNotices(notices)
	return next, nil
}

// isNewerThan reports whether file was based on a version from before the last change by the console or a command.
func (before accepted) isNewerThan(file *Snapshot, old audit.Rules) bool {
	if file.revision > 0 {
		return file.revision < before.Revision
	}
	return before.Stamped && slices.ContainsFunc(file.written.All(), func(rule audit.Rule) bool {
		return narrowed(rule, old) != rule && slices.Contains(before.Unstamped, file.entryDigest(rule.ID))
	})
}

// addNotices also drops those that are old, or whose rule has been changed since.
func (a *accepted) addNotices(fresh []Notice) {
	rules := audit.NewRules(a.Rules)
	a.Notices = slices.DeleteFunc(slices.Clone(a.Notices), func(notice Notice) bool {
		return SettingOf(rules, notice.Rule) != settingIn(notice.Rule) || time.Since(notice.Time) > noticeLifetime
	})
	for _, notice := range fresh {
		if !slices.ContainsFunc(a.Notices, func(n Notice) bool { return n.Rule.ID == notice.Rule.ID && n.Kind == notice.Kind }) {
			notice.Time = time.Now().UTC().Truncate(time.Second)
			a.Notices = append(a.Notices, notice)
		}
	}
}

// narrowed cuts rule down until it allows nothing that old does not, wherever its document may be.
func narrowed(rule audit.Rule, old audit.Rules) audit.Rule {
	limit, listed := old.Find(rule.ID)
	if !listed {
		limit.Permissions = audit.Unlisted
		if rule.Document && old.CanOpen(audit.Unlisted) {
			limit.Permissions = audit.None
		}
	}
	rule.Permissions &= limit.Permissions
	rule.Ask |= limit.Ask & rule.Permissions
	rule.NamedOnly |= limit.NamedOnly & rule.Permissions
	return rule
}

// keptWhenLost gives the rule that must stay when its entry has vanished, if its loss could widen anything.
// A page may lie under any other rule. It keeps no more than R, since deleting its entry may be meant to take W away.
func keptWhenLost(rule audit.Rule, others ...audit.Rules) (kept audit.Rule, needed bool) {
	if !rule.Permissions.Has(audit.Unlisted) {
		return rule, true
	}
	unasked := rule.Permissions &^ rule.Ask &^ rule.NamedOnly
	wider := func(other audit.Rule) bool { return other.ID != rule.ID && !unasked.Has(other.Permissions) }
	rule.Permissions, rule.Ask, rule.NamedOnly = audit.Unlisted, audit.None, audit.None
	return rule, rule.Document && slices.ContainsFunc(others, func(rules audit.Rules) bool { return slices.ContainsFunc(rules.All(), wider) })
}

func (s *Snapshot) entryDigest(id string) string {
	entry := s.entries[id]
	return digest(s.text[entry.StartOffset:entry.EndOffset])[:16]
}
