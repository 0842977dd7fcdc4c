// Package strict decodes and validates callers' JSON, with errors that name the argument at fault.
package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/problem"
)

// ReadBody reads a request body that the front middleware has already bounded.
func ReadBody(r *http.Request) ([]byte, error) {
	// A claimed length reserves only so much, or idle connections could claim all memory.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 64<<10)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	if _, oversize := errors.AsType[*http.MaxBytesError](err); err != nil && !oversize {
		return nil, problem.Invalid("the request body did not arrive whole").Because(err)
	}
	if err != nil {
		return nil, err
	}
	return body.Bytes(), checkBreadth(body.Bytes())
}

// maxTokens bounds the names, values and brackets of a body. Decoded, each takes many times its size.
const maxTokens = 200_000

// checkBreadth leaves a malformed body to the decoder, which names the fault.
func checkBreadth(body []byte) error {
	if len(body) <= maxTokens {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(body, byteOrderMark)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxTokens {
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
	}
	return problem.New(problem.TooLarge, "the request body has more than %d names and values", maxTokens)
}

var byteOrderMark = []byte("\uFEFF")

var decoding = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.UnmarshalFromFunc(wholeNumber)))

// wholeNumber takes 10.0 for 10, as JSON Schema does and some clients send.
func wholeNumber(decoder *jsontext.Decoder, into *int) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	var number float64
	if err := json.UnmarshalDecode(decoder, &number); err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return errors.New("not a whole number")
	}
	*into = int(number)
	return nil
}

// Decode fills the struct at target from one JSON object and checks its validate tags.
// Unknown or duplicate keys and trailing data are refused. No body at all counts as {}.
func Decode(body []byte, target any) error {
	if err := read(body, target); err != nil {
		return err
	}
	return Validate(target)
}

func read(body []byte, target any) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	if len(body) > 0 {
		if err := json.Unmarshal(body, target, decoding); err != nil {
			return explain(err, reflect.TypeOf(target).Elem())
		}
	}
	return nil
}

func explain(err error, arguments reflect.Type) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return problem.Invalid("argument %s is given twice", quotedPath(syntax.JSONPointer))
		case errors.Is(err, io.ErrUnexpectedEOF):
			return problem.Invalid("the body is not valid JSON: it ends too early")
		}
		return problem.Invalid("the body is not valid JSON: %v at byte %d", syntax.Err, syntax.ByteOffset)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || semantic.JSONPointer == "":
		return problem.Invalid("the body must be one JSON object of arguments")
	case errors.Is(err, json.ErrUnknownName):
		return problem.Invalid("unknown argument %s; %s", quotedPath(semantic.JSONPointer), accepted(semantic.GoType, arguments))
	case reflect.PointerTo(semantic.GoType).Implements(reflect.TypeFor[json.Unmarshaler]()) && semantic.Err != nil:
		return problem.Invalid("argument %s: %.200v", quotedPath(semantic.JSONPointer), semantic.Err)
	}
	return problem.Invalid("argument %s must be %s", quotedPath(semantic.JSONPointer), Describe(semantic.GoType))
}

// quotedPath is bounded, since the caller chose the name.
func quotedPath(pointer jsontext.Pointer) string {
	return fmt.Sprintf("%.80q", strings.Join(slices.Collect(pointer.Tokens()), "."))
}

func accepted(owner, fallback reflect.Type) string {
	if owner == nil || owner.Kind() != reflect.Struct {
		owner = fallback
	}
	var names []string
	for _, field := range Fields(owner) {
		names = append(names, field.Name)
	}
	if len(names) == 0 {
		return "this call takes none"
	}
	return "the arguments are " + strings.Join(names, ", ")
}

// Describe names the JSON value that goType takes.
func Describe(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Pointer:
		return Describe(goType.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		if goType.Elem().Kind() == reflect.Uint8 {
			return "standard Base64"
		}
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a whole number"
}

// Field is a struct field as JSON sees it.
type Field struct {
	Name string
	// Omittable marks a field that is left out of the JSON when empty.
	Omittable bool
	Type      reflect.Type
	Tag       reflect.StructTag
}

// Fields lists the JSON members of a struct type, those of embedded structs included.
func Fields(structType reflect.Type) (fields []Field) {
	for _, field := range reflect.VisibleFields(structType) {
		if name := jsonName(field); name != "" {
			fields = append(fields, Field{name, strings.Contains(field.Tag.Get("json"), ",omit"), field.Type, field.Tag})
		}
	}
	return fields
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return strings.TrimPrefix(name, "-")
}
