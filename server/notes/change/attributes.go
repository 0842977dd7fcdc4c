package change

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// BlockAttributes are new values for attributes of a block or a document. An empty value removes one.
type BlockAttributes struct {
	ID     string
	Values map[string]string
}

// PlanAttributes plans changes to the attributes of blocks that are targets of the call.
func (op *Operation) PlanAttributes(ctx context.Context, blocks ...BlockAttributes) (plan Plan, err error) {
	var needs []Need
	for _, block := range blocks {
		needs = append(needs, Need{At: op.Grant.Location(block.ID), Permissions: audit.Write, Use: Changes})
	}
	if err := op.Lock(ctx, needs...); err != nil {
		return plan, err
	}
	steps, nodes := map[upstream.Location]*SetAttributes{}, map[string]*ast.Node{}
	for i, block := range blocks {
		at := needs[i].At
		if steps[at] == nil {
			tree, err := op.Tree(ctx, at)
			if err != nil {
				return plan, err
			}
			maps.Copy(nodes, document.ByID(tree))
			steps[at] = &SetAttributes{At: at}
			plan.Steps = append(plan.Steps, steps[at])
		}
		node := nodes[block.ID]
		if node == nil {
			return plan, ErrChanged
		}
		values, err := op.checkAttributes(ctx, node, block.Values)
		if err != nil {
			return plan, err
		}
		// Set as an attribute, a title would not reach the title paths.
		if title, given := values["title"]; given && node.Type == ast.NodeDocument {
			renaming, err := op.PlanRename(ctx, at, title)
			if err != nil {
				return plan, err
			}
			plan.Steps = append(plan.Steps, renaming.Steps...)
			delete(values, "title")
		}
		for name, value := range values {
			steps[at].set(node, name, value)
		}
	}
	return plan, nil
}

