package policy

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"gatewayd/audit"
)

var (
	ErrUnknownToken = errors.New("the token is not known")
	ErrExpiredToken = errors.New("the token has expired")
)

// Identity is whom a token stands for. Callers must not change its Grants.
type Identity struct {
	Agent audit.Agent
	Admin bool
	// RatePerMinute is 0 for no limit.
	RatePerMinute int
}

// keyring is an immutable set of the tokens in force.
type keyring struct {
	agentToken, adminToken string
	agents                 []storedAgent
	byHash                 map[[sha256.Size]byte]key
}

type key struct {
	identity Identity
	expires  time.Time
}

func newKeyring(agentToken, adminToken string, agents []storedAgent) *keyring {
	byHash := map[[sha256.Size]byte]key{
		sha256.Sum256([]byte(agentToken)): {identity: Identity{Agent: audit.Agent{ID: DefaultName, Name: DefaultName}}},
		sha256.Sum256([]byte(adminToken)): {identity: Identity{Agent: audit.Agent{ID: AdminName, Name: AdminName}, Admin: true}},
	}
	for _, agent := range agents {
		hash, _ := agent.hash()
		named := audit.Agent{ID: agent.ID, Name: agent.Name, Named: true, Grants: agent.Grants, Ask: agent.Ask}
		byHash[hash] = key{Identity{Agent: named, RatePerMinute: agent.RatePerMinute}, agent.Expires}
	}
	return &keyring{agentToken, adminToken, agents, byHash}
}

// Authenticate takes no lock. It compares only hashes, so its timing says nothing about a secret.
// With an error comes an Identity that may do nothing, whose name suits the log: anonymous, or the expired token's.
func (t *Tokens) Authenticate(token string) (Identity, error) {
	found, known := t.ring.Load().byHash[sha256.Sum256([]byte(token))]
	switch {
	case !known:
		return Identity{Agent: audit.Agent{Name: AnonymousName, Named: true}}, ErrUnknownToken
	case found.expired():
		return Identity{Agent: audit.Agent{Name: found.identity.Agent.Name, Named: true}}, ErrExpiredToken
	}
	return found.identity, nil
}

// Find gives the identity of the token with this agent id, unless it is revoked or has expired.
func (t *Tokens) Find(agentID string) (Identity, bool) {
	for _, found := range t.ring.Load().byHash {
		if found.identity.Agent.ID == agentID && !found.expired() {
			return found.identity, true
		}
	}
	return Identity{Agent: audit.Agent{Name: AnonymousName, Named: true}}, false
}

func (k key) expired() bool { return !k.expires.IsZero() && !time.Now().Before(k.expires) }

// newSecret has a prefix by which people and secret scanners can tell what it is.
func newSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// builtinToken is the default agent's token or the admin's.
type builtinToken struct {
	name, variable, prefix string
	// given comes from the environment, and wins over the file at path.
	given, path string
}

// load generates a token that is missing, if the caller holds the lock.
func (b builtinToken) load(locked bool) (string, error) {
	token := b.given
	if token == "" {
		data, err := readFile(b.path)
		if isMissing(err) && locked {
			data = []byte(newSecret(b.prefix) + "\n")
			err = replaceFile(b.path, data, nil)
		}
		if err != nil {
			return "", fmt.Errorf("the %s token: %w", b.name, err)
		}
		token = strings.TrimPrefix(string(data), byteOrderMark)
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold one token of printable ASCII with no spaces; remove it to have one generated", b.origin())
	}
	return token, nil
}

func (b builtinToken) origin() string {
	if b.given != "" {
		return b.variable
	}
	return b.path
}

func (b builtinToken) source() audit.Source {
	if b.given != "" {
		return audit.SourceEnvironment
	}
	return audit.SourceFile
}
