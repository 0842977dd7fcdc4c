// Package proxy serves SiYuan's own API under /api, from one table that denies by default.
package proxy

import (
	"errors"
	"net/http"

	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
)

// Proxy answers /api in two steps, with the guard's middleware between them: Decode, then Serve.
type Proxy struct {
	guard   *guard.Guard
	notes   *notes.Notes
	changes *change.Writer
	byPath  map[string]*Endpoint
}

// New makes a Proxy.
func New(gate *guard.Guard, shared *notes.Notes, changes *change.Writer) *Proxy {
	p := &Proxy{guard: gate, notes: shared, changes: changes, byPath: map[string]*Endpoint{}}
	for _, endpoint := range Endpoints() {
		p.byPath[endpoint.Path] = endpoint
	}
	return p
}

// Call is an endpoint with checked arguments.
type Call struct {
	endpoint  *Endpoint
	arguments any
	request   guard.Request
	// idempotencyKey is the header of that name.
	idempotencyKey string
}

// Request declares what the call needs.
func (c *Call) Request() guard.Request { return c.request }

// Decode finds the endpoint and checks its arguments. What no permission could allow is recorded as a denial.
func (p *Proxy) Decode(r *http.Request) (*Call, error) {
	endpoint := p.byPath[r.URL.Path]
	if endpoint == nil {
		operation, refusal := refusalOf(r.URL.Path)
		return nil, p.guard.Refuse(guard.CallerOf(r.Context()), operation, refusal)
	}
	if r.Method != http.MethodPost && !endpoint.AllowsGet {
		return nil, problem.New(problem.MethodNotAllowed, "%s takes only POST", endpoint.Path)
	}
	call, err := endpoint.decode(r)
	if refusal, ok := errors.AsType[*problem.Problem](err); ok && refusal.Code == problem.NotOffered {
		return nil, p.guard.Refuse(guard.CallerOf(r.Context()), endpoint.Path, refusal)
	}
	if err == nil && endpoint.Writes {
		call.request = p.changes.Declare(guard.CallerOf(r.Context()), call.writeCall(), call.request)
	}
	return call, err
}

// Serve runs an admitted call.
func (p *Proxy) Serve(w http.ResponseWriter, r *http.Request) {
	call, grant := guard.Admitted[*Call](r)
	x := &exchange{ctx: r.Context(), w: w, Call: call, grant: grant, guard: p.guard, notes: p.notes, changes: p.changes, kernel: p.notes.Kernel}
	if err := x.run(); err != nil {
		x.fail(r, err)
	}
}

func (x *exchange) run() error {
	if x.endpoint.readsIndex {
		if err := x.kernel.Settle(x.ctx); err != nil {
			return err
		}
	}
	return x.endpoint.serve(x)
}
