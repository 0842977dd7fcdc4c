package change

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

// TagChange renames a tag, and those below it such as tag/child. With no New it removes that one tag.
type TagChange struct {
	Old, New string
	// Notebook is empty for every open notebook.
	Notebook string
}

// Retagged is what a TagChange does to the documents that the caller can read.
type Retagged struct {
	Changed int      `json:"changed_documents" doc:"Among those that you can read."`
	Skipped []string `json:"skipped_documents,omitzero" doc:"Ids of the first that keep the tag, being locked or read-only to you."`
}

const maxSkippedListed = 50

// CheckNewTag refuses a label that would not stay one tag.
func CheckNewTag(label string) error {
	if strings.ContainsAny(label, "#,<>{}") || strings.Contains(label, "((") || strings.ContainsFunc(label, unicode.IsControl) {
		return problem.Invalid("the new tag cannot hold a line break, a comma, (( or any of # < > { }")
	}
	// SiYuan's own rule, which it applies only to ASCII labels. It also refuses & and _, but those read back as they were written.
	if i := strings.IndexAny(label, "*[]!\\`~$()=^"); i >= 0 && isASCII(label) {
		return problem.Invalid("SiYuan does not allow the Markdown syntax marker [%c] in a tag", label[i])
	}
	return nil
}

// of gives what becomes of a label.
func (c TagChange) of(label string) string {
	if label == c.Old || c.New != "" && strings.HasPrefix(label, c.Old+"/") {
		return c.New + label[len(c.Old):]
	}
	return label
}

// PlanTags plans a TagChange as edits of the blocks and documents that carry the tag.
// It passes over documents that are locked, or in which the caller may not write.
func (op *Operation) PlanTags(ctx context.Context, change TagChange) (plan Plan, result Retagged, err error) {
	if err := op.Notes.Content.CheckText(op.Grant, "the new tag", change.New); err != nil {
		return plan, result, err
	}
	if change.Notebook != "" {
		if err := op.requireOpen(ctx, change.Notebook); err != nil {
			return plan, result, err
		}
	}
	// The index holds some labels escaped and some not, so it only finds the candidates.
	var spellings []string
	for _, label := range []string{change.Old, html.EscapeHTMLStr(change.Old), html.EscapeAttrVal(change.Old)} {
		spellings = append(spellings, "instr(content || '/', "+sqlscope.Literal(label+"/")+") = 1")
	}
	candidates, err := op.documentsIn(ctx, "SELECT root_id FROM spans WHERE instr(type, 'tag') AND ("+strings.Join(spellings, " OR ")+")")
	if err != nil {
		return plan, result, err
	}
	var places []upstream.Location
	for _, one := range candidates {
		// The spans cannot tell: after an edit, the kernel indexes a document's own tags with no notebook.
		if change.Notebook != "" && one.Notebook != change.Notebook {
			continue
		}
		if !one.locked() && op.Grant.At(one.Location).Has(audit.Write) {
			places = append(places, one.Location)
		} else if op.Grant.Reads(one.Location) && len(result.Skipped) < maxSkippedListed {
			stored, err := op.Kernel.Tree(ctx, one.Location)
			if err != nil {
				return plan, result, err
			}
			if change.inBody(stored) || change.inAttribute(one.Location, stored) != nil {
				result.Skipped = append(result.Skipped, one.DocumentID())
			}
		}
	}
	drafts, err := op.OpenAt(ctx, places...)
	if err != nil {
		return plan, result, err
	}
	var edited []*Draft
	var attributeSteps Steps
	for _, draft := range drafts {
		step, inBody := change.inAttribute(draft.At, draft.Stored), change.inBody(draft.Wanted)
		if step != nil {
			attributeSteps = append(attributeSteps, step)
		}
		if inBody {
			edited = append(edited, draft)
		}
		if (step != nil || inBody) && op.Grant.Reads(draft.At) {
			result.Changed++
		}
	}
	plan, _, err = op.Edit(ctx, content.API, edited...)
	// Listed under its first document, the write could name one that the caller cannot read.
	plan.Steps, plan.About = append(plan.Steps, attributeSteps...), Top(change.Notebook)
	return plan, result, err
}

// inAttribute gives the step that changes a document's own tags, or nil.
func (c TagChange) inAttribute(at upstream.Location, root *ast.Node) Step {
	labels := splitTags(root.IALAttr("tags"))
	if !slices.ContainsFunc(labels, func(label string) bool { return c.of(label) != label }) {
		return nil
	}
	for i, label := range labels {
		labels[i] = c.of(label)
	}
	step := &SetAttributes{At: at}
	step.set(root, "tags", storedValue("tags", strings.Join(labels, ",")))
	return step
}

// inBody changes the tags in a tree. It leaves alone one that is also a dynamic anchor, whose words may be borrowed.
func (c TagChange) inBody(root *ast.Node) (changed bool) {
	for _, mark := range slices.Collect(document.Nodes(root)) {
		if !mark.IsTextMarkType("tag") || mark.TextMarkBlockRefSubtype == "d" {
			continue
		}
		label := strings.Trim(document.Text(mark), "\u200b\u200d")
		switch now := c.of(label); now {
		case label:
			continue
		case "":
			mark.Unlink()
		default:
			mark.TextMarkTextContent = html.EscapeHTMLStr(now)
		}
		changed = true
	}
	return changed
}

type indexedDocument struct {
	upstream.Location
	Attributes string `json:"ial"`
}

func (d indexedDocument) locked() bool {
	return strings.Contains(d.Attributes, " "+lockedAttribute+`="true"`)
}

// documentsIn finds, in every open notebook, the documents whose ids a statement selects. It serves decisions, never a reply.
func (op *Operation) documentsIn(ctx context.Context, selectIDs string) ([]indexedDocument, error) {
	index := op.Notes.Index.Unscoped()
	if err := index.CatchUp(ctx); err != nil {
		return nil, err
	}
	return query.Scan[indexedDocument](ctx, index, fmt.Sprintf("SELECT box AS notebook, path, ial FROM blocks WHERE id IN (%s) GROUP BY id", selectIDs))
}
