package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"gatewayd/audit"
)

// TokensConfig sets up Tokens. The callbacks are as in Config, and must not change the Tokens.
type TokensConfig struct {
	StateDir string
	// AgentToken and AdminToken come from the environment. An empty one is generated once and kept in StateDir.
	AgentToken, AdminToken string
	Logger                 *slog.Logger
	OnChange               func([]audit.Change) error
	OnError                func(error)
}

// Tokens knows who may call. The daemon and commands can use one state folder at once.
type Tokens struct {
	keeper
	agent, admin builtinToken
	ring         atomic.Pointer[keyring]
	// revoked has the hash of every token that is known to be revoked. mu guards it.
	revoked map[string]bool
}

type tokenHistory struct {
	Agents []storedAgent `json:"agents"`
	// Builtin has the hashes of the default and admin tokens that the daemon last served, by name.
	Builtin map[string]string `json:"builtin"`
	// Revoked keeps an older copy of the agents file from reviving a token.
	Revoked []string `json:"revoked"`
}

type tokenJournal = journal[tokenHistory]

// OpenTokens reads the tokens, and generates the default and admin ones if need be.
func OpenTokens(config TokensConfig) (*Tokens, error) {
	dir := config.StateDir
	if err := makeStateDir(dir); err != nil {
		return nil, err
	}
	t := &Tokens{
		keeper: keeper{
			path:        filepath.Join(dir, "agents.json"),
			journalPath: filepath.Join(dir, "agents-seen.json"),
			logger:      loggerOrDiscard(config.Logger),
			onChange:    config.OnChange,
			onError:     config.OnError,
		},
		agent:   builtinToken{DefaultName, "GATEWAYD_TOKEN", "gwd_", config.AgentToken, filepath.Join(dir, "agent.token")},
		admin:   builtinToken{AdminName, "GATEWAYD_ADMIN_TOKEN", "gwd_admin_", config.AdminToken, filepath.Join(dir, "admin.token")},
		revoked: map[string]bool{},
	}
	if err := t.refresh(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tokens) refresh() error {
	return t.exclusively(func() error {
		_, err := t.catchUp(true)
		return err
	})
}

// AgentToken gives the default agent's token.
func (t *Tokens) AgentToken() string { return t.ring.Load().agentToken }

// AdminToken gives the owner's token.
func (t *Tokens) AdminToken() string { return t.ring.Load().adminToken }

// Overridden tells a command that the daemon last ran with another token for DefaultName or AdminName
// than this process has, as when only one of them has the environment variable.
func (t *Tokens) Overridden(name string) bool {
	j, err := readJournal[tokenHistory](t.journalPath)
	if err != nil || j.Seen.Builtin[name] == "" {
		return false
	}
	return j.Seen.Builtin[name] != t.builtinHashes()[name]
}

// List gives the named tokens, oldest first, expired ones included.
func (t *Tokens) List() []audit.TokenInfo {
	list := []audit.TokenInfo{}
	for _, agent := range t.ring.Load().agents {
		agent.Grants = maps.Clone(agent.Grants)
		list = append(list, agent.TokenInfo)
	}
	return list
}

// Watch puts other processes' changes into force, within about half a second, until ctx ends.
func (t *Tokens) Watch(ctx context.Context) {
	t.poll(ctx, func(locked bool) {
		_, err := t.catchUp(locked)
		t.report(&t.reloadFault, err)
	})
}

// catchUp puts the files into force and, given the lock, accounts for them.
// While the agents file or its journal is broken no named token works: the edit may have been meant to revoke one.
func (t *Tokens) catchUp(locked bool) (*tokenJournal, error) {
	old := t.ring.Load()
	agentToken, adminToken, builtinErr := t.loadBuiltin(locked)
	j, journalErr := readJournal[tokenHistory](t.journalPath)
	agents, content, agentsErr := readAgents(t.path)
	if journalErr == nil {
		for _, hash := range j.Seen.Revoked {
			t.revoked[hash] = true
		}
	}
	markers := t.markers(revokedMarker, 1)
	for _, revoked := range markers {
		t.revoked[revoked.fields[0]] = true
	}
	builtinErr = cmp.Or(builtinErr, t.checkNotNamed(t.agent, agentToken, agents), t.checkNotNamed(t.admin, adminToken, agents))
	err := cmp.Or(builtinErr, journalErr, agentsErr)
	if old == nil && err != nil {
		return nil, err
	}
	if builtinErr != nil {
		agentToken, adminToken = old.agentToken, old.adminToken
	}
	if journalErr != nil || agentsErr != nil {
		t.ring.Store(newKeyring(agentToken, adminToken, nil))
		return nil, err
	}

	agents = slices.DeleteFunc(agents, func(a storedAgent) bool { return t.revoked[a.SHA256] })
	narrowings := t.markers(agentMarker, 3)
	narrowAgents(agents, narrowings)
	t.ring.Store(newKeyring(agentToken, adminToken, agents))
	if locked {
		if len(narrowings) > 0 && t.save(j, agents, narrowings[0].source) == nil {
			removeMarkers(narrowings)
			content = j.Intent.Digest
		}
		if j.stored == nil && old != nil {
			j.Seen.Agents = old.agents // The journal was deleted: go on from the tokens in force.
		}
		t.account(j, content, markers)
	}
	return j, err
}

func (t *Tokens) loadBuiltin(locked bool) (agentToken, adminToken string, err error) {
	agentToken, agentErr := t.agent.load(locked)
	adminToken, adminErr := t.admin.load(locked)
	if err = cmp.Or(agentErr, adminErr); err == nil && agentToken == adminToken {
		err = errors.New("the agent token and the admin token are the same, so an agent could grant itself anything: change GATEWAYD_TOKEN or GATEWAYD_ADMIN_TOKEN")
	}
	return agentToken, adminToken, err
}

// checkNotNamed catches a daemon started from an agent's shell: revoking that agent would widen its token.
// A command may well run there.
func (t *Tokens) checkNotNamed(builtin builtinToken, token string, agents []storedAgent) error {
	hash := digest([]byte(token))
	if t.isDaemon() && (t.revoked[hash] || slices.ContainsFunc(agents, func(a storedAgent) bool { return a.SHA256 == hash })) {
		return fmt.Errorf("a named or revoked token cannot be the %s token: remove %s", builtin.name, builtin.origin())
	}
	return nil
}

func (t *Tokens) builtinHashes() map[string]string {
	ring := t.ring.Load()
	return map[string]string{DefaultName: digest([]byte(ring.agentToken)), AdminName: digest([]byte(ring.adminToken))}
}

func (t *Tokens) account(j *tokenJournal, content string, markers []marker) {
	agents := t.ring.Load().agents
	changes, before := agentChanges(j.Seen.Agents, agents), agentsByID(j.Seen.Agents)
	for i, change := range changes {
		// A revocation holds from the moment that its intent is saved, even if the agents file never follows.
		if change.Kind == audit.TokenRevoked && t.revoked[before[change.Token.ID].SHA256] {
			changes[i].Source = j.Intent.Source
			if at := slices.IndexFunc(markers, func(m marker) bool { return m.fields[0] == before[change.Token.ID].SHA256 }); at >= 0 {
				changes[i].Source = markers[at].source
			}
		}
	}
	// A command's environment says nothing about the tokens that the daemon serves.
	if t.isDaemon() {
		hashes := t.builtinHashes()
		for _, builtin := range []builtinToken{t.agent, t.admin} {
			if was := j.Seen.Builtin[builtin.name]; was != "" && was != hashes[builtin.name] {
				info := &audit.TokenInfo{ID: builtin.name, Name: builtin.name}
				changes = append(changes, audit.Change{Kind: audit.TokenChanged, Source: builtin.source(), Token: info})
			}
		}
		j.Seen.Builtin = hashes
	}
	j.Seen.Agents, j.Seen.Revoked = agents, slices.Sorted(maps.Keys(t.revoked))
	j.note(changes, content)
	err := j.handOver(t.onChange)
	if t.report(&t.journalFault, err); err == nil {
		removeMarkers(markers)
	}
}
