package audit

import (
	"fmt"
	"slices"
	"strings"
)

// Need is the permissions that an operation needs on one notebook.
type Need struct {
	NotebookID  string
	Permissions Permissions
}

// Unresolved is an id whose notebook could not be found.
type Unresolved struct {
	ID          string
	Permissions Permissions
}

// Requirement is all that an operation needs. One that declares nothing is denied.
type Requirement struct {
	Operation string
	// Open marks an operation that needs no notebook permission.
	Open       bool
	Needs      []Need
	Unresolved []Unresolved
	// Any must be held on at least one notebook, Every on all of them.
	Any, Every Permissions
}

// Finding is the verdict on one notebook.
type Finding struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Required Permissions `json:"required"`
	Missing  Permissions `json:"missing,omitzero"`
	// Gone marks a notebook that the rules list but SiYuan no longer has.
	Gone bool `json:"gone,omitzero"`
}

// Decision is the verdict on a Requirement.
type Decision struct {
	Operation string
	Allowed   bool
	// Findings has every notebook that was weighed, whether or not it fell short.
	Findings []Finding
	// Required and Missing are the unions over the whole requirement.
	Required, Missing Permissions
	// Reason explains a denial that no single notebook accounts for.
	Reason string
}

// Decide weighs need against access. live is SiYuan's notebook list, closed ones included.
// It may be nil when unknown, which fails an "every" rule.
func Decide(need Requirement, access Access, live []Notebook) Decision {
	decision := Decision{Operation: need.Operation, Required: need.Any | need.Every}
	refuse := func(missing Permissions, format string, values ...any) {
		decision.Missing |= missing
		if decision.Reason == "" {
			decision.Reason = fmt.Sprintf(format, values...)
		}
	}

	for _, unresolved := range need.Unresolved {
		decision.Required |= unresolved.Permissions
		refuse(unresolved.Permissions, "it requires %s on the notebook of %s, but that id belongs to no open notebook",
			unresolved.Permissions, unresolved.ID)
	}
	for _, one := range need.Needs {
		if one.Permissions == None {
			refuse(None, "it declares no permission for a target")
		}
		decision.weigh(one, access, live)
	}
	if need.Any != None && !slices.ContainsFunc(existing(access.Rules, live), func(id string) bool { return access.On(id).Has(need.Any) }) {
		refuse(need.Any, "it requires %s on at least one notebook, and no notebook grants it", need.Any)
	}
	if need.Every != None {
		if len(live) == 0 {
			refuse(need.Every, "it requires %s on every notebook, and SiYuan lists none", need.Every)
		}
		for _, rule := range access.Rules.list {
			decision.weigh(Need{rule.ID, need.Every}, access, live)
		}
		for _, notebook := range live {
			decision.weigh(Need{notebook.ID, need.Every}, access, live)
		}
	}
	if !need.Open && decision.Required == None {
		refuse(None, "it declares no permission rule")
	}

	decision.Allowed = decision.Missing == None && decision.Reason == ""
	return decision
}

// existing prefers SiYuan's list, so that a rule left behind by a deleted notebook meets no "any" rule.
func existing(rules Rules, live []Notebook) (ids []string) {
	for _, notebook := range live {
		ids = append(ids, notebook.ID)
	}
	if live == nil {
		for _, rule := range rules.list {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func (d *Decision) weigh(need Need, access Access, live []Notebook) {
	at := slices.IndexFunc(d.Findings, func(f Finding) bool { return f.ID == need.NotebookID })
	if at < 0 {
		rule, _ := access.Rules.Find(need.NotebookID)
		finding := Finding{ID: need.NotebookID, Name: rule.Name, Gone: live != nil}
		if i := slices.IndexFunc(live, func(n Notebook) bool { return n.ID == need.NotebookID }); i >= 0 {
			finding.Name, finding.Gone = live[i].Name, false
		}
		at, d.Findings = len(d.Findings), append(d.Findings, finding)
	}
	missing := need.Permissions &^ access.On(need.NotebookID)
	d.Findings[at].Required |= need.Permissions
	d.Findings[at].Missing |= missing
	d.Required |= need.Permissions
	d.Missing |= missing
}

// Shortfalls lists the notebooks that lack a permission. It is never nil.
func (d Decision) Shortfalls() []Finding {
	short := []Finding{}
	for _, finding := range d.Findings {
		if finding.Missing != None {
			short = append(short, finding)
		}
	}
	return short
}

// Sentence explains a denial to the agent. It never says how to grant a permission.
func (d Decision) Sentence() string {
	var causes []string
	for _, short := range d.Shortfalls() {
		cause := fmt.Sprintf("notebook %s (%s) requires %s, missing %s", short.ID, short.Name, short.Required, short.Missing)
		if short.Gone {
			cause += ", and no longer exists in SiYuan"
		}
		causes = append(causes, cause)
	}
	if d.Reason != "" {
		causes = append(causes, d.Reason)
	}
	return fmt.Sprintf("%s denied: %s. Ask the owner if you need this access.", d.Operation, strings.Join(causes, "; "))
}
