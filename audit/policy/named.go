package policy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
)

// NewAgent describes a named token to be made.
type NewAgent struct {
	Name   string
	Grants audit.Grants
	// Ask has the letters whose use waits for the owner's approval.
	Ask audit.Permissions
	// Expires is zero for never, RatePerMinute for no limit.
	Expires       time.Time
	RatePerMinute int
}

// Check gives the error that Add would give for the agent in itself.
func (a NewAgent) Check() error {
	if !a.Expires.IsZero() && !a.Expires.After(time.Now()) {
		return ErrExpiryPassed
	}
	return checkAgent(audit.TokenInfo{Name: a.Name, Grants: a.Grants, Ask: a.Ask, RatePerMinute: a.RatePerMinute})
}

// Add makes a named token. Only its hash is kept, so the secret cannot be shown again.
func (t *Tokens) Add(agent NewAgent) (secret string, err error) {
	if err := agent.Check(); err != nil {
		return "", err
	}
	secret = newSecret("gwd_")
	added := storedAgent{
		TokenInfo: audit.TokenInfo{
			ID: strings.ToLower(rand.Text()), Name: agent.Name, Grants: agent.Grants, Ask: agent.Ask,
			Created: time.Now().UTC().Truncate(time.Second), Expires: agent.Expires.UTC(), RatePerMinute: agent.RatePerMinute,
		},
		SHA256: digest([]byte(secret)),
	}
	err = t.update(func(agents []storedAgent, _ *tokenHistory) ([]storedAgent, error) {
		if at := indexOfName(agents, agent.Name); at >= 0 {
			return nil, fmt.Errorf("%w: change %q with `gatewayd token set`, or choose another", ErrNameTaken, agents[at].Name)
		}
		return append(agents, added), nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// Set changes a named agent and keeps its token. edit gets the agent as it is now, and may change its
// Grants, Ask, Expires and RatePerMinute. id, unless empty, is the ID that the agent of that name must have.
// A change that only takes grants away or adds ask letters holds even when the disk is full.
func (t *Tokens) Set(name, id string, edit func(*audit.TokenInfo) error) (changed audit.TokenInfo, err error) {
	var old audit.TokenInfo
	err = t.update(func(agents []storedAgent, _ *tokenHistory) ([]storedAgent, error) {
		at, err := t.findNamed(agents, name, id)
		if err != nil {
			return nil, err
		}
		old = agents[at].TokenInfo
		changed = old
		changed.Grants = audit.Grants{}
		maps.Copy(changed.Grants, old.Grants)
		if err := edit(&changed); err != nil {
			return nil, err
		}
		changed.ID, changed.Name, changed.Created, changed.Expires = old.ID, old.Name, old.Created, changed.Expires.UTC()
		if !changed.Expires.Equal(old.Expires) && !changed.Expires.IsZero() && !changed.Expires.After(time.Now()) {
			return nil, ErrExpiryPassed
		}
		agents[at].TokenInfo = changed
		return agents, checkAgent(changed)
	})
	if _, noRoom := errors.AsType[storageError](err); noRoom && t.markNarrowed(old, changed) {
		err = t.refresh()
	}
	return changed, err
}

// Revoke ends a named token for good, even when the disk is full.
func (t *Tokens) Revoke(name string) error { return t.RevokeID(name, "") }

// RevokeID is Revoke, but spares a later agent of the same name. An empty id stands for any.
func (t *Tokens) RevokeID(name, id string) error {
	var hash string
	err := t.update(func(agents []storedAgent, history *tokenHistory) ([]storedAgent, error) {
		at, err := t.findNamed(agents, name, id)
		if err != nil {
			return nil, err
		}
		hash = agents[at].SHA256
		history.Revoked = append(history.Revoked, hash)
		return slices.Delete(agents, at, at+1), nil
	})
	if err == nil || hash == "" || t.mark(revokedMarker, hash) != nil {
		return err
	}
	return t.refresh()
}

func (t *Tokens) findNamed(agents []storedAgent, name, id string) (int, error) {
	for _, builtin := range []builtinToken{t.agent, t.admin} {
		if name == builtin.name {
			return 0, fmt.Errorf("%w: the %s token has no grants; to replace it, delete %s or change %s", ErrInvalidAgent, name, builtin.path, builtin.variable)
		}
	}
	at := indexOfName(agents, name)
	if at < 0 || id != "" && agents[at].ID != id {
		return 0, fmt.Errorf("%w: %q", ErrNoSuchAgent, name)
	}
	return at, nil
}

func (t *Tokens) update(plan func([]storedAgent, *tokenHistory) ([]storedAgent, error)) error {
	return t.exclusively(func() error {
		j, err := t.catchUp(true)
		if err != nil {
			return err
		}
		agents, err := plan(slices.Clone(t.ring.Load().agents), &j.Seen)
		if err != nil {
			return err
		}
		if err := t.save(j, agents, t.ownSource()); err != nil {
			return storageError{fmt.Errorf("cannot save %s: %w", t.path, err)}
		}
		_, err = t.catchUp(true)
		return err
	})
}

func (t *Tokens) save(j *tokenJournal, agents []storedAgent, source audit.Source) error {
	data, err := encodeVersioned(agentsFile{formatVersion, agents})
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("it would grow past %d MiB", maxFileBytes>>20)
	}
	j.Intent = intent{digest(data), source}
	if err := j.save(); err != nil {
		return err
	}
	return replaceFile(t.path, data, nil)
}
