package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatewayd/audit"
)

// The names that no named token can take.
const (
	DefaultName   = "default"
	AdminName     = "admin"
	AnonymousName = "anonymous"
)

const maxNameLength = 40

var (
	// ErrInvalidAgent marks a name, grant, expiry or rate that cannot be used.
	ErrInvalidAgent = errors.New("invalid agent")
	// The next three are kinds of ErrInvalidAgent.
	ErrMalformedName = fmt.Errorf("%w: a name has 1 to %d of A-Z, a-z, 0-9, '.', '_' and '-', and begins with a letter or digit", ErrInvalidAgent, maxNameLength)
	ErrReservedName  = fmt.Errorf("%w: the name is reserved", ErrInvalidAgent)
	ErrExpiryPassed  = fmt.Errorf("%w: the expiry lies in the past", ErrInvalidAgent)

	ErrNameTaken   = errors.New("that name is taken")
	ErrNoSuchAgent = errors.New("no such agent")
)

// agentsFile is agents.json.
type agentsFile struct {
	Version int           `json:"version"`
	Agents  []storedAgent `json:"agents"`
}

type storedAgent struct {
	audit.TokenInfo
	SHA256 string `json:"sha256"`
}

func (a storedAgent) hash() (sum [sha256.Size]byte, ok bool) {
	decoded, err := hex.DecodeString(a.SHA256)
	copy(sum[:], decoded)
	return sum, err == nil && len(decoded) == sha256.Size && a.SHA256 == strings.ToLower(a.SHA256)
}

func (a storedAgent) equal(b storedAgent) bool {
	return a.Name == b.Name && a.SHA256 == b.SHA256 && maps.Equal(a.Grants, b.Grants) && a.Ask == b.Ask &&
		a.Expires.Equal(b.Expires) && a.RatePerMinute == b.RatePerMinute
}

func checkAgent(agent audit.TokenInfo) error {
	const punctuation = "._-"
	name := strings.ToLower(agent.Name)
	foreign := func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(punctuation, r))
	}
	switch {
	case name == "" || len(name) > maxNameLength || strings.ContainsFunc(agent.Name, foreign) || strings.IndexAny(name, punctuation) == 0:
		return ErrMalformedName
	case name == DefaultName || name == AdminName || name == AnonymousName:
		return fmt.Errorf("%w: %q", ErrReservedName, agent.Name)
	case agent.RatePerMinute < 0:
		return fmt.Errorf("%w: the rate cannot be negative", ErrInvalidAgent)
	}
	if err := audit.CheckAsk(agent.Ask); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidAgent, err)
	}
	for id := range agent.Grants {
		if !IsNotebookID(id) {
			return fmt.Errorf("%w: %q is not the id of a notebook or a document, %s", ErrInvalidAgent, id, idForm)
		}
	}
	return nil
}

// indexOfName ignores case, so that two agents cannot look alike in the log.
func indexOfName(agents []storedAgent, name string) int {
	return slices.IndexFunc(agents, func(a storedAgent) bool { return strings.EqualFold(a.Name, name) })
}

// readAgents also gives the digest of the content. A missing file holds no agents.
func readAgents(path string) ([]storedAgent, string, error) {
	data, err := readFile(path)
	if isMissing(err) {
		return nil, digest(nil), nil
	}
	if err != nil {
		return nil, "", err
	}
	agents, err := decodeAgents(data)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w; no named token works until it is mended, or deleted to revoke them all", path, err)
	}
	return agents, digest(data), nil
}

func decodeAgents(data []byte) ([]storedAgent, error) {
	var file agentsFile
	if err := decodeVersioned(data, &file); err != nil {
		return nil, err
	}
	used := map[string]bool{}
	for i, agent := range file.Agents {
		if err := checkAgent(agent.TokenInfo); err != nil {
			return nil, fmt.Errorf("agent %d: %w", i+1, err)
		}
		if _, ok := agent.hash(); !ok || agent.ID == "" || agent.ID == DefaultName || agent.ID == AdminName {
			return nil, fmt.Errorf("agent %q has no valid id or sha256", agent.Name)
		}
		for _, key := range []string{"id " + agent.ID, "name " + strings.ToLower(agent.Name), "hash " + agent.SHA256} {
			if used[key] {
				return nil, fmt.Errorf("agent %q repeats the id, name or sha256 of another", agent.Name)
			}
			used[key] = true
		}
	}
	return file.Agents, nil
}

func agentChanges(old, new []storedAgent) (changes []audit.Change) {
	add := func(kind audit.ChangeKind, agent storedAgent) {
		changes = append(changes, audit.Change{Kind: kind, Token: &agent.TokenInfo})
	}
	before, after := agentsByID(old), agentsByID(new)
	for _, agent := range old {
		if _, kept := after[agent.ID]; !kept {
			add(audit.TokenRevoked, agent)
		}
	}
	for _, agent := range new {
		if was, known := before[agent.ID]; !known {
			add(audit.TokenAdded, agent)
		} else if !was.equal(agent) {
			add(audit.TokenChanged, agent)
		}
	}
	return changes
}

func agentsByID(agents []storedAgent) map[string]storedAgent {
	byID := make(map[string]storedAgent, len(agents))
	for _, agent := range agents {
		byID[agent.ID] = agent
	}
	return byID
}
