package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
	"gatewayd/upstream"
)

// policyConfig has no OnChange: a command leaves its changes for the daemon to log.
func (o *options) policyConfig() policy.Config {
	return policy.Config{Path: o.Config, StateDir: o.StateDir, Validate: func(snapshot *policy.Snapshot) error {
		_, err := overrides().Target(snapshot)
		return err
	}}
}

// inspect reads the config as it would be put into force, and writes nothing.
func (o *options) inspect() (*policy.Snapshot, upstream.Target, error) {
	snapshot, err := policy.Inspect(o.policyConfig())
	if errors.Is(err, fs.ErrNotExist) {
		snapshot, err = &policy.Snapshot{APIURL: policy.DefaultAPIURL, Gateway: []byte("{}")}, nil
	}
	if err != nil {
		return nil, upstream.Target{}, err
	}
	target, err := overrides().Target(snapshot)
	return snapshot, target, err
}

// roster is read once for a command, since each reading waits for a SiYuan that hangs.
func (in invocation) roster() (roster.Roster, error) {
	if in.knownPlaces != nil {
		return *in.knownPlaces, nil
	}
	if err := in.checkConfigChoice(); err != nil {
		return roster.Roster{}, err
	}
	snapshot, target, err := in.inspect()
	if err != nil {
		return roster.Roster{}, err
	}
	notebooks := roster.Read(in, snapshot.Rules, upstream.New(upstream.Config{Target: target}))
	if notebooks.KernelProblem != "" {
		in.note("going by the config alone: %s", notebooks.KernelProblem)
	}
	in.knownPlaces = &notebooks
	return notebooks, nil
}

func (o *options) openTokens() (*policy.Tokens, error) {
	given := overrides()
	return policy.OpenTokens(policy.TokensConfig{StateDir: o.StateDir, AgentToken: given.AgentToken, AdminToken: given.AdminToken})
}

// builtinToken gives the admin token or the default agent's, unless the running gateway is known to have another.
func (o *options) builtinToken(admin bool) (string, error) {
	tokens, err := o.openTokens()
	if err != nil {
		return "", err
	}
	name, variable, token := policy.DefaultName, "GATEWAYD_TOKEN", tokens.AgentToken()
	if admin {
		name, variable, token = policy.AdminName, "GATEWAYD_ADMIN_TOKEN", tokens.AdminToken()
	}
	if tokens.Overridden(name) && o.stateInUse() {
		return "", fmt.Errorf("the running gateway has another %s token; %s must be the same here as in its environment", name, variable)
	}
	return token, nil
}

func (o *options) stateInUse() bool {
	release, err := policy.LockStateDir(o.StateDir)
	if err == nil {
		release()
	}
	return errors.Is(err, policy.ErrDaemonRunning)
}

// awaitGateway returns once a running gateway goes by the change, so that a script's next line can rely on it.
func (in invocation) awaitGateway(taken func(context.Context) bool) {
	ctx, cancel := context.WithTimeout(in, promptTimeout)
	defer cancel()
	if in.stateInUse() && !taken(ctx) {
		in.note("the change is saved, but the running gateway has not confirmed it; see `gatewayd doctor`")
	}
}

// note is for people. It stays out of what a script reads.
func (in invocation) note(format string, values ...any) {
	fmt.Fprintln(in.stderr, "note:", plain(fmt.Sprintf(format, values...)))
}
