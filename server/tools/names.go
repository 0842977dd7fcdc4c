package tools

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gatewayd/audit/policy"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
)

const (
	// maxNames bounds the lookups that one call can cause before the guard has weighed it.
	maxNames         = 200
	maxNameBytes     = 4096
	listedCandidates = 10
)

// resolveNames replaces each notebook's name, title path and link among a tool's arguments with its id.
// It looks in the arguments that are validated as an id or a notebook, and in lists of those.
func (t *Table) resolveNames(ctx context.Context, caller guard.Caller, arguments any) error {
	structure := reflect.ValueOf(arguments).Elem()
	for _, field := range reflect.VisibleFields(structure.Type()) {
		if rules := strings.Split(field.Tag.Get("validate"), ","); !slices.Contains(rules, "id") && !slices.Contains(rules, "notebook") {
			continue
		}
		values := []reflect.Value{reflect.Indirect(structure.FieldByIndex(field.Index))}
		if list := values[0]; list.Kind() == reflect.Slice && list.Len() <= maxNames {
			values = nil
			for i := range list.Len() {
				values = append(values, list.Index(i))
			}
		}
		for _, value := range values {
			if value.Kind() != reflect.String || value.Len() == 0 || value.Len() > maxNameBytes || policy.IsNotebookID(value.String()) {
				continue
			}
			argument, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			id, err := t.resolveName(ctx, caller, argument, value.String())
			if err != nil {
				return err
			}
			value.SetString(id)
		}
	}
	return nil
}

func (t *Table) resolveName(ctx context.Context, caller guard.Caller, argument, name string) (string, error) {
	if id := query.LinkedID(name); id != "" {
		return id, nil
	}
	found, err := t.notes.Index.FindByName(ctx, t.guard.Access(caller), name)
	// create_document takes a path that SiYuan respells, so the same path must find the document.
	if stored, invalid := change.CleanPath(name); err == nil && len(found) == 0 && invalid == nil && stored != name {
		found, err = t.notes.Index.FindByName(ctx, t.guard.Access(caller), stored)
	}
	switch {
	case err != nil:
		return "", err
	case len(found) == 0 && strings.HasPrefix(name, "/"):
		return "", unknownPath{problem.New(problem.PermissionDenied,
			"%s %.200q is no document that you can read. A path starts with the notebook's name; get_document_tree and unified_search find documents.", argument, name)}
	case len(found) == 0:
		return "", problem.Invalid("argument %q must be a SiYuan id such as 20260101120000-abc1234, a notebook's name, a title path such as "+
			"/Work/Projects/Apollo, or a siyuan://blocks/ link; nothing that you can read is called %.200q", argument, name)
	case len(found) == 1:
		return found[0].ID, nil
	}
	var candidates []string
	for _, one := range found[:min(len(found), listedCandidates)] {
		candidates = append(candidates, fmt.Sprintf("%s (%s)", one.ID, one.Name))
	}
	return "", problem.Invalid("%s %.200q is ambiguous; give the id of one of these %d: %s", argument, name, len(found), strings.Join(candidates, ", "))
}

// unknownPath is the answer to a path that leads nowhere or to something hidden, which must not be told apart.
type unknownPath struct{ error }

// decodeResolving is Decode for arguments that may hold names. For a path that it cannot resolve
// it gives a call that is denied, so that the attempt is on record like one with an unknown id.
func (t *Table) decodeResolving(ctx context.Context, caller guard.Caller, name string, arguments []byte, idempotencyKey string) (*Call, error) {
	index := slices.IndexFunc(t.tools, func(tool *Tool) bool { return tool.Name == name })
	if index < 0 {
		return t.Decode(caller, name, arguments, idempotencyKey)
	}
	call, err := t.tools[index].decodeWith(caller, arguments, idempotencyKey, func(decoded any) error { return t.resolveNames(ctx, caller, decoded) })
	if unknown, ok := errors.AsType[unknownPath](err); ok {
		return &Call{request: guard.Request{Operation: name, Open: true}, Run: func(context.Context, *guard.Grant) (any, error) { return nil, unknown.error }}, nil
	}
	return call, err
}
