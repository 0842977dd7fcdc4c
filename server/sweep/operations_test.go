package sweep

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/proxy"
	"gatewayd/server/servertest"
	"gatewayd/server/strict"
	"gatewayd/server/tools"
)

// operation is an endpoint, or a tool on one surface.
type operation struct {
	name, surface string
	writes        bool
	// needsEverything marks an "every" rule, which no restricted caller can meet.
	needsEverything bool
	parameters      []parameter
	send            func(servertest.Client, args) servertest.Reply
}

func (o operation) String() string { return o.surface + ":" + strings.TrimPrefix(o.name, "/api/") }

// among gives the callers that an operation is swept for. MCP runs the same calls as REST, so one is enough there.
func (o operation) among(callers []caller) []caller {
	if o.surface == "mcp" {
		return callers[:1]
	}
	return callers
}

func (o operation) usesDatabase() bool {
	return strings.HasPrefix(o.name, "/api/av/") || strings.HasSuffix(o.name, "_database")
}

// needsNotebook tells the operations that act on a notebook as a whole, or at its top level.
func (o operation) needsNotebook() bool {
	return slices.ContainsFunc(o.parameters, func(one parameter) bool {
		return one.required && one.kind == proxy.Notebook && !strings.Contains(o.name, "/filetree/")
	}) || strings.Contains(strings.ToLower(o.name), "daily")
}

// parameter is an argument, in the terms that both tables share.
type parameter struct {
	name     string
	required bool
	list     bool
	boolean  bool
	choices  []string
	kind     proxy.Kind
	// members is set for an object with known names.
	members []parameter
}

func (e *estate) operations() (all []operation) {
	for _, endpoint := range proxy.Endpoints() {
		one := operation{
			name: endpoint.Path, surface: "api", writes: endpoint.Writes, needsEverything: endpoint.Every != audit.None,
			parameters: parametersOfStruct(endpoint.Arguments),
			send: func(client servertest.Client, arguments args) servertest.Reply {
				return client.Post(endpoint.Path, arguments)
			},
		}
		if endpoint.Path == "/api/asset/upload" {
			one.send = sendUpload
		}
		all = append(all, one)
	}
	for _, tool := range e.Server.Tools().All() {
		one := operation{name: tool.Name, writes: tool.Effect != tools.ReadOnly, needsEverything: tool.Everywhere != audit.None, parameters: parametersOfSchema(tool.InputSchema())}
		one.surface, one.send = "rest", func(client servertest.Client, arguments args) servertest.Reply {
			return client.Tool(tool.Name, arguments)
		}
		if all = append(all, one); abridged() || e.hiding != inNotebook {
			continue
		}
		one.surface, one.send = "mcp", func(client servertest.Client, arguments args) servertest.Reply {
			return client.OverMCP().Tool(tool.Name, arguments)
		}
		all = append(all, one)
	}
	return all
}

func sendUpload(client servertest.Client, arguments args) servertest.Reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range arguments {
		form.WriteField(name, fmt.Sprint(value))
	}
	file, _ := form.CreateFormFile("file[]", "sweep.txt")
	file.Write([]byte("swept"))
	form.Close()
	return client.Send(http.MethodPost, "/api/asset/upload", &body, "Content-Type", form.FormDataContentType())
}

func parametersOfStruct(arguments reflect.Type) (parameters []parameter) {
	for _, field := range strict.Fields(arguments) {
		rules := strings.Split(field.Tag.Get("validate"), ",")
		kind, _, _ := strings.Cut(field.Tag.Get("target"), " ")
		one := parameter{name: field.Name, required: slices.Contains(rules, "required"), kind: proxy.Kind(kind)}
		one.list = field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() != reflect.Uint8
		inner := field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if one.boolean = inner.Kind() == reflect.Bool; inner.Kind() == reflect.Struct {
			if one.members = parametersOfStruct(inner); one.members == nil {
				continue // the gateway drops it
			}
		}
		for _, rule := range rules {
			if choices, ok := strings.CutPrefix(rule, "oneof="); ok {
				one.choices = strings.Fields(choices)
			}
		}
		parameters = append(parameters, one)
	}
	return parameters
}

func parametersOfSchema(schema *tools.Schema) (parameters []parameter) {
	for _, property := range schema.Properties {
		inner := property.Schema
		one := parameter{name: property.Name, required: slices.Contains(schema.Required, property.Name), list: inner.Items != nil}
		if one.list {
			inner = inner.Items
		}
		one.boolean, one.choices, one.members = inner.Type == "boolean", inner.Enum, parametersOfSchema(inner)
		parameters = append(parameters, one)
	}
	return parameters
}
