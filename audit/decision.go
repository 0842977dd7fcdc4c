package audit

import (
	"fmt"
	"slices"
	"strings"
)

// Reach says where, seen from its place, a Need must be met.
type Reach int

const (
	// Here is the place alone.
	Here Reach = iota
	// Subtree is the place and everything below it.
	Subtree
	// Somewhere is the place or any page below it.
	Somewhere
)

// Need is the permissions that an operation needs on one target.
type Need struct {
	// ID is the target as the caller named it.
	ID string
	// Place is zero for an id that could not be found.
	Place       Place
	Permissions Permissions
	Reach       Reach
	// Into is where the target is moved or copied to: with Subtree the document's new parent,
	// otherwise the place that receives its content. What is readable there must be readable now.
	Into Place
	// Link marks a target that written content points at.
	Link bool
}

// Requirement is all that an operation needs. One that declares nothing is denied.
type Requirement struct {
	Operation string
	// Open marks an operation that needs no permission.
	Open  bool
	Needs []Need
	// Any must be held somewhere, Every everywhere.
	Any, Every Permissions
	// Narrower names a call that does not need Every.
	Narrower string
}

// Workspace is what a decision knows of SiYuan.
type Workspace struct {
	// Notebooks includes the closed ones. It is nil when unknown, which fails an "every" rule.
	Notebooks []Notebook
	// Pages has the places of documents that rules or grants name. It must have all those below a Subtree need.
	Pages []Place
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

// Decision is the verdict on a Requirement. All but Reasons may be shown to the caller.
type Decision struct {
	Operation string
	Allowed   bool
	// Ask has the needed letters that wait for the owner's approval.
	Ask Permissions
	// Findings has every notebook that was weighed, whether or not it fell short.
	Findings []Finding
	// Required and Missing are the unions over the whole requirement.
	Required, Missing Permissions
	// Reasons are for the owner alone: they tell a hidden page from an unknown id.
	Reasons []Reason

	// causes are the parts of Sentence that Findings do not give.
	causes []string
	// workspaceWide ends the sentence when an "every" rule has failed.
	workspaceWide string
}

// Decide weighs need against access.
func Decide(need Requirement, access Access, workspace Workspace) Decision {
	d := decider{Decision{Operation: need.Operation, Required: need.Any | need.Every}, access, workspace}
	for _, one := range need.Needs {
		d.weighTarget(one)
	}
	if need.Any != None {
		d.weighAny(need.Any)
	}
	if need.Every != None {
		d.weighEvery(need.Every, need.Narrower)
	}
	if !need.Open && d.Required == None && len(d.causes) == 0 {
		d.refuse(None, "it declares no permission rule")
	}
	d.Allowed = d.Missing == None && len(d.causes) == 0
	return d.Decision
}

// Shortfalls lists the notebooks that lack a permission. It is never nil.
func (d Decision) Shortfalls() []Finding {
	return slices.DeleteFunc(append([]Finding{}, d.Findings...), func(f Finding) bool { return f.Missing == None })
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
	advice := d.workspaceWide
	if advice == "" {
		advice = "Ask the owner if you need this access."
	}
	return fmt.Sprintf("%s denied: %s. %s", d.Operation, strings.Join(append(causes, d.causes...), "; "), advice)
}
