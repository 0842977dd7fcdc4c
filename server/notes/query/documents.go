package query

import (
	"gatewayd/server/guard"
	"gatewayd/server/problem"
)

// RequireDocument refuses a target that is a block but not a document: many kernel calls would act on its whole document.
func RequireDocument(grant *guard.Grant, argument, id string) error {
	if documentID := grant.Location(id).DocumentID(); documentID != id {
		return problem.Invalid("%s %s is a block inside document %s, not a document", argument, id, documentID)
	}
	return nil
}
