package proxy

import (
	"net/http"
	"reflect"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/strict"
)

// Rule is what a row declares beside the targets in its arguments.
type Rule struct {
	// Open marks an endpoint that needs no notebook permission.
	Open       bool
	Any, Every audit.Permissions
	// Narrower names, for a denial, a call that does the job without Every.
	Narrower  string
	AllowsGet bool
	// Note says, for the manual, how the endpoint differs from SiYuan's.
	Note string

	// readsIndex marks an endpoint that the kernel answers from its SQL index, which must first catch up.
	readsIndex bool
}

// Endpoint is a row of the table.
type Endpoint struct {
	Path string
	Rule
	// Writes is set by writeRow alone, so that every write is a plan.
	Writes bool
	// Arguments is the struct that a request must fit. Its target tags say what each argument needs.
	Arguments reflect.Type

	serve func(*exchange) error
}

// handler answers an admitted call. It returns an error only if it has sent nothing.
type handler[Arguments any] func(*exchange, *Arguments) error

func row[Arguments any](path string, serve handler[Arguments], rule Rule) *Endpoint {
	return &Endpoint{
		Path: path, Rule: rule, Arguments: reflect.TypeFor[Arguments](),
		serve: func(x *exchange) error { return serve(x, x.arguments.(*Arguments)) },
	}
}

// passThrough forwards the call and passes the kernel's reply on untouched.
func passThrough[Arguments any](x *exchange, arguments *Arguments) error { return x.relay(arguments) }

// ifRestricted runs clean for a caller from whom some notebook is hidden. Anyone else gets the kernel's reply.
func ifRestricted[Arguments any](clean handler[Arguments]) handler[Arguments] {
	return func(x *exchange, arguments *Arguments) error {
		everything, err := x.grant.ReadsEverything(x.ctx)
		switch {
		case err != nil:
			return err
		case everything:
			return x.relay(arguments)
		}
		return clean(x, arguments)
	}
}

// Arguments may do more than their tags say, through these.
type (
	// requestReader arguments do not come as JSON.
	requestReader interface{ read(*http.Request) error }
	// needsDeclarer arguments add what depends on their values, or refuse values that do not fit together.
	needsDeclarer interface{ declare(*guard.Request) error }
)

func (e *Endpoint) decode(r *http.Request) (*Call, error) {
	arguments := reflect.New(e.Arguments)
	call := &Call{endpoint: e, arguments: arguments.Interface(), request: guard.Request{
		Operation: e.Path, Open: e.Open, Any: e.Any, Every: e.Every, Narrower: e.Narrower, Writes: e.Writes,
	}}
	call.idempotencyKey = r.Header.Get("Idempotency-Key")
	if err := readArguments(r, call.arguments); err != nil {
		return nil, err
	}
	if err := addTargets(&call.request, arguments); err != nil {
		return nil, err
	}
	if more, ok := call.arguments.(needsDeclarer); ok {
		if err := more.declare(&call.request); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func readArguments(r *http.Request, arguments any) error {
	if own, ok := arguments.(requestReader); ok {
		return own.read(r)
	}
	body, err := strict.ReadBody(r)
	if err != nil {
		return err
	}
	return strict.Decode(body, arguments)
}
