// Package undo keeps what is needed to repeat a write's result and to take the write back. It calls no kernel.
package undo

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/upstream"
)

// Format is the version of the stored records.
const Format = 1

// State is how far a write has come.
type State string

const (
	// Started is a write under way or, once nobody works on it, one that was interrupted.
	Started State = "started"
	Done    State = "done"
	Undone  State = "undone"
)

// Record is one write. It has at most one of Append, Patch, Creation, Renaming and Move.
type Record struct {
	Format    int       `json:"format,omitzero"`
	ID        string    `json:"id,omitzero"`
	Tool      string    `json:"tool,omitzero"`
	AgentID   string    `json:"agent_id,omitzero"`
	AgentName string    `json:"agent,omitzero"`
	Time      time.Time `json:"time,omitzero"`
	// Arguments is a digest of a call that came with an idempotency key.
	Arguments string         `json:"arguments,omitzero"`
	State     State          `json:"state,omitzero"`
	Result    jsontext.Value `json:"result,omitzero"`

	NotebookID string `json:"notebook_id,omitzero"`
	DocumentID string `json:"document_id,omitzero"`
	// Diff hides nothing, and is for the owner alone.
	Diff string `json:"diff,omitzero"`
	// Final says why the write cannot be undone.
	Final string `json:"final,omitzero"`

	Append   bool      `json:"append,omitzero"`
	Patch    *Patch    `json:"patch,omitzero"`
	Creation *Creation `json:"creation,omitzero"`
	Renaming *Renaming `json:"renaming,omitzero"`
	Move     *Move     `json:"move,omitzero"`
	// Left is what a finished append, patch or creation left behind.
	Left *Mark `json:"left,omitzero"`
}

// Mark recognises blocks that nobody has changed.
type Mark struct {
	BlockIDs    []string `json:"block_ids,omitzero"`
	Fingerprint string   `json:"fingerprint"`
}

// Creation is a new document.
type Creation struct {
	TitlePath string `json:"title_path"`
	// NewParents counts the empty documents that were made above it.
	NewParents int `json:"new_parents,omitzero"`
}

// Renaming is a change of title.
type Renaming struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Move is a change of parents.
type Move struct {
	// From has each moved document's former parent.
	From map[string]upstream.Location `json:"from"`
	To   upstream.Location            `json:"to"`
}

// Obstacle says why the write cannot be undone, whatever its target now holds. It is empty if it can.
func (r Record) Obstacle() string {
	switch {
	case r.State == Undone:
		return "it has already been undone"
	case r.Final != "":
		return r.Final
	case r.State == Started && r.Patch == nil && r.Renaming == nil && r.Move == nil:
		return "it was interrupted before SiYuan confirmed what it had written"
	}
	return ""
}

const idBytes = 12

var idForm = regexp.MustCompile(`^op-[0-9a-f]{24}$`)

// NewID names a write. An agent's idempotency key always gives the same name, so the store needs no index of keys.
func NewID(agentID, idempotencyKey string) string {
	sum := sha256.Sum256([]byte(agentID + "\x00" + idempotencyKey))
	if idempotencyKey == "" {
		rand.Read(sum[:idBytes])
	}
	return "op-" + hex.EncodeToString(sum[:idBytes])
}

// Digest is a short hash of text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:idBytes])
}
