package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console"
)

type tokenCommand struct {
	Show   tokenShowCommand   `cmd:"" default:"withargs" help:"Print the default agent's token, or with --admin the owner's. Plain 'gatewayd token' does this."`
	Add    tokenAddCommand    `cmd:"" help:"Make a token for one agent, good only for the notebooks that you name."`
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
	Name    string   `arg:"" help:"The agent's name in the audit log and the metrics."`
	Grant   []string `sep:"none" placeholder:"NOTEBOOK=RW" help:"A notebook, by id or name, and what the agent may do there. Repeat it for each notebook."`
	Expires string   `placeholder:"WHEN" help:"When the token ends: a span such as 12h or 30d, or a date or time. Default: never."`
	Rate    int      `placeholder:"N" help:"The most calls a minute. Default: no limit."`
	jsonFlag
}

func (c *tokenAddCommand) Help() string {
	return `The token is printed once; only its hash is kept. Grants only narrow a notebook's own permissions, and a notebook with no grant is NONE to the agent.

Example:

	gatewayd token add writer --grant Work=RW --grant Reference=R --expires 30d --rate 120`
}

func (c *tokenAddCommand) Run(in invocation) error {
	expires, err := parseMoment("--expires", c.Expires, future)
	if err != nil {
		return err
	}
	grants, err := c.grants(in)
	if err != nil {
		return err
	}
	tokens, err := in.openTokens()
	if err != nil {
		return err
	}
	token, err := tokens.Add(policy.NewAgent{Name: c.Name, Grants: grants, Expires: expires, RatePerMinute: c.Rate})
	if err != nil {
		return err
	}
	in.awaitGateway(tokens.AwaitDaemon)
	return c.print(in.stdout, console.NewToken{Name: c.Name, Token: token}, func() {
		fmt.Fprintln(in.stdout, token)
		in.note("give this token to %s; it cannot be shown again", c.Name)
	})
}

func (c *tokenAddCommand) grants(in invocation) (audit.Grants, error) {
	grants := audit.Grants{}
	if len(c.Grant) == 0 {
		in.note("with no --grant, every notebook is NONE to %s", c.Name)
		return grants, nil
	}
	notebooks, err := in.roster()
	if err != nil {
		return nil, err
	}
	for _, grant := range c.Grant {
		// A notebook's name may itself hold an equals sign.
		at := strings.LastIndex(grant, "=")
		if at < 0 {
			return nil, fmt.Errorf("--grant %q must be NOTEBOOK=PERMISSIONS, such as Work=RW", grant)
		}
		notebook, err := notebooks.Find(grant[:at])
		if err != nil {
			return nil, err
		}
		if _, repeated := grants[notebook.ID]; repeated {
			return nil, fmt.Errorf("--grant names the notebook %q twice", grant[:at])
		}
		if grants[notebook.ID], err = parsePermissions(grant[at+1:]); err != nil {
			return nil, fmt.Errorf("--grant %q: %w", grant, err)
		}
		if idle := grants[notebook.ID] &^ notebook.Permissions; idle != audit.None {
			in.note("%s has no effect while %q itself is %s; `gatewayd grant` changes that", idle, grant[:at], notebook.Permissions)
		}
	}
	return grants, nil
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
		// The config only lends names here; without it, ids do.
		var rules audit.Rules
		if snapshot, err := policy.Load(in.Config); err == nil {
			rules = snapshot.Rules
		}
		var rows table
		rows.add("NAME", "EXPIRES", "RATE", "GRANTS")
		for _, agent := range listing.Agents {
			rate := "no limit"
			if agent.RatePerMinute > 0 {
				rate = fmt.Sprintf("%d/min", agent.RatePerMinute)
			}
			rows.add(agent.Name, describeExpiry(agent.Expires), rate, describeGrants(agent.Grants, rules))
		}
		rows.flush(in.stdout)
	})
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

func describeGrants(grants audit.Grants, rules audit.Rules) string {
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(grants)) {
		rule, _ := rules.Find(id)
		parts = append(parts, cmp.Or(rule.Name, id)+"="+grants[id].String())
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
