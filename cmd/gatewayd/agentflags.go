package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
)

// agentFlags describe a named agent. A flag that is not given is nil.
type agentFlags struct {
	Grant   []string `sep:"none" placeholder:"PLACE=RW" help:"A notebook or a page, as for 'gatewayd grant', and what the agent may do there. Repeat it for each."`
	Ask     *string  `placeholder:"WD" help:"Hold the agent's calls that need W, D or both until you approve them; or none."`
	Expires *string  `placeholder:"WHEN" help:"When the token ends: a span such as 12h or 30d, a date or time, or never."`
	Rate    *int     `placeholder:"N" help:"The most calls a minute; 0 is no limit."`
}

func (f agentFlags) isEmpty() bool {
	return len(f.Grant) == 0 && f.Ask == nil && f.Expires == nil && f.Rate == nil
}

// placeGrant is one --grant.
type placeGrant struct {
	roster.Place
	permissions audit.Permissions
}

// agentEdit is checked agentFlags. What is nil stays as it is.
type agentEdit struct {
	grants  []placeGrant
	ask     *audit.Permissions
	expires *time.Time
	rate    *int
}

// edit checks the flags, and says which granted letters the rules do not allow.
func (f agentFlags) edit(in invocation) (agentEdit, error) {
	edit, err := f.limits()
	if err != nil || len(f.Grant) == 0 {
		return edit, err
	}
	places, err := in.roster()
	if err != nil {
		return edit, err
	}
	edit.grants, err = f.grants(in, places)
	for _, grant := range edit.grants {
		ruled := audit.Access{Rules: places.Rules()}.Standing(grant.At).Rule.Permissions
		if idle := grant.permissions &^ ruled; idle != audit.None && grant.At.Notebook != "" {
			in.note("%s has no effect while %q itself is %s; `gatewayd grant` changes that", idle, grant.Name, ruled)
		}
	}
	return edit, err
}

// limits reads all the flags but --grant.
func (f agentFlags) limits() (agentEdit, error) {
	edit := agentEdit{rate: f.Rate}
	var askErr, expiresErr error
	if f.Ask != nil {
		edit.ask = new(audit.Permissions)
		*edit.ask, askErr = parseAsk(*f.Ask)
	}
	if f.Expires != nil {
		edit.expires = new(time.Time)
		switch text := strings.TrimSpace(*f.Expires); {
		case text == "":
			expiresErr = errors.New("--expires is blank: give a span, a date or never")
		case !strings.EqualFold(text, "never"):
			*edit.expires, expiresErr = parseMoment("--expires", text, future)
		}
	}
	return edit, errors.Join(askErr, expiresErr)
}

func (f agentFlags) grants(ctx context.Context, places roster.Roster) (grants []placeGrant, _ error) {
	for _, text := range f.Grant {
		// A name may itself hold an equals sign.
		at := strings.LastIndex(text, "=")
		if at < 0 {
			return nil, fmt.Errorf("--grant %q must be PLACE=PERMISSIONS, such as Work=RW", text)
		}
		permissions, err := parsePermissions(text[at+1:])
		if err != nil {
			return nil, fmt.Errorf("--grant %q: %w", text, err)
		}
		place, err := places.FindPlace(ctx, text[:at])
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(grants, func(earlier placeGrant) bool { return earlier.ID == place.ID }) {
			return nil, fmt.Errorf("--grant names %q twice", text[:at])
		}
		grants = append(grants, placeGrant{place, permissions})
	}
	return grants, nil
}

func (e agentEdit) apply(agent *audit.TokenInfo) {
	if e.grants != nil {
		agent.Grants = audit.Grants{}
		for _, grant := range e.grants {
			agent.Grants[grant.ID] = grant.permissions
		}
	}
	if e.ask != nil {
		agent.Ask = *e.ask
	}
	if e.expires != nil {
		agent.Expires = *e.expires
	}
	if e.rate != nil {
		agent.RatePerMinute = *e.rate
	}
}

func (e agentEdit) newAgent(name string) policy.NewAgent {
	var agent audit.TokenInfo
	e.apply(&agent)
	return asNewAgent(name, agent)
}

func asNewAgent(name string, agent audit.TokenInfo) policy.NewAgent {
	return policy.NewAgent{Name: name, Grants: agent.Grants, Ask: agent.Ask, Expires: agent.Expires, RatePerMinute: agent.RatePerMinute}
}
