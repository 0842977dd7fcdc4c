package write

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"gatewayd/upstream/kramdown"
)

// What the kernel takes, roughly. It loads the whole document for each edit, and each call waits for its write queue.
const (
	costPerBlockAndEdit = 10 * time.Microsecond
	costPerCall         = 60 * time.Millisecond
	// longestCall keeps a batch well within the write timeout.
	longestCall = 10 * time.Second
	// longestPiecemeal is how long edits may take before one write of the whole body is preferred.
	longestPiecemeal = 2 * time.Second
)

// work is edits made ready for the kernel.
type work struct {
	before, wanted kramdown.Document
	edits          []kramdown.Edit
	// calls has the same effect as edits, and each holds edits of one kind.
	calls [][]kramdown.Edit
}

func newWork(before kramdown.Document, edits []kramdown.Edit) (w work, err error) {
	w = work{before: before, edits: slices.Clone(edits)}
	for i, edit := range w.edits {
		w.edits[i].Kramdown = stamped(edit.Kramdown, edit.ID)
	}
	if w.wanted, err = before.Apply(w.edits); err != nil {
		return w, err
	}

	perEdit := time.Duration(max(before.Count(), w.wanted.Count(), 1)) * costPerBlockAndEdit
	cost := time.Duration(len(edits)) * perEdit
	for rest := w.grouped(); len(rest) > 0; cost += costPerCall {
		count := 1
		for count < len(rest) && rest[count].Kind == rest[0].Kind && rest[0].Kind != kramdown.Move && time.Duration(count)*perEdit < longestCall {
			count++
		}
		w.calls, rest = append(w.calls, rest[:count]), rest[count:]
	}
	if cost > longestPiecemeal && w.canRewrite() {
		w.calls = [][]kramdown.Edit{{{Kind: kramdown.Update, ID: before.ID, Kramdown: stamped(w.wanted.Writable(), w.wanted.Blocks[0].ID)}}}
	}
	if relinks := w.relinks(); len(relinks) > 0 {
		w.calls = append(w.calls, relinks)
	}
	return w, nil
}

// relinks writes once more each block whose ref may have arrived before its target, as the kernel cuts such a ref.
func (w work) relinks() (edits []kramdown.Edit) {
	present := kramdown.SetOf(w.before.IDs())
	var written []kramdown.Block
	for _, edit := range slices.Concat(w.calls...) {
		switch {
		case edit.ID == w.before.ID:
			clear(present)
		case edit.Kind == kramdown.Delete:
			delete(present, edit.ID)
		}
		if len(kramdown.Scan(edit.Kramdown, kramdown.Markdown).Refs) > 0 {
			written = append(written, kramdown.ParseMarkdown(edit.Kramdown).Blocks...)
		}
	}
	if len(written) == 0 {
		return nil
	}
	wanted := w.wanted.ByID()
	cameLater := func(ref kramdown.Ref) bool { return wanted[ref.ID] != nil && !present[ref.ID] }
	for block := range (kramdown.Document{Blocks: written}).All() {
		if text := block.Kramdown(); !block.IsContainer() && wanted[block.ID] != nil && slices.ContainsFunc(kramdown.Scan(text, kramdown.Markdown).Refs, cameLater) {
			edits = append(edits, kramdown.Edit{Kind: kramdown.Update, ID: block.ID, Kramdown: stamped(text, block.ID)})
		}
	}
	return edits
}

// stamped dates the block with the given id. The kernel keeps the date that it is sent, and gives it to the document.
// The date always differs from the old one, so that it also shows whether the write was made.
func stamped(text, id string) string {
	const layout = "20060102150405"
	block, found := kramdown.ParseMarkdown(text).Find(id)
	if !found {
		return text
	}
	now := time.Now()
	if block.Attrs.Get("updated") == now.Format(layout) {
		now = now.Add(time.Second)
	}
	return strings.Replace(text, "{: "+string(block.Attrs)+"}", "{: "+string(block.Attrs.With("updated", now.Format(layout)))+"}", 1)
}

// grouped puts updates before the inserts among them, so that each kind fills one call, if the outcome is the same.
func (w work) grouped() []kramdown.Edit {
	// Where the kernel inserts depends on whether a heading is folded at that moment.
	if len(w.edits) < 3 || slices.ContainsFunc(w.edits, func(edit kramdown.Edit) bool { return strings.Contains(edit.Kramdown, `fold="1"`) }) {
		return w.edits
	}
	var edits, inserts []kramdown.Edit
	for _, edit := range w.edits {
		switch edit.Kind {
		case kramdown.Insert:
			inserts = append(inserts, edit)
		case kramdown.Update:
			edits = append(edits, edit)
		default:
			edits, inserts = append(append(edits, inserts...), edit), nil
		}
	}
	edits = append(edits, inserts...)
	if outcome, err := w.before.Apply(edits); err != nil || outcome.Kramdown() != w.wanted.Kramdown() {
		return w.edits
	}
	return edits
}

var (
	plainSpan = regexp.MustCompile(`<span data-type="(?:strong|em|s|mark)">([\pL\pN](?:[\pL\pN ]*[\pL\pN])?)</span>`)
	// markup is all that the kernel prints as it stands, but might read as something else.
	markup = regexp.MustCompile("[*_~^`$#<>&{}\\[\\]|\\\\\t\u00a0]|==|\\(\\(|:[\\w+-]+:|(?m:^ | $)")
	// boundAttrs tie a block to a database or a deck, which forgets it when the body is written anew.
	boundAttrs = regexp.MustCompile(`custom-(?:avs|sy-|riff-)|fold=|&`)
)

// canRewrite reports whether writing the whole body anew would leave every untouched block exactly as it is.
func (w work) canRewrite() bool {
	stored := w.before.ByID()
	for block := range w.wanted.All() {
		old := stored[block.ID]
		if !kramdown.IsID(block.ID) || old != nil && boundAttrs.MatchString(string(block.Attrs)) {
			return false
		}
		if old != nil && !block.IsContainer() && old.Kramdown() == block.Kramdown() && !survivesRewrite(*block) {
			return false
		}
	}
	return true
}

func survivesRewrite(leaf kramdown.Block) bool {
	leaf.Attrs = ""
	text := leaf.Kramdown()
	switch leaf.Type {
	case kramdown.TypeBreak:
		return true
	case kramdown.TypeHeading:
		text = strings.TrimPrefix(strings.TrimLeft(text, "#"), " ")
	case kramdown.TypeParagraph:
	default:
		return false
	}
	return !strings.Contains(text, "\u200b") && !markup.MatchString(plainSpan.ReplaceAllString(text, "$1"))
}
