package tools

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/strict"
)

// Schema is the part of JSON Schema that every MCP client and OpenAPI 3.1 understand.
type Schema struct {
	Type                 string     `json:"type,omitzero"`
	Description          string     `json:"description,omitzero"`
	Enum                 []string   `json:"enum,omitzero"`
	Minimum              *int       `json:"minimum,omitzero"`
	Maximum              *int       `json:"maximum,omitzero"`
	MaxLength            *int       `json:"maxLength,omitzero"`
	MaxItems             *int       `json:"maxItems,omitzero"`
	Items                *Schema    `json:"items,omitzero"`
	Properties           Properties `json:"properties,omitzero"`
	Required             []string   `json:"required,omitzero"`
	AdditionalProperties *bool      `json:"additionalProperties,omitzero"`
}

// Property is a member of an object.
type Property struct {
	Name   string
	Schema *Schema
}

// Properties keeps the order of the struct, which puts what matters first.
type Properties []Property

// MarshalJSONTo writes the properties as one object.
func (p Properties) MarshalJSONTo(encoder *jsontext.Encoder) error {
	encoder.WriteToken(jsontext.BeginObject)
	for _, property := range p {
		encoder.WriteToken(jsontext.String(property.Name))
		if err := json.MarshalEncode(encoder, property.Schema); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// InputSchema describes arguments: those tagged validate:"required" must be there, and no others may.
func InputSchema(goType reflect.Type) *Schema {
	return (&reflector{input: true, open: map[reflect.Type]bool{}}).schema(goType)
}

// OutputSchema describes a result: the members that are never omitted must be there.
func OutputSchema(goType reflect.Type) *Schema {
	return (&reflector{open: map[reflect.Type]bool{}}).schema(goType)
}

type reflector struct {
	input bool
	// open holds the structs being described, so that a tree's children end the recursion.
	open map[reflect.Type]bool
}

func (r *reflector) schema(goType reflect.Type) *Schema {
	switch goType {
	case reflect.TypeFor[audit.Permissions]():
		return &Schema{Type: "array", Items: &Schema{Type: "string", Enum: append(audit.Full.Letters(), audit.None.String())}}
	case reflect.TypeFor[time.Time](), reflect.TypeFor[[]byte]():
		return &Schema{Type: "string"}
	case reflect.TypeFor[Schema]():
		return &Schema{Type: "object"}
	case reflect.TypeFor[jsontext.Value]():
		return &Schema{}
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return r.schema(goType.Elem())
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Float64:
		return &Schema{Type: "number"}
	case reflect.Slice:
		return &Schema{Type: "array", Items: r.schema(goType.Elem())}
	case reflect.Map:
		return &Schema{Type: "object"}
	case reflect.Struct:
		return r.object(goType)
	}
	return &Schema{Type: "integer"}
}

func (r *reflector) object(structType reflect.Type) *Schema {
	object := &Schema{Type: "object"}
	if r.open[structType] {
		return object
	}
	r.open[structType] = true
	defer delete(r.open, structType)

	object.Properties = Properties{}
	if r.input {
		object.AdditionalProperties = new(false)
	}
	for _, field := range strict.Fields(structType) {
		member := r.schema(field.Type)
		member.Description = field.Tag.Get("doc")
		required := member.constrain(field.Tag.Get("validate"))
		if !r.input {
			required = !field.Omittable
		}
		if required {
			object.Required = append(object.Required, field.Name)
		}
		object.Properties = append(object.Properties, Property{field.Name, member})
	}
	return object
}

// constrain copies the validator's rules that a schema can state.
func (s *Schema) constrain(rules string) (required bool) {
	rules, itemRules, dives := strings.Cut(rules, "dive")
	if dives && s.Items != nil {
		s.Items.constrain(itemRules)
	}
	for rule := range strings.SplitSeq(rules, ",") {
		name, parameter, _ := strings.Cut(rule, "=")
		number, _ := strconv.Atoi(parameter)
		switch name + " " + s.Type {
		case "oneof string":
			s.Enum = strings.Fields(parameter)
		case "min integer":
			s.Minimum = &number
		case "max integer":
			s.Maximum = &number
		case "max string":
			s.MaxLength = &number
		case "max array":
			s.MaxItems = &number
		}
		required = required || name == "required"
	}
	return required
}
