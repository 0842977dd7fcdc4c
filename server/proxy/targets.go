package proxy

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Kind says how an argument leads to a notebook. A target tag is a Kind and permissions, such as "block R W".
// The tag "-" marks an id that decides nothing.
type Kind string

const (
	Notebook        Kind = "notebook"
	Block           Kind = "block"
	BlockOrNotebook Kind = "block-or-notebook"
	// DocumentPath is a storage path, which must be where the document at its end really is.
	DocumentPath Kind = "document-path"
	// OwnPath is a DocumentPath within the notebook that the argument before it names.
	OwnPath Kind = "own-path"
	// OwnPathOrRoot also takes "/".
	OwnPathOrRoot Kind = "own-path-or-root"
	// SearchPath is a notebook id, with or without a storage path after it.
	SearchPath Kind = "search-path"
	// FilePath leads from the workspace's root into a notebook's folder.
	FilePath Kind = "file-path"
)

// Target is an argument that names something in a notebook.
type Target struct {
	// Argument is its name, such as "id" or "blocks[].id".
	Argument string
	Kind     Kind
	Needs    audit.Permissions
	// Subtree and Somewhere are those of guard.Target, and are set by these words in lower case.
	Subtree, Somewhere bool

	// route has the index of each field on the way to the argument.
	route []int
}

// Targets lists the arguments that need a permission.
func (e *Endpoint) Targets() []Target { return targetsOf(e.Arguments) }

var targetsByType sync.Map

func targetsOf(arguments reflect.Type) []Target {
	if known, found := targetsByType.Load(arguments); found {
		return known.([]Target)
	}
	targets := findTargets(arguments, "", nil)
	targetsByType.Store(arguments, targets)
	return targets
}

// innermost looks through pointers and lists.
func innermost(outer reflect.Type) reflect.Type {
	for outer.Kind() == reflect.Pointer || outer.Kind() == reflect.Slice {
		outer = outer.Elem()
	}
	return outer
}

func findTargets(within reflect.Type, prefix string, route []int) (targets []Target) {
	if within = innermost(within); within.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(within) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		name, _, _ := strings.Cut(prefix+field.Tag.Get("json"), ",")
		onward := slices.Concat(route, field.Index)
		if field.Type.Kind() == reflect.Slice {
			name += "[]"
		}
		words := strings.Fields(field.Tag.Get("target"))
		if len(words) < 2 {
			targets = append(targets, findTargets(field.Type, name+".", onward)...)
			continue
		}
		needs, err := audit.ParsePermissions(slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return len(word) > 1 })...)
		if err != nil {
			panic(err) // a slip in the table
		}
		targets = append(targets, Target{name, Kind(words[0]), needs, slices.Contains(words, "subtree"), slices.Contains(words, "somewhere"), onward})
	}
	return targets
}

func addTargets(request *guard.Request, arguments reflect.Value) error {
	for _, target := range targetsOf(arguments.Type().Elem()) {
		if err := target.addAll(request, arguments, target.route); err != nil {
			return err
		}
	}
	return nil
}

func (t *Target) addAll(request *guard.Request, value reflect.Value, route []int) error {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Struct:
		return t.addAll(request, value.Field(route[0]), route[1:])
	case reflect.Slice:
		for i := range value.Len() {
			if err := t.addAll(request, value.Index(i), route); err != nil {
				return err
			}
		}
	case reflect.String:
		return t.add(request, value.String())
	}
	return nil
}

func (t *Target) add(request *guard.Request, value string) (err error) {
	target := guard.Target{Kind: guard.Block, ID: value, Needs: t.Needs, Subtree: t.Subtree, Somewhere: t.Somewhere}
	switch t.Kind {
	case Block:
	case Notebook:
		target.Kind = guard.Notebook
	case BlockOrNotebook:
		target.Kind = guard.BlockOrNotebook
	case DocumentPath, OwnPath, OwnPathOrRoot:
		if t.Kind == OwnPathOrRoot && value == "/" {
			return nil
		}
		if !isDocumentPath(value) {
			return notStoragePath(t.Argument)
		}
		target.Claimed = upstream.Location{Path: value}
		if target.ID = target.Claimed.DocumentID(); t.Kind != DocumentPath {
			target.Claimed.Notebook = request.Targets[len(request.Targets)-1].ID
		}
	case SearchPath:
		notebookID, folder, _ := strings.Cut(value, "/")
		if !policy.IsNotebookID(notebookID) || !isFolder(folder) {
			return problem.Invalid("argument %q must be a notebook id, alone or followed by a storage path", t.Argument)
		}
		target.Kind, target.ID = guard.Notebook, notebookID
	case FilePath:
		target.Kind = guard.Notebook
		target.ID, _, err = splitFilePath(value)
	default:
		panic("unknown kind of target: " + t.Kind)
	}
	request.Targets = append(request.Targets, target)
	return err
}

func isDocumentPath(path string) bool {
	return strings.HasPrefix(path, "/") && strings.HasSuffix(path, ".sy") && isFolder(path)
}

// isFolder accepts the root and a document's storage path, with or without its outer slashes and its ".sy".
func isFolder(path string) bool {
	if path == "" || path == "/" {
		return true
	}
	path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(path, "/"), "/"), ".sy")
	return !slices.ContainsFunc(strings.Split(path, "/"), func(step string) bool { return !document.IsID(step) })
}

func notStoragePath(argument string) error {
	return problem.Invalid("argument %q must be a storage path such as /20260101120000-abc1234.sy, not a path of titles; "+
		"/api/filetree/getIDsByHPath and getPathByID lead from one to the other", argument)
}
