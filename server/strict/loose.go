package strict

import (
	"bytes"
	"encoding/base64"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// clientKeys are added to a tool's arguments by MCP clients and workflow runners, and the model cannot leave them out.
var clientKeys = []string{
	"toolCallId", "tool_call_id", "toolUseId", "tool_use_id", "toolAction", "toolSummary",
	"_meta", "sessionId", "chatInput", "action", "wait_for_previous", "random_string",
}

// namesAValue matches the string arguments that hold an id, a tag, a cursor or the like. In free text "null" is a word.
var namesAValue = regexp.MustCompile(`(^|_)(id|root|tag|prefix|cursor|version|key|after|before|from|to)$`)

// DecodeLoosely is Decode for a tool's arguments, which models and their clients often send as strings.
// A value with just one reading as its declared type is rewritten first, so what is checked is what runs.
func DecodeLoosely(body []byte, target any) error {
	if err := ReadLoosely(body, target); err != nil {
		return err
	}
	return Validate(target)
}

// ReadLoosely is DecodeLoosely without Validate.
func ReadLoosely(body []byte, target any) error {
	body = respell(bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark)), reflect.TypeOf(target))
	if err := checkBreadth(body); err != nil {
		return err
	}
	// A malformed body was not respelt, and its strings are not the fault to name.
	if err := json.Unmarshal(body, new(jsontext.Value)); err != nil && len(body) > 0 {
		return explain(err, reflect.TypeOf(target).Elem())
	}
	return read(body, target)
}

// respell gives value in the JSON kind that goType takes. What it cannot read stays as it is, for Decode to refuse.
func respell(value jsontext.Value, goType reflect.Type) jsontext.Value {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType.Kind() == reflect.String || goType == reflect.TypeFor[jsontext.Value]() {
		return value
	}
	var text string
	if value.Kind() == '"' && json.Unmarshal(value, &text) == nil {
		value = fromText(value, strings.TrimSpace(text), goType)
	}
	if value.Kind() == '{' && goType.Kind() == reflect.Slice && slices.Contains([]reflect.Kind{reflect.Struct, reflect.Map}, goType.Elem().Kind()) {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	switch {
	case value.Kind() == '{' && goType.Kind() == reflect.Struct:
		return respellMembers(value, Fields(goType))
	case value.Kind() == '[' && goType.Kind() == reflect.Slice && goType.Elem().Kind() != reflect.String:
		var items []jsontext.Value
		if checkBreadth(value) != nil || json.Unmarshal(value, &items) != nil {
			return value
		}
		respelt := make([][]byte, len(items))
		for i, item := range items {
			respelt[i] = respell(item, goType.Elem())
		}
		return slices.Concat([]byte("["), bytes.Join(respelt, []byte(",")), []byte("]"))
	}
	return value
}

func fromText(quoted jsontext.Value, text string, goType reflect.Type) jsontext.Value {
	switch {
	case goType == reflect.TypeFor[[]byte]():
		content, err := base64.RawStdEncoding.DecodeString(toRawBase64.Replace(text))
		if err != nil {
			return quoted
		}
		return append(base64.StdEncoding.AppendEncode([]byte(`"`), content), '"')
	case goType.Kind() == reflect.Bool:
		text = strings.ToLower(text)
	case goType.Kind() == reflect.Slice && goType.Elem().Kind() == reflect.String && !strings.HasPrefix(text, "["):
		return slices.Concat([]byte("["), quoted, []byte("]"))
	}
	if inner := jsontext.Value(text); inner.IsValid(jsontext.AllowDuplicateNames(true)) {
		return inner
	}
	return quoted
}

// toRawBase64 takes out blanks and padding, and maps the URL-safe alphabet. The decoder skips line ends itself.
var toRawBase64 = strings.NewReplacer(" ", "", "\t", "", "=", "", "-", "+", "_", "/")

func respellMembers(object jsontext.Value, fields []Field) jsontext.Value {
	var members map[string]jsontext.Value
	if checkBreadth(object) != nil || json.Unmarshal(object, &members) != nil {
		return object
	}
	changed := false
	for name, value := range members {
		at := slices.IndexFunc(fields, func(field Field) bool { return field.Name == name })
		if at < 0 && slices.Contains(clientKeys, name) || at >= 0 && meansAbsent(value, fields[at]) {
			delete(members, name)
			changed = true
		} else if at >= 0 && isNumberAsName(value, fields[at]) {
			members[name], changed = slices.Concat([]byte(`"`), value, []byte(`"`)), true
		} else if at >= 0 {
			members[name] = respell(value, fields[at].Type)
			changed = changed || !bytes.Equal(members[name], value)
		}
	}
	if !changed {
		return object
	}
	// A duplicate name inside a value must reach Decode, which says which one it is.
	respelt, err := json.Marshal(members, json.Deterministic(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return object
	}
	return respelt
}

func meansAbsent(value jsontext.Value, field Field) bool {
	if string(value) != `""` && string(value) != `"null"` {
		return false
	}
	rules, _, _ := strings.Cut(field.Tag.Get("validate"), "dive")
	if slices.Contains(strings.Split(rules, ","), "required") {
		return false
	}
	return Describe(field.Type) != "a string" || namesAValue.MatchString(field.Name) || strings.Contains(rules, "oneof")
}

// isNumberAsName reports whether a cursor, a tag or the like that is all digits has come as a number. No id is all digits.
func isNumberAsName(value jsontext.Value, field Field) bool {
	return len(bytes.Trim(value, "0123456789")) == 0 && Describe(field.Type) == "a string" &&
		namesAValue.MatchString(field.Name) && !strings.HasSuffix(field.Name, "id")
}
