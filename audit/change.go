package audit

import (
	"fmt"
	"time"
)

// Source says by which way a Change was made.
type Source string

const (
	SourceConsole Source = "console"
	SourceCommand Source = "command"
	// SourceFile is an edit made by anything but gatewayd.
	SourceFile        Source = "file"
	SourceEnvironment Source = "environment"
	// SourceSync is gatewayd writing in a notebook that SiYuan listed.
	SourceSync Source = "sync"
)

// ChangeKind is also the operation under which a Change is logged.
type ChangeKind string

const (
	PermissionsChanged ChangeKind = "permissions_changed"
	TokenAdded         ChangeKind = "token_added"
	TokenChanged       ChangeKind = "token_changed"
	TokenRevoked       ChangeKind = "token_revoked"
)

// Change is one change of permissions or tokens. It holds no secret.
type Change struct {
	// ID stays the same when a change is handed over again after a failure.
	ID string `json:"change_id"`
	// Time is when gatewayd made or first saw the change.
	Time   time.Time  `json:"at"`
	Kind   ChangeKind `json:"kind"`
	Source Source     `json:"source"`

	// Either Notebook or Token is set.
	Notebook *NotebookChange `json:"notebook,omitzero"`
	Token    *TokenInfo      `json:"token,omitzero"`
}

// NotebookChange is the rule of a notebook or a page, before and after.
type NotebookChange struct {
	ID string `json:"id"`
	// Name is empty for a page, since the audit log holds no titles.
	Name            string      `json:"name"`
	Document        bool        `json:"document,omitzero"`
	Before          Permissions `json:"before"`
	After           Permissions `json:"after"`
	AskBefore       Permissions `json:"ask_before,omitzero"`
	AskAfter        Permissions `json:"ask_after,omitzero"`
	NamedOnlyBefore Permissions `json:"named_only_before,omitzero"`
	NamedOnlyAfter  Permissions `json:"named_only_after,omitzero"`
	// Added and Removed mark a page that had, or has, no rule of its own. Before or After then means nothing.
	Added   bool `json:"added,omitzero"`
	Removed bool `json:"removed,omitzero"`
}

// Transition gives "R -> RWD ask D" or "no rule -> NONE".
func (c NotebookChange) Transition() string {
	before, after := DescribeLetters(c.Before, c.AskBefore, c.NamedOnlyBefore), DescribeLetters(c.After, c.AskAfter, c.NamedOnlyAfter)
	if c.Added {
		before = "no rule"
	}
	if c.Removed {
		after = "no rule"
	}
	return before + " -> " + after
}

// TokenInfo describes a token without its secret.
type TokenInfo struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	Grants  Grants      `json:"grants"`
	Ask     Permissions `json:"ask,omitzero"`
	Created time.Time   `json:"created,omitzero"`
	// Expires is zero for never, RatePerMinute for no limit.
	Expires       time.Time `json:"expires,omitzero"`
	RatePerMinute int       `json:"rate_per_minute,omitzero"`
}

// String describes the change in one line that is safe for a terminal.
func (c Change) String() string {
	switch {
	case c.Notebook != nil && c.Notebook.Document:
		return fmt.Sprintf("page %s: %s (%s)", c.Notebook.ID, c.Notebook.Transition(), c.Source)
	case c.Notebook != nil:
		return fmt.Sprintf("notebook %s %q: %s (%s)", c.Notebook.ID, c.Notebook.Name, c.Notebook.Transition(), c.Source)
	case c.Token != nil:
		return fmt.Sprintf("%s %q (%s)", c.Kind, c.Token.Name, c.Source)
	}
	return string(c.Kind)
}
