package tools

import (
	"context"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
)

// CallName is the tool that stands for any other, so that a client need not load them all.
const CallName = "siyuan_call"

// CallSummary describes it.
const CallSummary = "Call a note tool that siyuan_discover found."

type callArguments struct {
	Name      string                    `json:"name" validate:"required"`
	Arguments map[string]jsontext.Value `json:"arguments"`
}

// CallSchema describes its arguments.
func CallSchema() *Schema { return InputSchema(reflect.TypeFor[callArguments]()) }

// DecodeCall is Decode for a surface that also offers siyuan_call, which is judged as the tool that it names.
func (t *Table) DecodeCall(ctx context.Context, caller guard.Caller, name string, arguments []byte, idempotencyKey string) (*Call, error) {
	if name == CallName {
		var named callArguments
		if err := strict.DecodeLoosely(arguments, &named); err != nil {
			return nil, err
		}
		name, arguments = named.Name, problem.JSON(named.Arguments)
	}
	return t.decodeResolving(ctx, caller, name, arguments, idempotencyKey)
}
