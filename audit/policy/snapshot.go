// Package policy keeps what the owner allows: config.json, and the agents' tokens and grants.
package policy

import (
	"bytes"
	"fmt"
	"slices"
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
	// Rules are those in force: the file's, less what a slip would have widened. Notices says where that happened.
	Rules   audit.Rules
	Notices []Notice
	// Gateway is the "gateway" key as standard JSON; {} when there is none.
	Gateway jsontext.Value
	// ETag identifies the file's exact content. It has no quotes.
	ETag string

	// text is the file as it was read; tree is its syntax, with offsets into text.
	text []byte
	tree hujson.Value
	// written are the rules as the file has them, and entries their syntax by id.
	written audit.Rules
	entries map[string]*hujson.Value
	// revision is the file's stamp, or 0.
	revision int
	accepted accepted
}

// with gives a copy of the file that has the verdict's rules in force.
func (s Snapshot) with(verdict accepted) *Snapshot {
	s.Rules, s.Notices, s.accepted = audit.NewRules(verdict.Rules), verdict.Notices, verdict
	return &s
}

// matchesFile is false for an old stamp too, which would make the owner's next edit look like an older file.
func (s *Snapshot) matchesFile() bool {
	return slices.Equal(s.Rules.All(), s.written.All()) && (s.revision == 0 || s.revision == s.accepted.Revision)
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

// ChangeOf describes how the setting of subject differs between two versions of the rules.
func ChangeOf(subject audit.Rule, old, next audit.Rules) audit.NotebookChange {
	before, after := SettingOf(old, subject), SettingOf(next, subject)
	return audit.NotebookChange{
		ID: subject.ID, Name: subject.Name, Document: subject.Document, Added: before.Absent, Removed: after.Absent,
		Before: before.Permissions, After: after.Permissions, AskBefore: before.Ask, AskAfter: after.Ask,
		NamedOnlyBefore: before.NamedOnly, NamedOnlyAfter: after.NamedOnly,
	}
}

// ruleChanges lists the notebooks and pages whose setting differs, without ID, Time or Source.
// A notebook's entry with R that comes or goes changes nothing, since an unlisted notebook has R.
func ruleChanges(old, next audit.Rules) (changes []audit.Change) {
	compare := func(rule audit.Rule) {
		if SettingOf(old, rule) == SettingOf(next, rule) {
			return
		}
		if rule.Document {
			rule.Name = ""
		}
		changes = append(changes, audit.Change{Kind: audit.PermissionsChanged, Notebook: new(ChangeOf(rule, old, next))})
	}
	for _, rule := range next.All() {
		compare(rule)
	}
	for _, rule := range old.All() {
		if _, kept := next.Find(rule.ID); !kept {
			compare(rule)
		}
	}
	return changes
}
