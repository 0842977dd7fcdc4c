package problem

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// PendingApproval is a write that waits for the owner. It is no failure, but it travels as an error,
// so that no surface can take it for a finished write.
const PendingApproval Code = "pending_approval"

// Held is the body of the answer to a write that waits for the owner.
type Held struct {
	Status      Code   `json:"status"`
	OperationID string `json:"operation_id"`
	Detail      string `json:"detail"`
	RequestID   string `json:"request_id,omitzero"`
}

// Pending answers a write that waits for the owner.
func Pending(operationID string) *Problem {
	answer := New(PendingApproval, "nothing has been changed yet: this write waits for the owner's approval, for up to a day. "+
		"Do not repeat it; list_operations with operation_id %s and wait_seconds gives the outcome", operationID)
	answer.Status, answer.OperationID = http.StatusAccepted, operationID
	return answer
}

// MarshalJSONTo gives a held write its own shape.
func (p *Problem) MarshalJSONTo(to *jsontext.Encoder) error {
	if p.Code == PendingApproval {
		return json.MarshalEncode(to, Held{p.Code, p.OperationID, p.Detail, p.RequestID})
	}
	type fields Problem
	return json.MarshalEncode(to, (*fields)(p))
}
