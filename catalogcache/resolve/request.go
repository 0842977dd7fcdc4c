package resolve

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"gatewayd/catalogcache"
)

// Request is a need, with what the caller already has.
type Request struct {
	Task string `json:"task" validate:"required"`
	// Keywords are the caller's own rephrasings of Task. They rank the catalog, and never make a current match.
	Keywords []string `json:"keywords,omitempty" validate:"max=8,dive,max=200" doc:"About 3 short rephrasings, as a plugin would name it, in English and Chinese."`
	// Locale picks the language of the owner's view. If empty, it is inferred from Task.
	Locale string `json:"locale,omitempty" validate:"omitempty,oneof=en zh"`
	// Limit can lower the number of candidates below the maxResults setting.
	Limit   int     `json:"limit,omitzero" validate:"omitempty,min=1,max=100"`
	Current Current `json:"current,omitzero"`
}

// Current is the caller's own account of its capabilities.
type Current struct {
	Plugins []Plugin     `json:"plugins,omitempty" validate:"max=1000,dive"`
	Tools   []Capability `json:"tools,omitempty" validate:"max=1000,dive"`
	Skills  []Capability `json:"skills,omitempty" validate:"max=1000,dive"`
	// SkillsComplete says that Skills is the whole list.
	SkillsComplete bool `json:"skillsComplete,omitzero"`
}

// Plugin is a configured plugin, which is not to say an installed or working one.
type Plugin struct {
	EntryID    string `json:"entryId,omitempty" validate:"max=512"`
	ModuleName string `json:"moduleName,omitempty" validate:"required_without=EntryID,max=512"`
	Enabled    bool   `json:"enabled"`
}

// Capability is a tool or a skill.
type Capability struct {
	Name        string `json:"name" validate:"required,max=512"`
	Description string `json:"description,omitempty" validate:"max=16384"`
}

// RequestError is a fault in what the caller sent: a 400. It quotes nothing of the request.
type RequestError struct {
	Field  string
	Reason string
}

func (e *RequestError) Error() string { return e.Field + " " + e.Reason }

var requestValidator = sync.OnceValue(func() *validator.Validate {
	v := validator.New()
	v.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	})
	return v
})

func (r *Request) check(settings catalogcache.Settings) error {
	switch {
	case utf8.RuneCountInString(r.Task) > settings.MaxTaskChars:
		return &RequestError{"task", fmt.Sprintf("must be at most %d characters", settings.MaxTaskChars)}
	case !utf8.ValidString(r.Task):
		return &RequestError{"task", "must be valid UTF-8"}
	case catalogcache.PlainText(r.Task, settings.MaxTaskChars) == "":
		return &RequestError{"task", "must not be blank"}
	}
	err := requestValidator().Struct(r)
	faults, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	return &RequestError{strings.TrimPrefix(faults[0].Namespace(), "Request."), describeFault(faults[0])}
}

func describeFault(fault validator.FieldError) string {
	switch tag := fault.Tag(); {
	case tag == "oneof":
		return "must be one of: " + fault.Param()
	case tag == "min":
		return "must be at least " + fault.Param()
	case tag == "max" && fault.Kind() == reflect.String:
		return "must be at most " + fault.Param() + " characters"
	case tag == "max" && fault.Kind() == reflect.Slice:
		return "must have at most " + fault.Param() + " items"
	case tag == "max":
		return "must be at most " + fault.Param()
	}
	return "is required"
}

func (r *Request) locale() string {
	switch {
	case r.Locale != "":
		return r.Locale
	case strings.ContainsFunc(r.Task, func(c rune) bool { return c > unicode.MaxLatin1 && unicode.Is(unicode.Han, c) }):
		return "zh"
	}
	return "en"
}
