// Package guard is the one gate that every surface passes: it resolves a call's targets
// to notebooks, decides, records the decision, and hands the handler a Grant.
package guard

import (
	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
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
	// Owner marks the admin token, which the notebooks' rules do not bind.
	Owner bool
}

// Kind says how a Target's id leads to a notebook.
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
)

// Target is something that a call acts on. One with an empty ID is absent.
type Target struct {
	Kind  Kind
	ID    string
	Needs audit.Permissions
	// Claimed is where the call says that the block is. A part that is set and untrue leaves the id unresolved.
	Claimed upstream.Location
}

// Content is text that a call will store. The refs, embeds and databases in it are targets too.
type Content struct {
	Text   string
	Format kramdown.Format
	// Host is a Target's id in the document being written, or empty for a new document.
	Host string
}

// Request declares all that a call needs. One that declares nothing is denied.
type Request struct {
	// Operation is a name from the tool or endpoint table, never the caller's own text.
	Operation string
	// Open marks a call that needs no notebook permission.
	Open       bool
	Any, Every audit.Permissions
	Targets    []Target
	Contents   []Content
	// Writes puts the record on disk before the call goes on.
	Writes bool
	DryRun bool
}