var attributeName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9-]*$`)

// checkAttributes gives the values that may be set, spelt as the kernel will store them, so that no spelling gets round a check.
func (op *Operation) checkAttributes(ctx context.Context, block *ast.Node, written map[string]string) (map[string]string, error) {
	stored, values := document.Attrs(block), map[string]string{}
	for _, spelling := range slices.Sorted(maps.Keys(written)) {
		name := strings.ToLower(spelling)
		custom, isCustom := strings.CutPrefix(name, "custom-")
		if !attributeName.MatchString(spelling) || isCustom && !attributeName.MatchString(custom) {
			return nil, problem.Invalid("%.60q is no attribute name: one has ASCII letters, digits and hyphens, and a letter first and after custom-", spelling)
		}
		if _, twice := values[name]; twice {
			return nil, problem.Invalid("attribute %.60q is given twice, since SiYuan ignores the case of names", name)
		}
		values[name] = storedValue(name, written[spelling])
		if (name == "id" || name == "type") && values[name] != stored[name] {
			return nil, problem.Invalid("the %s of a block cannot be changed", name)
		}
	}
	every, err := op.Notes.Content.CheckAttributes(op.Grant, stored, values)
	if err == nil && every != audit.None {
		err = op.Require(ctx, guard.Request{Every: every})
	}
	return values, err
}

// storedValue respells a value as the kernel does.
func storedValue(name, value string) string {
	value = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\u00a0':
			return ' '
		case r == '\u200b', r == '\ufeff', unicode.Is(unicode.Co, r):
			return -1
		}
		return r
	}, value))
	switch {
	case name == "tags":
		return strings.Join(splitTags(value), ",")
	case name == "icon" && !strings.ContainsAny(value, "./") && !isASCII(value):
		var codes []string
		for _, r := range value {
			codes = append(codes, strconv.FormatInt(int64(r), 16))
		}
		return strings.Join(codes, "-")
	}
	return value
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// splitTags reads a document's attribute tags.
func splitTags(list string) (labels []string) {
	for label := range strings.SplitSeq(list, ",") {
		if label = strings.TrimSpace(label); label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// SetAttributes is the step that changes attributes within one document.
type SetAttributes struct {
	At upstream.Location `json:"at"`
	// Blocks has the changes by block id and attribute name.
	Blocks map[string]map[string]ValueChange `json:"blocks"`
	// Heading is set when the step folds or unfolds that heading's section.
	Heading string `json:"heading,omitzero"`
	// Unlocks marks the undo of a write that locked the document. No other write may touch a locked one.
	Unlocks bool `json:"unlocks,omitzero"`
}

// ValueChange is an attribute before and after. An empty value is an absent attribute.
type ValueChange struct {
	From string `json:"from,omitzero"`
	To   string `json:"to,omitzero"`
}

func (s *SetAttributes) set(block *ast.Node, name, value string) {
	if block.IALAttr(name) == value {
		delete(s.Blocks[block.ID], name)
	} else {
		s.add(block.ID, name, ValueChange{block.IALAttr(name), value})
	}
}

func (s *SetAttributes) add(id, name string, change ValueChange) {
	if s.Blocks == nil {
		s.Blocks = map[string]map[string]ValueChange{}
	}
	if s.Blocks[id] == nil {
		s.Blocks[id] = map[string]ValueChange{}
	}
	s.Blocks[id][name] = change
}

func (s *SetAttributes) Needs() []Need {
	if s.Unlocks {
		return []Need{{At: s.At, Permissions: audit.Write | audit.Destructive, Use: Unlocks}}
	}
	return []Need{{At: s.At, Permissions: audit.Write, Use: Changes}}
}

// compare counts the attributes that are as before, as after, and neither.
func (s *SetAttributes) compare(ctx context.Context, op *Operation) (before, after, neither int, err error) {
	tree, err := op.Tree(ctx, s.At)
	if err != nil {
		return 0, 0, 0, err
	}
	blocks := document.ByID(tree)
	for id, changes := range s.Blocks {
		for name, change := range changes {
			switch block := blocks[id]; {
			case block != nil && block.IALAttr(name) == change.From:
				before++
			// The kernel respells an old value too, when an undo sets it again.
			case block != nil && block.IALAttr(name) == storedValue(name, change.To):
				after++
			default:
				neither++
			}
		}
	}
	return before, after, neither, nil
}

func (s *SetAttributes) Check(ctx context.Context, op *Operation) error {
	switch before, after, neither, err := s.compare(ctx, op); {
	case err != nil:
		return err
	case neither > 0 || before > 0 && after > 0 && !op.Resuming:
		return ErrChanged
	case before == 0:
		return ErrApplied
	}
	return nil
}

func (s *SetAttributes) Send(ctx context.Context, op *Operation) error {
	values := map[string]map[string]string{}
	for id, changes := range s.Blocks {
		values[id] = map[string]string{}
		for name, change := range changes {
			values[id][name] = change.To
		}
	}
	if s.Heading == "" {
		return op.Kernel.SetAttributes(ctx, s.At.DocumentID(), values)
	}
	return s.sendFold(ctx, op, values)
}

func (s *SetAttributes) Confirm(ctx context.Context, op *Operation) error {
	before, _, neither, err := s.compare(ctx, op)
	if err == nil && before+neither > 0 {
		return upstream.NothingHappened("the attributes", "did not store them all as they were sent")
	}
	return err
}

func (s *SetAttributes) Inverse() []Step {
	back := &SetAttributes{At: s.At, Heading: s.Heading, Unlocks: s.Blocks[s.At.DocumentID()][lockedAttribute].To == "true"}
	for id, changes := range s.Blocks {
		for name, change := range changes {
			back.add(id, name, ValueChange{From: change.To, To: change.From})
		}
	}
	return []Step{back}
}

func (s *SetAttributes) Diff(ctx context.Context, v Viewer) (diff string, _ error) {
	if !v.Reads(s.At) {
		return "", nil
	}
	title := v.Name(ctx, s.At)
	for _, id := range slices.Sorted(maps.Keys(s.Blocks)) {
		var removed, added []string
		for _, name := range slices.Sorted(maps.Keys(s.Blocks[id])) {
			change := s.Blocks[id][name]
			if change.From != "" {
				removed = append(removed, name+": "+change.From)
			}
			if change.To != "" {
				added = append(added, name+": "+change.To)
			}
		}
		heading := title + ": attributes"
		if id != s.At.DocumentID() {
			heading = fmt.Sprintf("%s of block %s", heading, id)
		}
		diff += Section(heading, removed, added)
	}
	return diff, nil
}
