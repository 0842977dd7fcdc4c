package console

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
	"gatewayd/server/problem"
)

type notebookList struct {
	roster.Roster
	// Version is the If-Match under which a change is saved only if the file is still as listed.
	Version string `json:"version"`
	// ConfigProblem says why the file as it stands is not in force.
	ConfigProblem string `json:"config_problem,omitzero"`
}

func (c *console) listNotebooks(r *http.Request) (notebookList, error) {
	snapshot := c.Policy.Current()
	return notebookList{roster.Read(r.Context(), snapshot.Rules, c.Kernel), snapshot.ETag, textOf(c.Policy.Err())}, nil
}

func (c *console) setPermissions(r *http.Request) (notebookList, error) {
	body, err := decode[struct {
		Permissions []string `json:"permissions" validate:"required"`
	}](r)
	if err != nil {
		return notebookList{}, err
	}
	permissions, err := audit.ParsePermissions(body.Permissions...)
	if err != nil {
		return notebookList{}, problem.Invalid("%s", err)
	}
	notebook, rules := audit.Notebook{ID: chi.URLParam(r, "id")}, c.Policy.Current().Rules
	if _, listed := rules.Find(notebook.ID); !listed {
		live, found := roster.Read(r.Context(), rules, c.Kernel).ByID(notebook.ID)
		if notebook.Name = live.Name; !found {
			return notebookList{}, problem.New(problem.NotFound, "no notebook has this id")
		}
	}
	err = c.Policy.SetPermissions(notebook, permissions, strings.Trim(r.Header.Get("If-Match"), `"`))
	if err != nil {
		return notebookList{}, explain(err)
	}
	return c.listNotebooks(r)
}

type agentList struct {
	Agents []audit.TokenInfo `json:"agents"`
	// Problem says why the token files as they stand are not in force.
	Problem string `json:"problem,omitzero"`
}

func (c *console) listAgents(*http.Request) (agentList, error) {
	return agentList{c.Tokens.List(), textOf(c.Tokens.Err())}, nil
}

// NewToken is a named agent's secret, on the one occasion that it is shown.
type NewToken struct {
	Name  string `json:"name"`
	Token string `json:"token"`
}

func (c *console) addAgent(r *http.Request) (NewToken, error) {
	body, err := decode[struct {
		Name          string              `json:"name" validate:"required"`
		Grants        map[string][]string `json:"grants"`
		Expires       string              `json:"expires"`
		RatePerMinute int                 `json:"rate_per_minute"`
	}](r)
	if err != nil {
		return NewToken{}, err
	}
	agent := policy.NewAgent{Name: body.Name, Grants: audit.Grants{}, RatePerMinute: body.RatePerMinute}
	if agent.Expires, err = parseTime("expires", body.Expires); err != nil {
		return NewToken{}, err
	}
	notebooks := roster.Read(r.Context(), c.Policy.Current().Rules, c.Kernel)
	for id, letters := range body.Grants {
		if _, found := notebooks.ByID(id); !found {
			return NewToken{}, problem.Invalid("no notebook has the id %.80q", id)
		}
		if agent.Grants[id], err = audit.ParsePermissions(letters...); err != nil {
			return NewToken{}, problem.Invalid("the grant on %s: %s", id, err)
		}
	}
	token, err := c.Tokens.Add(agent)
	return NewToken{agent.Name, token}, explain(err)
}

func (c *console) revokeAgent(r *http.Request) (agentList, error) {
	if err := c.Tokens.Revoke(chi.URLParam(r, "name")); err != nil {
		return agentList{}, explain(err)
	}
	return c.listAgents(r)
}

// explain passes on why a change was not saved. Unlike an agent, the owner may see paths and causes.
func explain(err error) error {
	_, brokenFile := errors.AsType[*policy.Error](err)
	code := problem.StorageUnavailable
	switch {
	case err == nil:
		return nil
	case errors.Is(err, policy.ErrConflict):
		code = problem.VersionChanged
	case errors.Is(err, policy.ErrInvalidAgent):
		code = problem.InvalidArguments
	case errors.Is(err, policy.ErrNoSuchAgent):
		code = problem.NotFound
	case brokenFile, errors.Is(err, policy.ErrNameTaken), errors.Is(err, policy.ErrReadOnly):
		code = problem.Conflict
	}
	return problem.New(code, "%s", err)
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// parseTime gives the zero time for no text.
func parseTime(name, text string) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		return moment, problem.Invalid("%s must be a time such as 2027-01-31T09:00:00Z", name)
	}
	return moment, nil
}
