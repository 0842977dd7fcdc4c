package change

import (
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// stepKinds has every kind of step, by the name under which it is stored. A name, once released, stays.
var stepKinds = map[string]reflect.Type{
	"database":     reflect.TypeFor[EditDatabase](),
	"append":       reflect.TypeFor[Append](),
	"attributes":   reflect.TypeFor[SetAttributes](),
	"create":       reflect.TypeFor[Create](),
	"daily_note":   reflect.TypeFor[DailyNote](),
	"delete":       reflect.TypeFor[Delete](),
	"duplicate":    reflect.TypeFor[Duplicate](),
	"edit":         reflect.TypeFor[Edit](),
	"form_upload":  reflect.TypeFor[FormUpload](),
	"format1":      reflect.TypeFor[Format1](),
	"format1_undo": reflect.TypeFor[Format1Undo](),
	"impossible":   reflect.TypeFor[Impossible](),
	"kernel_call":  reflect.TypeFor[KernelCall](),
	"move":         reflect.TypeFor[Move](),
	"rename":       reflect.TypeFor[Rename](),
	"restore":      reflect.TypeFor[Restore](),
	"rollback":     reflect.TypeFor[Rollback](),
	"snapshot":     reflect.TypeFor[Snapshot](),
	"upload":       reflect.TypeFor[Upload](),
}

// Steps is a list of steps that JSON can store.
type Steps []Step

type storedStep struct {
	Kind string         `json:"kind"`
	Step jsontext.Value `json:"step"`
}

// storing keeps a note's bytes even when they are not valid UTF-8, and gives equal plans equal text.
var storing = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func (s Steps) MarshalJSON() (_ []byte, err error) {
	stored := make([]storedStep, len(s))
	for i, step := range s {
		for kind, stepType := range stepKinds {
			if reflect.PointerTo(stepType) == reflect.TypeOf(step) {
				stored[i].Kind = kind
			}
		}
		if stored[i].Kind == "" {
			return nil, fmt.Errorf("%T is missing from stepKinds", step)
		}
		if stored[i].Step, err = json.Marshal(step, storing); err != nil {
			return nil, err
		}
	}
	return json.Marshal(stored, storing)
}

func (s *Steps) UnmarshalJSON(text []byte) error {
	var stored []storedStep
	if err := json.Unmarshal(text, &stored, storing); err != nil {
		return err
	}
	*s = make(Steps, len(stored))
	for i, one := range stored {
		stepType, known := stepKinds[one.Kind]
		if !known {
			return fmt.Errorf("a step is of the unknown kind %q", one.Kind)
		}
		(*s)[i] = reflect.New(stepType).Interface().(Step)
		if err := json.Unmarshal(one.Step, (*s)[i], storing); err != nil {
			return err
		}
	}
	return nil
}
