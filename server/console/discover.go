package console

import (
	"context"
	"net/http"

	"gatewayd/catalogcache/resolve"
	"gatewayd/server/guard"
)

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
