// Package tools is the one table of tools. It knows nothing of HTTP or MCP.
package tools

import (
	"cmp"
	"context"
	"reflect"
	"sync"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/upstream"
)

// Effect is what a tool does to the workspace.
type Effect int

const (
	ReadOnly Effect = iota
	// Additive tools only add.
	Additive
	// Altering tools may overwrite, move or remove what is there.
	Altering
)

// About describes a tool to callers.
type About struct {
	Name string
	// Summary is one line. Details follows it in the full description.
	Summary, Details string
	// Keywords are further words, English and Chinese, by which siyuan_discover finds the tool.
	Keywords string
	Effect   Effect
	// Somewhere and Everywhere are the least that a caller must hold, on some and on all notebooks,
	// for the tool to be offered to it. The guard weighs each call by itself.
	Somewhere, Everywhere audit.Permissions
}

// Tool is a row of the table.
type Tool struct {
	About
	InputSchema, OutputSchema func() *Schema

	// decodeWith lets resolve replace names with ids before the arguments are checked.
	decodeWith func(caller guard.Caller, arguments []byte, idempotencyKey string, resolve func(arguments any) error) (*Call, error)
}

func (t *Tool) decode(caller guard.Caller, arguments []byte, idempotencyKey string) (*Call, error) {
	return t.decodeWith(caller, arguments, idempotencyKey, func(any) error { return nil })
}

// Description is the Summary and the Details.
func (t *Tool) Description() string {
	if t.Details == "" {
		return t.Summary
	}
	return t.Summary + " " + t.Details
}

// Call is a tool with checked arguments.
type Call struct {
	request guard.Request
	// Run does the work. It holds no permission check: that is the guard's.
	Run func(context.Context, *guard.Grant) (any, error)
}

// Request declares what the call needs.
func (c *Call) Request() guard.Request { return c.request }

// WriteOptions is embedded in the arguments of every writing tool.
type WriteOptions struct {
	DryRun         bool   `json:"dry_run,omitzero" doc:"Only show the diff."`
	IdempotencyKey string `json:"idempotency_key,omitzero" validate:"max=200" doc:"Makes a retry safe."`
}

func (o *WriteOptions) writeOptions() *WriteOptions { return o }

// needs gives the Request for checked arguments, or an error for those that do not fit together.
type needs[Arguments any] func(*Arguments, guard.Caller) (guard.Request, error)

// define makes a row. The schemas come from the json, validate and doc tags of Arguments and Result.
func define[Arguments, Result any](about About, declare needs[Arguments], run func(context.Context, *guard.Grant, *Arguments) (Result, error)) *Tool {
	return &Tool{
		About:        about,
		InputSchema:  sync.OnceValue(func() *Schema { return InputSchema(reflect.TypeFor[Arguments]()) }),
		OutputSchema: sync.OnceValue(func() *Schema { return OutputSchema(reflect.TypeFor[Result]()) }),
		decodeWith: func(caller guard.Caller, body []byte, idempotencyKey string, resolve func(any) error) (*Call, error) {
			arguments, options := new(Arguments), &WriteOptions{}
			if writing, ok := any(arguments).(interface{ writeOptions() *WriteOptions }); ok {
				options = writing.writeOptions()
			}
			options.IdempotencyKey = idempotencyKey
			if err := strict.ReadLoosely(body, arguments); err != nil {
				return nil, err
			}
			if err := cmp.Or(resolve(arguments), strict.Validate(arguments)); err != nil {
				return nil, err
			}
			if idempotencyKey != "" && options.IdempotencyKey != idempotencyKey {
				return nil, problem.Invalid("idempotency_key differs from the Idempotency-Key header; send one of them")
			}
			request, err := declare(arguments, caller)
			if err != nil {
				return nil, err
			}
			request.Operation, request.Writes, request.DryRun = about.Name, about.Effect != ReadOnly, options.DryRun
			return &Call{request: request, Run: func(ctx context.Context, grant *guard.Grant) (any, error) {
				result, err := run(ctx, grant, arguments)
				if upstream.Failed(err, upstream.Refused) {
					err = cmp.Or(grant.Unusable(ctx), err)
				}
				return result, err
			}}, nil
		},
	}
}

// always is for a tool whose needs do not depend on its arguments.
func always[Arguments any](request guard.Request) needs[Arguments] {
	return func(*Arguments, guard.Caller) (guard.Request, error) { return request, nil }
}

// on needs permissions on the notebook of one target.
func on(kind guard.Kind, id string, permissions audit.Permissions) guard.Request {
	return guard.Request{Targets: []guard.Target{{Kind: kind, ID: id, Needs: permissions}}}
}

// readOf needs R on something at or below the target or, with no target, anywhere. The tool must read through a query.Reader.
func readOf(kind guard.Kind, id string) guard.Request {
	if id == "" {
		return guard.Request{Any: audit.Read}
	}
	return guard.Request{Targets: []guard.Target{{Kind: kind, ID: id, Needs: audit.Read, Somewhere: true}}}
}
