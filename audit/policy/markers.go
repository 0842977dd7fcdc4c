package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatewayd/audit"
)

// A marker is an empty file in the state folder whose name takes access away. It needs no room on a full disk,
// reaches the daemon from a command, and outlives a restart. It is removed once the real files say the same.
type marker struct {
	path   string
	source audit.Source
	fields []string
}

const (
	revokedMarker = "revoked"
	limitMarker   = "limit"
	agentMarker   = "narrowed"
	// askField stands in an agent's marker where a grant's id would.
	askField = "ask"
)

// mark leaves a marker. No field may hold a dot.
func (k *keeper) mark(kind string, fields ...string) error {
	dir := filepath.Dir(k.journalPath)
	path := filepath.Join(dir, strings.Join(append([]string{kind, string(k.ownSource())}, fields...), "."))
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	inheritOwner(path, dir)
	syncFolder(dir)
	k.marked.Store(true)
	return nil
}

// markers lists those of a kind that have this many fields.
func (k *keeper) markers(kind string, fields int) (found []marker) {
	dir := filepath.Dir(k.journalPath)
	entries, _ := os.ReadDir(dir) // A folder that cannot be read fails the journal too, and that is reported.
	for _, entry := range entries {
		if parts := strings.Split(entry.Name(), "."); parts[0] == kind && len(parts) == 2+fields {
			found = append(found, marker{filepath.Join(dir, entry.Name()), audit.Source(parts[1]), parts[2:]})
		}
	}
	return found
}

func removeMarkers(markers []marker) {
	for _, done := range markers {
		_ = os.Remove(done.path) // One that stays only keeps access narrow.
	}
}

func (s *Store) markLimit(rule audit.Rule) error {
	return s.mark(limitMarker, listOf(rule), rule.ID, rule.Permissions.String(), rule.Ask.String())
}

func (s *Store) limits() []marker { return s.markers(limitMarker, 4) }

// limit gives the rule that a limit marker stands for. Letters that cannot be read are NONE.
func (m marker) limit() audit.Rule {
	permissions, _ := audit.ParsePermissions(m.fields[2])
	ask, _ := audit.ParsePermissions(m.fields[3])
	return audit.Rule{ID: m.fields[1], Document: m.fields[0] == documentsKey, Permissions: permissions, Ask: ask}
}

// limitOn gives nil when no marker names id.
func limitOn(limits []marker, id string) *marker {
	for _, one := range limits {
		if one.limit().ID == id {
			return &one
		}
	}
	return nil
}

// withLimits narrows rules by the markers.
func withLimits(rules []audit.Rule, limits []marker) []audit.Rule {
	for _, one := range limits {
		old, limit := audit.NewRules(rules), one.limit()
		if was, listed := old.Find(limit.ID); listed {
			limit.Name, limit.Document = was.Name, was.Document
		}
		rules = withRule(rules, narrowed(limit, old))
	}
	return rules
}

// markNarrowed reports whether next only takes away from old, and markers now say so. A grant that next drops
// becomes NONE, since without it a page could inherit more.
func (t *Tokens) markNarrowed(old, next audit.TokenInfo) bool {
	for id, permissions := range next.Grants {
		if was, granted := old.Grants[id]; !granted || !was.Has(permissions) {
			return false
		}
	}
	if !next.Ask.Has(old.Ask) || !next.Expires.Equal(old.Expires) || next.RatePerMinute != old.RatePerMinute {
		return false
	}
	agent := digest([]byte(old.ID))
	err := t.mark(agentMarker, agent, askField, next.Ask.String())
	for id, was := range old.Grants {
		if next.Grants[id] != was {
			err = errors.Join(err, t.mark(agentMarker, agent, id, next.Grants[id].String()))
		}
	}
	return err == nil
}

// narrowAgents applies the markers that markNarrowed left.
func narrowAgents(agents []storedAgent, markers []marker) {
	for _, one := range markers {
		at := slices.IndexFunc(agents, func(agent storedAgent) bool { return digest([]byte(agent.ID)) == one.fields[0] })
		if at < 0 {
			continue
		}
		letters, _ := audit.ParsePermissions(one.fields[2])
		if id := one.fields[1]; id == askField {
			agents[at].Ask |= letters &^ audit.Read
		} else if _, granted := agents[at].Grants[id]; granted {
			agents[at].Grants[id] &= letters
		}
	}
}
