package guard

import (
	"context"
	"net/http"

	"gatewayd/server/problem"
)

// Call is a decoded request: a tool's arguments, or a kernel endpoint's.
type Call interface {
	Request() Request
}

// passage is what the middlewares of one HTTP request hand on: first the caller, then the call, then the grant.
type passage struct {
	caller Caller
	call   Call
	grant  *Grant
}

type passageKey struct{}

// WithCaller marks ctx as authenticated.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, passageKey{}, &passage{caller: caller})
}

// passageOf panics on a route that skips authentication, rather than serve it.
func passageOf(ctx context.Context) *passage { return ctx.Value(passageKey{}).(*passage) }

// CallerOf gives the authenticated caller.
func CallerOf(ctx context.Context) Caller { return passageOf(ctx).caller }

// Decoding is the middleware that turns a request into the Call that the guard will weigh.
func Decoding[C Call](decode func(*http.Request) (C, error)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			call, err := decode(r)
			if err != nil {
				problem.Write(w, r, err)
				return
			}
			passageOf(r.Context()).call = call
			next.ServeHTTP(w, r)
		})
	}
}

// Middleware lets only allowed calls through. It follows Decoding.
func (g *Guard) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		passing := passageOf(r.Context())
		grant, err := g.Admit(r.Context(), passing.caller, passing.call.Request())
		if err != nil {
			problem.Write(w, r, err)
			return
		}
		defer grant.abandon()
		passing.grant = grant
		next.ServeHTTP(w, r)
	})
}

// Admitted gives a handler behind Middleware its call and grant.
func Admitted[C Call](r *http.Request) (C, *Grant) {
	passing := passageOf(r.Context())
	return passing.call.(C), passing.grant
}

// Reply records the outcome of an admitted call, then answers with its result or its error.
func Reply(w http.ResponseWriter, r *http.Request, grant *Grant, result any, err error) {
	if withheld := grant.Finish(err); withheld != nil {
		err = withheld
	}
	if err != nil {
		problem.Write(w, r, err)
		return
	}
	problem.WriteJSON(w, http.StatusOK, result)
}
