package console

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-json-experiment/json"

	"gatewayd/catalogcache/resolve"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/tools"
)

// titlePatience is short, since a diff is of use without its document's title.
const titlePatience = 2 * time.Second

type shownOperation struct {
	tools.Operation
	// DocumentPath is the document's path of titles today, if SiYuan tells.
	DocumentPath string `json:"document_path,omitzero"`
}

func (c *console) showOperation(r *http.Request) (shown shownOperation, err error) {
	if shown.Operation, err = c.findOperation(r); shown.DocumentID != "" {
		ctx, cancel := context.WithTimeout(r.Context(), titlePatience)
		defer cancel()
		shown.DocumentPath, _ = c.Kernel.TitlePath(ctx, shown.DocumentID)
	}
	return shown, err
}

func (c *console) findOperation(r *http.Request) (tools.Operation, error) {
	operation, held := c.Tools.Operation(chi.URLParam(r, "id"))
	if !held {
		return operation, problem.New(problem.NotFound, "the undo store holds no operation with this id; it keeps each for a limited time")
	}
	return operation, nil
}

// undoOperation is the agents' own tool, called as the owner.
func (c *console) undoOperation(r *http.Request) (any, error) {
	// The id is all that this route takes: a dry_run that went unnoticed would undo for real.
	if _, err := decode[struct{}](r); err != nil {
		return nil, err
	}
	operation, err := c.findOperation(r)
	if err != nil {
		return nil, err
	}
	arguments, err := json.Marshal(map[string]string{"operation_id": operation.ID})
	if err != nil {
		return nil, err
	}
	owner := guard.CallerOf(r.Context())
	call, err := c.Tools.Decode(owner, "undo_operation", arguments, "")
	if err != nil {
		return nil, err
	}
	return guard.Do(r.Context(), c.Guard, owner, call.Request(), call.Run)
}

func (c *console) resolveCapability(r *http.Request) (resolve.OwnerView, error) {
	request, err := decode[resolve.Request](r)
	if err != nil {
		return resolve.OwnerView{}, err
	}
	return guard.Do(r.Context(), c.Guard, guard.CallerOf(r.Context()), guard.Request{Operation: "capability_resolve", Open: true},
		func(ctx context.Context, grant *guard.Grant) (resolve.OwnerView, error) {
			resolution, err := c.Tools.Resolve(ctx, grant.Caller, request)
			if err != nil {
				return resolve.OwnerView{}, err
			}
			return resolution.ForOwner(), nil
		})
}
