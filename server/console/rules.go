package console

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/places"
	"gatewayd/server/problem"
)

const (
	// titlePatience is short, since every list is of use without titles.
	titlePatience = 2 * time.Second
	// checkPatience is the longest that a change waits to hear whether a new id exists: taking access away
	// must not wait for a SiYuan that hangs.
	checkPatience = 500 * time.Millisecond
)

// RuleList is the rules in force.
type RuleList struct {
	// Notebooks has the config's in the owner's order, then those that only SiYuan lists.
	Notebooks []NotebookRule `json:"notebooks"`
	Documents []PageRule     `json:"documents"`
	// Places names the documents that rules and grants name, as far as SiYuan has them.
	Places []places.Place `json:"places"`
	// Slips are the edits of the file that would have widened access, and were held back.
	Slips []policy.Notice `json:"slips"`
	// Version is the If-Match under which a change is saved only if the whole file is still as listed.
	Version string `json:"version"`
	// ConfigProblem says why the file as it stands is not in force.
	ConfigProblem string `json:"config_problem,omitzero"`
	// KernelProblem says why the names are the config's, or those that SiYuan last gave.
	KernelProblem string `json:"kernel_problem,omitzero"`
	KernelReason  string `json:"kernel_reason,omitzero"`
}

// PageRule is a rule, and whether SiYuan has what it names.
type PageRule struct {
	audit.Rule `json:",inline"`
	Gone       bool `json:"gone"`
}

// NotebookRule is a notebook's rule, or the default for one that the config does not list.
type NotebookRule struct {
	PageRule `json:",inline"`
	// Label is the name, with the id if another notebook has that name too.
	Label  string     `json:"label"`
	Closed bool       `json:"closed"`
	Access []Standing `json:"access"`
}

func (c *console) lookUp(ctx context.Context, patience time.Duration, ids ...string) places.Names {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return places.LookUp(ctx, c.Kernel, ids)
}

