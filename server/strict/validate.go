package strict

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-playground/validator/v10"

	"gatewayd/audit/policy"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// Beside the validator's own tags there are id, for a block or document id, and notebook.
// A notebook id may have a shorter suffix, as config.json allows; the guard accepts only listed ones anyway.
var validate = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(jsonName)
	v.RegisterValidation("id", func(field validator.FieldLevel) bool { return document.IsID(field.Field().String()) })
	v.RegisterValidation("notebook", func(field validator.FieldLevel) bool { return policy.IsNotebookID(field.Field().String()) })
	return v
})

// Validate checks the validate tags of the struct at target.
func Validate(target any) error {
	err := validate().Struct(target)
	failures, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	var sentences []string
	for _, failure := range failures[:min(len(failures), 5)] {
		sentences = append(sentences, fmt.Sprintf("argument %.80q %s", argumentPath(failure), complaint(failure)))
	}
	return problem.Invalid("%s", strings.Join(sentences, "; "))
}

// argumentPath drops the Go names, of the struct and of embedded ones, from the failure's path.
func argumentPath(failure validator.FieldError) string {
	steps := strings.Split(failure.Namespace(), ".")
	goSteps := strings.Split(failure.StructNamespace(), ".")
	var path []string
	for i, step := range steps {
		if i == len(steps)-1 || !(slices.Contains(goSteps, step) || unicode.IsUpper(rune(step[0]))) {
			path = append(path, step)
		}
	}
	return strings.Join(path, ".")
}

func complaint(failure validator.FieldError) string {
	unit := map[reflect.Kind]string{reflect.String: " characters", reflect.Slice: " items", reflect.Map: " items"}[failure.Kind()]
	switch failure.Tag() {
	case "required":
		if failure.Type().Kind() == reflect.String {
			return "is required, and must not be empty"
		}
		return "is required"
	case "id", "notebook":
		return "must be a SiYuan id such as 20260101120000-abc1234"
	case "min", "gte":
		return "must be at least " + failure.Param() + unit
	case "max", "lte":
		return "must be at most " + failure.Param() + unit
	case "len":
		return "must be exactly " + failure.Param() + unit
	case "oneof":
		return "must be one of " + strings.ReplaceAll(failure.Param(), " ", ", ")
	case "unique":
		return "must not repeat an item"
	}
	return strings.TrimSpace("fails the rule " + failure.Tag() + " " + failure.Param())
}
