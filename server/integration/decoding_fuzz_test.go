package integration

import (
	"net/http"
	"reflect"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/server/tools"
	"gatewayd/upstream/kerneltest"
)

// FuzzToolArguments wants any body either refused as the caller's fault, or turned into a call that the guard can weigh.
func FuzzToolArguments(f *testing.F) {
	table := servertest.WorldOn(f, kerneltest.OpenSample(f)).Server.Tools()
	for index, tool := range table.All() {
		arguments := args{}
		for _, property := range tool.InputSchema().Properties {
			arguments[property.Name] = args{"string": unknownID, "integer": 1, "boolean": true, "array": []string{unknownID}}[property.Schema.Type]
		}
		f.Add(uint8(index), problem.JSON(arguments))
		f.Add(uint8(index), []byte("null"))
	}
	f.Fuzz(func(t *testing.T, index uint8, body []byte) {
		tool := table.All()[int(index)%len(table.All())]
		call, err := table.Decode(guard.Caller{}, tool.Name, body, "")
		if err != nil {
			if status := problem.From(err).Status; status/100 != http.StatusBadRequest/100 {
				t.Fatalf("%s: status %d for %v", tool.Name, status, err)
			}
			return
		}
		request := call.Request()
		// An undo of an unknown operation has no target, and is refused on record.
		mayBeOpen := tool.Somewhere|tool.Everywhere == audit.None || tool.Name == "undo_operation"
		if request.Operation != tool.Name || request.Writes != (tool.Effect != tools.ReadOnly) || (request.Open && !mayBeOpen) {
			t.Fatalf("%s declares %+v", tool.Name, request)
		}
		if again, _ := table.Decode(guard.Caller{}, tool.Name, body, ""); !reflect.DeepEqual(again.Request(), request) {
			t.Fatalf("%s decodes one body in two ways", tool.Name)
		}
	})
}
