package console

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/problem"
	"gatewayd/server/snippets"
)

// AgentList is the named agents.
type AgentList struct {
	Agents []audit.TokenInfo `json:"agents"`
	// Problem says why the token files as they stand are not in force.
	Problem string `json:"problem,omitzero"`
}

func (c *console) listAgents(*http.Request) (AgentList, error) {
	return AgentList{c.Tokens.List(), textOf(c.Tokens.Err())}, nil
}

// AgentEdits changes only what it names, so that it cannot bring back what was taken away elsewhere meanwhile.
type AgentEdits struct {
	// Grants sets grants by id. Null takes one away.
	Grants map[string]*[]string `json:"grants"`
	Ask    *audit.Permissions   `json:"ask"`
	// Expires is empty for never, and RatePerMinute 0 for no limit.
	Expires       *string `json:"expires"`
	RatePerMinute *int    `json:"rate_per_minute"`
}

func (e AgentEdits) apply(agent *audit.TokenInfo) (err error) {
	for id, letters := range e.Grants {
		if letters == nil {
			delete(agent.Grants, id)
		} else if agent.Grants[id], err = audit.ParsePermissions(*letters...); err != nil {
			return problem.Invalid("the grant on %s: %s", id, err)
		}
	}
	if e.Ask != nil {
		agent.Ask = *e.Ask
	}
	if e.RatePerMinute != nil {
		agent.RatePerMinute = *e.RatePerMinute
	}
	if e.Expires != nil {
		agent.Expires, err = parseTime("expires", *e.Expires)
	}
	return err
}

// checkGrants refuses a grant that would have no effect. While SiYuan does not answer, any well-formed id passes.
func (c *console) checkGrants(ctx context.Context, edits AgentEdits) error {
	var fresh []string
	known := c.namedIDs()
	for id, letters := range edits.Grants {
		if letters != nil && !slices.Contains(known, id) && !c.Policy.Current().Rules.ListsNotebook(id) {
			fresh = append(fresh, id)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	names := c.lookUp(ctx, checkPatience, fresh...)
	for _, id := range fresh {
		if page, _, found := names.Document(id); names.Unknown(id) || found && page.ID != id {
			return problem.Invalid("no notebook or document has the id %.80q", id)
		}
	}
	return nil
}

// NewToken is a named agent's secret, on the one occasion that it is shown.
type NewToken struct {
	Name    string             `json:"name"`
	Token   string             `json:"token"`
	Clients []snippets.Snippet `json:"clients"`
}

func (c *console) addAgent(r *http.Request) (NewToken, error) {
	body, err := decode[struct {
		Name       string `json:"name" validate:"required"`
		AgentEdits `json:",inline"`
	}](r)
	agent := audit.TokenInfo{Grants: audit.Grants{}}
	if err == nil {
		err = body.apply(&agent)
	}
	if err == nil {
		err = c.checkGrants(r.Context(), body.AgentEdits)
	}
	if err != nil {
		return NewToken{}, err
	}
	token, err := c.Tokens.Add(policy.NewAgent{
		Name: body.Name, Grants: agent.Grants, Ask: agent.Ask, Expires: agent.Expires, RatePerMinute: agent.RatePerMinute,
	})
	if err != nil {
		return NewToken{}, explain(err)
	}
	program, _ := os.Executable() // Without it the snippets use the short name.
	// The address by which the owner came also holds outside a container, where the gateway's own may not.
	return NewToken{body.Name, token, snippets.For(snippets.Gateway{URL: "http://" + r.Host, Token: token, Program: program})}, nil
}

func (c *console) changeAgent(r *http.Request) (AgentList, error) {
	edits, err := decode[AgentEdits](r)
	if err == nil {
		err = c.checkGrants(r.Context(), edits)
	}
	if err == nil {
		_, err = c.Tokens.Set(chi.URLParam(r, "name"), ifMatch(r), edits.apply)
	}
	return c.afterAgentSave(r, err)
}

func (c *console) revokeAgent(r *http.Request) (AgentList, error) {
	return c.afterAgentSave(r, c.Tokens.RevokeID(chi.URLParam(r, "name"), ifMatch(r)))
}

func (c *console) afterAgentSave(r *http.Request, err error) (AgentList, error) {
	hasName := func(agent audit.TokenInfo) bool { return strings.EqualFold(agent.Name, chi.URLParam(r, "name")) }
	switch {
	case errors.Is(err, policy.ErrNoSuchAgent) && slices.ContainsFunc(c.Tokens.List(), hasName):
		return AgentList{}, problem.New(problem.VersionChanged, "another agent has this name now; it was left alone").WithReason("agent_replaced")
	case err != nil:
		return AgentList{}, explain(err)
	}
	return c.listAgents(r)
}
