package change

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// format is the version of the stored records.
const format = 2

// Status is how far a write has come.
type Status string

const (
	PendingApproval Status = "pending_approval"
	Rejected        Status = "rejected"
	Expired         Status = "expired"
	// Started is a write under way or, once nobody works on it, one whose outcome is unknown.
	Started Status = "started"
	// Failed is a write that has left nothing behind.
	Failed Status = "failed"
	Done   Status = "done"
	Undone Status = "undone"
)

// Record is one write.
type Record struct {
	Format    int       `json:"format,omitzero"`
	ID        string    `json:"id,omitzero"`
	Tool      string    `json:"tool,omitzero"`
	AgentID   string    `json:"agent_id,omitzero"`
	AgentName string    `json:"agent,omitzero"`
	Time      time.Time `json:"time,omitzero"`
	// Asked is when a held write was planned. Time moves on to when it is applied.
	Asked time.Time `json:"asked,omitzero"`
	// Arguments is a digest of a call that came with an idempotency key.
	Arguments string `json:"arguments,omitzero"`

	Status Status `json:"status,omitzero"`
	// Reason says, for the agent, why a write was rejected, has expired or has failed.
	Reason string `json:"reason,omitzero"`
	// Final says why the write cannot be undone.
	Final string `json:"final,omitzero"`

	NotebookID string `json:"notebook_id,omitzero"`
	DocumentID string `json:"document_id,omitzero"`
	// Needs is all that the write needed, and UndoNeeds all that its undo does.
	Needs     []Need `json:"needs,omitzero"`
	UndoNeeds []Need `json:"undo_needs,omitzero"`
	// Deleted has the title path of each document that the write removes, by id. It is for the owner alone.
	Deleted map[string]string `json:"deleted,omitzero"`

	Result jsontext.Value `json:"result,omitzero"`
	// Plan may be large, so it stays in the file until it is needed.
	Plan jsontext.Value `json:"plan,omitzero"`
	file string
}

// withPlan gives the record with its Plan.
func (r Record) withPlan() (Record, error) {
	if r.Plan != nil {
		return r, nil
	}
	whole, err := readRecord(r.file, true)
	r.Plan = whole.Plan
	return r, storageProblem(err)
}

func (r Record) plan() (plan Plan, err error) {
	if r, err = r.withPlan(); err != nil {
		return plan, err
	}
	if err := json.Unmarshal(r.Plan, &plan, storing); err != nil {
		return plan, storageProblem(err)
	}
	return plan, nil
}

// Obstacle says why the write cannot be undone, whatever its target now holds. It is empty if it can.
func (r Record) Obstacle() string {
	switch r.Status {
	case Undone:
		return "it has already been undone"
	case Done, Started:
		return r.Final
	}
	return "it has not changed anything"
}

const idBytes = 12

var idForm = regexp.MustCompile(`^op-[0-9a-f]{24}$`)

// newID names a write. An agent's idempotency key always gives the same name, so the store needs no index of keys.
func newID(agentID, idempotencyKey string) string {
	if idempotencyKey == "" {
		idempotencyKey = rand.Text()
	}
	return "op-" + digest(agentID+"\x00"+idempotencyKey)
}

// digest is a short hash of text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:idBytes])
}
