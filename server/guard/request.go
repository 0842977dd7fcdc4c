// Package guard is the one gate that every surface passes: it resolves a call's targets
// to places, decides, records the decision, and hands the handler a Grant.
package guard

import (
	"gatewayd/audit"
	"gatewayd/upstream"
)

// Surface is the way by which a call came in.
type Surface string

const (
	REST  Surface = "rest"
	API   Surface = "api"
	MCP   Surface = "mcp"
	Admin Surface = "admin"
)

// Caller is who makes a call.
type Caller struct {
	Agent     audit.Agent
	Surface   Surface
	RequestID string
	// RatePerMinute limits the agent's calls; 0 is no limit.
	RatePerMinute int
	// Owner marks the admin token, which no rule binds.
	Owner bool
}

// Kind says how a Target's id leads to a place.
type Kind int

const (
	// Notebook is an id that the config or SiYuan lists.
	Notebook Kind = iota + 1
	// Block is any block or document.
	Block
	// BlockOrNotebook is tried as a block first, as the kernel does for the destination of a move.
	BlockOrNotebook
	// NotebookOrBlock spares the lookup when the id is a listed notebook.
	NotebookOrBlock
	// Place is decided at Claimed, with no lookup. Claimed must be our own finding, never the caller's word.
	Place
)

// Target is something that a call acts on. One with an empty ID is absent, unless it is a Place.
// Stored plans keep Targets, so the JSON names and the values of Kind must not change.
type Target struct {
	Kind  Kind              `json:"kind"`
	ID    string            `json:"id"`
	Needs audit.Permissions `json:"needs"`
	// Claimed is where the call says that the block is. A part that is set and untrue leaves the id unresolved.
	Claimed upstream.Location `json:"claimed,omitzero"`
	// Subtree needs the permissions on every document below too.
	Subtree bool `json:"subtree,omitzero"`
	// Somewhere is content with any page at or below the target. The handler must then scope what it reads,
	// and Require what it writes.
	Somewhere bool `json:"somewhere,omitzero"`
	// Into is the ID of the Target, in the same Request, to which this one is moved or copied: with Subtree the
	// document's new parent, otherwise the receiver of its content. It must not become readable by that.
	Into string `json:"into,omitzero"`
	// Link marks a target that written content points at.
	Link bool `json:"link,omitzero"`
}

func (t Target) misplaces(location upstream.Location) bool {
	return t.Claimed.Notebook != "" && t.Claimed.Notebook != location.Notebook || t.Claimed.Path != "" && t.Claimed.Path != location.Path
}

// Request declares all that a call needs. One that declares nothing is denied.
type Request struct {
	// Operation is a name from the tool or endpoint table, never the caller's own text.
	Operation string
	// Open marks a call that needs no notebook permission.
	Open       bool
	Any, Every audit.Permissions
	// Narrower names, for a denial, a call that does the job without Every: "batch_replace_tag with notebook_id".
	Narrower string
	Targets  []Target
	// Writes puts the record on disk before the call goes on.
	Writes bool
	DryRun bool
	// Holdable promises that the handler applies nothing while Grant.Held is true.
	// Without it, a write that would have to wait for the owner is refused.
	Holdable bool
	// Approved marks a call that the owner has approved, or makes in an agent's name. It is decided, but not held.
	Approved bool
}
