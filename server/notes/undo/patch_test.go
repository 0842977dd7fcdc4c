package undo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/kramdown"
)

// documentOf gives Markdown the ids that a kernel would.
func documentOf(t *testing.T, markdown string) kramdown.Document {
	empty := kramdown.Document{ID: "20260101000000-documnt"}
	document, err := empty.Apply(kramdown.Restore(empty, kramdown.ParseMarkdown(markdown)))
	check(t, err)
	return document
}

func randomBlock(random *rand.Rand) string {
	shapes := []string{"words %d", "## head %d", "- item %d\n- next\n  - deep %[1]d", "1. one %d\n2. two", "> quote %d\n>\n> more", "```\ncode %d\n```", "- [ ] task %d"}
	return fmt.Sprintf(shapes[random.IntN(len(shapes))], random.IntN(1000))
}

func TestAnyEditIsRevertedFromWhereverItStopped(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 1))
		var blocks []string
		for range 1 + random.IntN(6) {
			blocks = append(blocks, randomBlock(random))
		}
		before := documentOf(t, strings.Join(blocks, "\n\n"))
		for range 1 + random.IntN(3) {
			switch i, j := random.IntN(len(blocks)), random.IntN(len(blocks)); random.IntN(4) {
			case 0:
				blocks[i] += " amended"
			case 1:
				blocks = slices.Insert(blocks, i, randomBlock(random))
			case 2:
				blocks[i] = ""
			case 3:
				blocks[i], blocks[j] = blocks[j], blocks[i]
			}
		}
		edits := kramdown.Align(before, strings.Join(blocks, "\n\n"), nil)
		after, err := before.Apply(edits)
		check(t, err)

		planned, _ := NewPatch(before, after)
		text, err := json.Marshal(planned)
		check(t, err)
		var patch Patch
		check(t, json.Unmarshal(text, &patch))
		wantBack := func(from kramdown.Document, left *Mark) {
			if reverted, err := patch.Revert(from, left); err != nil || reverted.Markdown(true) != before.Markdown(true) {
				t.Fatalf("seed %d: %v\n%s", seed, err, kramdown.Diff(before.Markdown(true), reverted.Markdown(true)))
			}
		}
		if len(edits) > 0 {
			wantBack(after, patch.Mark(after))
		}
		for applied := range len(edits) + 1 {
			halfway, err := before.Apply(edits[:applied])
			check(t, err)
			wantBack(halfway, nil)
		}
	}
}

func TestAPatchHoldsOnlyWhatChanged(t *testing.T) {
	before := documentOf(t, "first\n\nuntouched\n\n- a\n- b\n\nlast")
	for markdown, want := range map[string]string{
		"first\n\nuntouched\n\n- a\n- b amended\n\nlast":         "b",
		"first amended\n\nuntouched\n\n- a\n- b\n\nlast amended": "first,,,last",
	} {
		after, err := before.Apply(kramdown.Align(before, markdown, nil))
		check(t, err)
		patch, _ := NewPatch(before, after)
		var held []string
		for _, piece := range patch.Before {
			held = append(held, kramdown.ParseMarkdown(piece.Kramdown).Markdown(false))
		}
		if got := strings.Join(held, ","); got != want {
			t.Errorf("the patch holds %q, want %q", got, want)
		}
	}
}

func TestADeletionIsNotRevertedTwice(t *testing.T) {
	before := documentOf(t, "a\n\nb\n\nc")
	after, err := before.Apply(kramdown.Align(before, "a\n\nc", nil))
	check(t, err)
	patch, _ := NewPatch(before, after)
	if _, err := patch.Revert(before, patch.Mark(after)); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestTheFingerprintSeesEditsAndNotSiYuansOwnRewriting(t *testing.T) {
	const original = `say "a" <span data-type="block-ref" data-subtype="d" data-id="20260101000000-target0">anchor</span>` +
		"\n" + `{: id="20260101000000-abcdefg" updated="20260101000000"}`
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{">anchor<", ">new anchor<", true},
		{`updated="20260101000000"`, `updated="20270101000000" fold="1"`, true},
		{`"a"`, "&quot;a&quot;\u200b", true},
		{"say", "said", false},
		{"target0", "target1", false},
		{"abcdefg", "abcdefh", false},
		{"updated=", `name="n" updated=`, false},
		{"say", `<span data-type="strong">say</span>`, false},
	} {
		changed := kramdown.Parse(strings.Replace(original, c.old, c.new, 1))
		if same := Fingerprint(changed.Blocks...) == Fingerprint(kramdown.Parse(original).Blocks...); same != c.same {
			t.Errorf("with %q for %q, same is %v", c.new, c.old, same)
		}
	}
}