// namedIDs gives what the page rules and the grants name.
func (c *console) namedIDs() (ids []string) {
	for _, rule := range c.Policy.Current().Rules.Documents() {
		ids = append(ids, rule.ID)
	}
	for _, agent := range c.Tokens.List() {
		ids = slices.AppendSeq(ids, maps.Keys(agent.Grants))
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func (c *console) listRules(r *http.Request) (RuleList, error) {
	names := c.lookUp(r.Context(), titlePatience, c.namedIDs()...)
	if names.Notebooks == nil {
		failure := names.Err
		names = *c.lastNames.Load()
		names.Err = failure
	}
	if r.Context().Err() == nil {
		c.lastNames.Store(&names)
	}
	return c.ruleList(names), nil
}

// ruleList calls no kernel.
func (c *console) ruleList(names places.Names) RuleList {
	snapshot := c.Policy.Current()
	list := RuleList{Slips: snapshot.Notices, Version: snapshot.ETag, ConfigProblem: textOf(c.Policy.Err())}
	if names.Err != nil {
		failure := problem.From(names.Err)
		list.KernelProblem, list.KernelReason = failure.Detail, cmp.Or(failure.Reason, string(failure.Code))
	}
	rules, agents := slices.Clone(snapshot.Rules.List()), c.Tokens.List()
	for _, notebook := range names.Notebooks {
		if _, listed := snapshot.Rules.Find(notebook.ID); !listed {
			rules = append(rules, audit.Rule{ID: notebook.ID, Permissions: audit.Unlisted})
		}
	}
	for _, rule := range rules {
		live, exists := names.LiveNotebook(rule.ID)
		rule.Name = cmp.Or(live.Name, rule.Name)
		list.Notebooks = append(list.Notebooks, NotebookRule{
			PageRule: PageRule{rule, !exists && names.Notebooks != nil}, Label: names.Notebook(rule.ID, rule.Name).Path, Closed: live.Closed,
			Access: standings(snapshot.Rules, agents, audit.Place{Notebook: rule.ID}),
		})
	}
	for _, rule := range snapshot.Rules.Documents() {
		list.Documents = append(list.Documents, PageRule{rule, names.Unknown(rule.ID)})
	}
	for _, id := range c.namedIDs() {
		if place, _, found := names.Document(id); found {
			list.Places = append(list.Places, place)
		}
	}
	return list
}

// expectedSetting is an entry as the caller last saw it.
type expectedSetting struct {
	Absent      bool              `json:"absent"`
	Permissions audit.Permissions `json:"permissions"`
	Ask         audit.Permissions `json:"ask"`
}

func (e *expectedSetting) setting() *policy.Setting {
	if e == nil {
		return nil
	}
	return &policy.Setting{Absent: e.Absent, Permissions: e.Permissions, Ask: e.Ask}
}

func (c *console) setNotebookRule(r *http.Request) (RuleList, error) { return c.setRule(r, false) }
func (c *console) setPageRule(r *http.Request) (RuleList, error)     { return c.setRule(r, true) }

func (c *console) setRule(r *http.Request, document bool) (RuleList, error) {
	body, err := decode[struct {
		Permissions *audit.Permissions `json:"permissions" validate:"required"`
		Ask         *audit.Permissions `json:"ask"`
		NamedOnly   audit.Permissions  `json:"named_only"`
		Expected    *expectedSetting   `json:"expected"`
	}](r)
	if err != nil {
		return RuleList{}, err
	}
	rule, err := c.ruleFor(r.Context(), chi.URLParam(r, "id"), document)
	if err != nil {
		return RuleList{}, err
	}
	if rule.Permissions = *body.Permissions; body.Ask != nil {
		rule.Ask = *body.Ask
	}
	rule.NamedOnly = body.NamedOnly & rule.Permissions &^ audit.Read
	expected := body.Expected.setting()
	if version := ifMatch(r); version != "" {
		snapshot := c.Policy.Current()
		if version != snapshot.ETag {
			return RuleList{}, explain(policy.ErrConflict)
		}
		expected = cmp.Or(expected, new(policy.SettingOf(snapshot.Rules, rule)))
	}
	return c.afterSave(c.Policy.SetRule(rule, expected))
}

// ruleFor gives the listed rule, or a new one. While SiYuan does not answer, any well-formed id passes.
func (c *console) ruleFor(ctx context.Context, id string, document bool) (audit.Rule, error) {
	rule, listed := c.Policy.Current().Rules.Find(id)
	if !listed {
		names := c.lookUp(ctx, checkPatience, id)
		notebook, isNotebook := names.LiveNotebook(id)
		page, _, _ := names.Document(id)
		rule = audit.Rule{ID: id, Name: cmp.Or(notebook.Name, page.Path), Document: page.ID == id || document && !isNotebook}
		listed = isNotebook || page.ID == id || names.Err != nil
	}
	switch {
	case listed && rule.Document == document:
		return rule, nil
	case document:
		return rule, problem.New(problem.NotFound, "no document has this id")
	}
	return rule, problem.New(problem.NotFound, "no notebook has this id")
}

func (c *console) removeRule(r *http.Request) (RuleList, error) {
	body, err := decode[struct {
		Expected *expectedSetting `json:"expected"`
	}](r)
	if err != nil {
		return RuleList{}, err
	}
	return c.afterSave(c.Policy.RemoveRule(chi.URLParam(r, "id"), body.Expected.setting()))
}

// afterSave replies with the names that SiYuan last gave, so that it need not wait for SiYuan.
func (c *console) afterSave(err error) (RuleList, error) {
	if err != nil {
		return RuleList{}, explain(err)
	}
	return c.ruleList(*c.lastNames.Load()), nil
}

func ifMatch(r *http.Request) string { return strings.Trim(r.Header.Get("If-Match"), `"`) }
