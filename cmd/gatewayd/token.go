package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console"
	"gatewayd/server/console/roster"
)

type tokenCommand struct {
	Show   tokenShowCommand   `cmd:"" default:"withargs" help:"Print the default agent's token, or with --admin the owner's. Plain 'gatewayd token' does this."`
	Add    tokenAddCommand    `cmd:"" help:"Make a token for one agent, good only for the notebooks and pages that you name."`
	Set    tokenSetCommand    `cmd:"" help:"Change a named agent's grants, ask letters, expiry or rate. Its token stays."`
	List   tokenListCommand   `cmd:"" help:"List the named agents and their grants."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a named agent's token."`
}

type tokenShowCommand struct {
	Admin bool `help:"Print the owner's token, which opens the console and /admin. Never give it to an agent."`
	jsonFlag
}

func (c *tokenShowCommand) Run(in invocation) error {
	token, err := in.builtinToken(c.Admin)
	if err != nil {
		return err
	}
	shown := console.NewToken{Name: policy.DefaultName, Token: token}
	if c.Admin {
		shown.Name = policy.AdminName
	}
	return c.print(in.stdout, shown, func() { fmt.Fprintln(in.stdout, token) })
}

type tokenAddCommand struct {
	Name string `arg:"" help:"The agent's name in the audit log and the metrics."`
	agentFlags
	jsonFlag
}

func (c *tokenAddCommand) Help() string {
	return `The token is printed once; only its hash is kept. Grants only narrow the rules, and what no grant covers is NONE to the agent.

Examples:

	gatewayd token add writer --grant Work=RW --grant Reference=R --expires 30d --rate 120
	gatewayd token add bot --grant Work/Apollo=RWD --ask D`
}

func (c *tokenAddCommand) Run(in invocation) error {
	edit, err := c.edit(in)
	if err != nil {
		return err
	}
	if len(c.Grant) == 0 {
		in.note("with no --grant, every notebook is NONE to %s", c.Name)
	}
	tokens, err := in.openTokens()
	if err != nil {
		return err
	}
	token, err := tokens.Add(edit.newAgent(c.Name))
	if err != nil {
		return err
	}
	in.awaitGateway(tokens.AwaitDaemon)
	return c.print(in.stdout, console.NewToken{Name: c.Name, Token: token}, func() {
		fmt.Fprintln(in.stdout, token)
		in.note("give this token to %s; it cannot be shown again", c.Name)
	})
}

type tokenSetCommand struct {
	Name string `arg:"" help:"The agent's name."`
	agentFlags
	jsonFlag
}

func (c *tokenSetCommand) Help() string {
	return `Each flag that you give replaces that setting, and the others stay. The --grant flags together replace all of the agent's grants.

Examples:

	gatewayd token set writer --grant Work=R --grant Reference=R
	gatewayd token set writer --ask none --expires never --rate 0`
}

func (c *tokenSetCommand) Run(in invocation) error {
	if c.agentFlags.isEmpty() {
		return errors.New("nothing to change: give --grant, --ask, --expires or --rate")
	}
	edit, err := c.edit(in)
	if err != nil {
		return err
	}
	tokens, err := in.openTokens()
	if err != nil {
		return err
	}
	var before audit.TokenInfo
	after, err := tokens.Set(c.Name, "", func(agent *audit.TokenInfo) error {
		before = *agent
		edit.apply(agent)
		return nil
	})
	if err != nil {
		return err
	}
	in.awaitGateway(tokens.AwaitDaemon)
	return c.print(in.stdout, after, func() {
		before.Name, after.Name = before.Name+" had", after.Name+" has"
		in.printAgents([]audit.TokenInfo{before, after})
	})
}

type tokenListCommand struct{ jsonFlag }

func (c *tokenListCommand) Run(in invocation) error {
	tokens, err := in.openTokens()
	if err != nil {
		return err
	}
	listing := struct {
		Agents []audit.TokenInfo `json:"agents"`
	}{tokens.List()}
	return c.print(in.stdout, listing, func() {
		if len(listing.Agents) == 0 {
			fmt.Fprintln(in.stdout, "There are no named agents. `gatewayd token add` makes one.")
			return
		}
		in.printAgents(listing.Agents)
	})
}

func (in invocation) printAgents(agents []audit.TokenInfo) {
	// The roster only lends names here; without it, ids do.
	places, _ := in.roster()
	var rows table
	rows.add("NAME", "EXPIRES", "RATE", "ASK", "GRANTS")
	for _, agent := range agents {
		rate, ask := "no limit", "-"
		if agent.RatePerMinute > 0 {
			rate = fmt.Sprintf("%d/min", agent.RatePerMinute)
		}
		if agent.Ask != audit.None {
			ask = agent.Ask.String()
		}
		rows.add(agent.Name, describeExpiry(agent.Expires), rate, ask, describeGrants(in, agent.Grants, places))
	}
	rows.flush(in.stdout)
}

func describeExpiry(expires time.Time) string {
	if expires.IsZero() {
		return "never"
	}
	text := expires.Local().Format(time.DateTime)
	if expires.Before(time.Now()) {
		text += " (expired)"
	}
	return text
}

func describeGrants(ctx context.Context, grants audit.Grants, places roster.Roster) string {
	var parts []string
	for _, place := range places.Describe(ctx, slices.Sorted(maps.Keys(grants))) {
		parts = append(parts, strings.TrimSpace(cmp.Or(place.Name, place.ID)+"="+grants[place.ID].String()+" "+goneRemark(place.Gone)))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

type tokenRevokeCommand struct {
	Name string `arg:"" help:"The agent's name."`
	jsonFlag
}

func (c *tokenRevokeCommand) Run(in invocation) error {
	tokens, err := in.openTokens()
	if err != nil {
		return err
	}
	if err := tokens.Revoke(c.Name); err != nil {
		return err
	}
	in.awaitGateway(tokens.AwaitDaemon)
	return c.print(in.stdout, map[string]string{"revoked": c.Name}, func() { fmt.Fprintln(in.stdout, "Revoked", c.Name) })
}
