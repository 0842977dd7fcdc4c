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

// NotebookChange is a notebook's permissions before and after.
type NotebookChange struct {
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Before Permissions `json:"before"`
	After  Permissions `json:"after"`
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
	case c.Notebook != nil:
		return fmt.Sprintf("notebook %s %q: %s -> %s (%s)", c.Notebook.ID, c.Notebook.Name, c.Notebook.Before, c.Notebook.After, c.Source)
	case c.Token != nil:
		return fmt.Sprintf("%s %q (%s)", c.Kind, c.Token.Name, c.Source)
	}
	return string(c.Kind)
}
