// Package trail writes and reads the audit log: one JSON record a line, in audit.jsonl and its rotated files.
package trail

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
)

const (
	formatVersion = 1
	// Callers can invent these values, and must not be able to flush the log with a few large ones.
	maxTextBytes = 200
	maxTargets   = 1000
)

// Record is one line of the log. It must never hold note text, search terms or tokens.
//
// A read has one record. A write has a pending one, then a full final one with the same RequestID and Operation.
//
// Readers test lines without decoding them: the fields up to AfterPending keep their order, and DurationMS stays last.
type Record struct {
	// Version is set by Append, and so is Time if it is zero.
	Version   int       `json:"version"`
	Time      time.Time `json:"time"`
	RequestID string    `json:"request_id"`
	Agent     string    `json:"agent"`
	Surface   string    `json:"surface"`
	Operation string    `json:"operation"`
	Decision  Decision  `json:"decision"`
	Outcome   Outcome   `json:"outcome"`
	// AfterPending is set by Append on the record that ends a pending one.
	AfterPending bool `json:"after_pending,omitzero"`

	Targets []string `json:"targets"`
	// TargetsOmitted counts the targets past the first thousand.
	TargetsOmitted int `json:"targets_omitted,omitzero"`
	// Documents has the ids of the documents that held the targets, so that a block can be named after it is gone.
	Documents []string          `json:"documents,omitempty"`
	Notebooks []audit.Finding   `json:"notebooks"`
	Required  audit.Permissions `json:"required,omitzero"`
	Missing   audit.Permissions `json:"missing,omitzero"`
	// Reasons come with a denial. The caller is not told them, since they could reveal a hidden page.
	Reasons     []audit.Reason `json:"reasons,omitempty"`
	Status      int            `json:"status,omitzero"`
	Code        string         `json:"code,omitzero"`
	OperationID string         `json:"operation_id,omitzero"`
	Change      *audit.Change  `json:"change,omitzero"`
	DurationMS  float64        `json:"duration_ms"`
}

// normalized gives the record as it is stored, and leaves the caller's alone.
func (r Record) normalized() Record {
	r.Version = formatVersion
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	r.Time = r.Time.UTC()
	r.RequestID, r.Agent, r.Operation, r.Code = clip(r.RequestID), clip(r.Agent), clip(r.Operation), clip(r.Code)
	if extra := len(r.Targets) - maxTargets; extra > 0 {
		r.Targets, r.TargetsOmitted = r.Targets[:maxTargets], extra
	}
	r.Documents = r.Documents[:min(len(r.Documents), maxTargets)]
	if slices.ContainsFunc(r.Targets, func(target string) bool { return len(target) > maxTextBytes }) {
		r.Targets = slices.Clone(r.Targets)
		for i, target := range r.Targets {
			r.Targets[i] = clip(target)
		}
	}
	return r
}

func clip(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	return text[:maxTextBytes] + "…"
}

var encodeOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (r *Record) encode(line *bytes.Buffer) error {
	if err := json.MarshalWrite(line, r, encodeOptions); err != nil {
		return err
	}
	return line.WriteByte('\n')
}
