package console

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

const treePatience = 5 * time.Second

// Standing is what one agent really has at a place, and what decides it.
type Standing struct {
	Agent       string            `json:"agent"`
	Permissions audit.Permissions `json:"permissions"`
	Ask         audit.Permissions `json:"ask,omitzero"`
	// RuleID and GrantID are the notebook or page whose rule, and whose grant, is in force there.
	RuleID  string `json:"rule_id"`
	GrantID string `json:"grant_id,omitzero"`
	Expired bool   `json:"expired,omitzero"`
}

// standings has the default agent first.
func standings(rules audit.Rules, named []audit.TokenInfo, place audit.Place) []Standing {
	of := func(agent audit.Agent) Standing {
		held := audit.Access{Rules: rules, Agent: agent}.Standing(place)
		return Standing{
			Agent: agent.Name, Permissions: held.Permissions(), Ask: held.Ask, RuleID: cmp.Or(held.Rule.ID, place.Notebook), GrantID: held.Grant.ID,
		}
	}
	all := []Standing{of(audit.Agent{Name: policy.DefaultName})}
	for _, token := range named {
		standing := of(audit.Agent{Name: token.Name, Named: true, Grants: token.Grants, Ask: token.Ask})
		if !token.Expires.IsZero() && !token.Expires.After(time.Now()) {
			standing.Permissions, standing.Ask, standing.Expired = audit.None, audit.None, true
		}
		all = append(all, standing)
	}
	return all
}

// TreeLevel is the documents directly under a notebook or a document.
type TreeLevel struct {
	Documents []TreeDocument `json:"documents"`
}

// TreeDocument is a document and what holds there.
type TreeDocument struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Children int    `json:"children"`
	// Rule is the one in force: the document's own, or one from above.
	Rule   audit.Rule `json:"rule"`
	Access []Standing `json:"access"`
}

func (c *console) listDocuments(r *http.Request) (level TreeLevel, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), treePatience)
	defer cancel()
	id := r.URL.Query().Get("parent")
	names := c.lookUp(ctx, treePatience, id)
	page, parent, _ := names.Document(id)
	switch {
	case id == "":
		return level, problem.Invalid("parent must be the id of a notebook or a document")
	case names.Err != nil:
		return level, names.Err
	case names.IsNotebook(id):
		parent = upstream.Location{Notebook: id, Path: "/"}
	case page.ID != id:
		return level, problem.New(problem.NotFound, "no notebook or document has this id")
	}
	top, err := c.Index.Unscoped().Tree(ctx, parent, query.TreeOptions{Depth: 1, Unlisted: true})
	if err != nil {
		return level, err
	}
	rules, agents := c.Policy.Current().Rules, c.Tokens.List()
	for _, child := range top.Children {
		access := standings(rules, agents, audit.Place(child.Location))
		rule, listed := rules.Find(access[0].RuleID)
		if !listed {
			rule = audit.Rule{ID: parent.Notebook, Permissions: audit.Unlisted}
		}
		level.Documents = append(level.Documents, TreeDocument{child.ID, child.Title, child.ChildCount, rule, access})
	}
	return level, nil
}
