// Package policy keeps what the owner allows: config.json, and the agents' tokens and grants.
package policy

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"gatewayd/audit"
)

// DefaultAPIURL stands in for an absent or empty "apiUrl".
const DefaultAPIURL = "http://127.0.0.1:6806"

// Snapshot is one valid version of config.json. Callers must not change it.
type Snapshot struct {
	APIURL string
	Token  string
	Rules  audit.Rules
	// Gateway is the "gateway" key as standard JSON; {} when there is none.
	Gateway jsontext.Value
	// ETag identifies the file's exact content. It has no quotes.
	ETag string

	// text is the file as it was read; tree is its syntax, with offsets into text.
	text []byte
	tree hujson.Value
}

// Error says what is wrong with config.json, and where. It never quotes SiYuan's token.
type Error struct {
	Path string
	// Line is 0 when the fault is not on one line.
	Line    int
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.Path, e.Problem)
	}
	return fmt.Sprintf("%s: line %d: %s", e.Path, e.Line, e.Problem)
}

// Line gives the line of the value at a JSON pointer from the top of the file, or else of its nearest ancestor.
func (s *Snapshot) Line(pointer jsontext.Pointer) int {
	for ; pointer != ""; pointer = pointer.Parent() {
		if value := s.tree.Find(string(pointer)); value != nil {
			return s.lineAt(value.StartOffset)
		}
	}
	return s.lineAt(s.tree.StartOffset)
}

// GatewayError is for Validate to return: it puts err on the line of pointer, which is relative to Gateway.
func (s *Snapshot) GatewayError(pointer jsontext.Pointer, err error) error {
	return &Error{Line: s.Line("/gateway" + pointer), Problem: err.Error()}
}

func (s *Snapshot) lineAt(offset int) int {
	return 1 + bytes.Count(s.text[:min(offset, len(s.text))], []byte("\n"))
}

func (s *Snapshot) errorAt(value *hujson.Value, format string, values ...any) error {
	return &Error{Line: s.lineAt(value.StartOffset), Problem: fmt.Sprintf(format, values...)}
}

// withoutToken covers messages that quote a value into which the token was pasted.
func (s *Snapshot) withoutToken(message string) string {
	const shortestWorthHiding = 4 // A shorter one would match ordinary words.
	if len(s.Token) < shortestWorthHiding {
		return message
	}
	return strings.ReplaceAll(message, s.Token, "[token]")
}

// ruleChanges lists the notebooks whose permissions differ, without ID, Time or Source.
// An entry with R that comes or goes changes nothing, since an unlisted notebook has R.
func ruleChanges(old, new audit.Rules) (changes []audit.Change) {
	compare := func(notebook audit.Rule) {
		before, after := audit.Access{Rules: old}.On(notebook.ID), audit.Access{Rules: new}.On(notebook.ID)
		if before != after {
			changes = append(changes, audit.Change{
				Kind:     audit.PermissionsChanged,
				Notebook: &audit.NotebookChange{ID: notebook.ID, Name: notebook.Name, Before: before, After: after},
			})
		}
	}
	for _, rule := range new.List() {
		compare(rule)
	}
	for _, rule := range old.List() {
		if _, kept := new.Find(rule.ID); !kept {
			compare(rule)
		}
	}
	return changes
}
