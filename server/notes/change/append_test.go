package change_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

// gather runs the calls at once, and lets none reach the kernel before all have their undo records.
func gather(w *world, count int, act func(i int)) (writes []string) {
	records := func() int {
		files, _ := filepath.Glob(filepath.Join(w.StateDir, "undo", "*", "*"))
		return len(files)
	}
	earlier := records()
	_, release := holdFirstWrite(w)
	return writesDuring(w, func() {
		atOnce(count+1, func(i int) {
			if i < count {
				act(i)
				return
			}
			defer release()
			w.Owner.Eventually("all have their undo records", func() bool { return records() == earlier+count })
		})
	})
}

// alone prints a block with no regard to its neighbours, which decide the marker of a list.
func alone(w *world, id string) string {
	return document.Markdown(false, document.Clone(stored(w, id)))
}

func TestAnAppendIsStoredAlikeAloneAndInACrowd(t *testing.T) {
	w := servertest.NewWorld(t)
	contents := []string{
		"plain", "two\nlines", "trailing  \nbreak\n\n\n", "  indented", "# head\ntext", "#not a head", "#tag# 中文，标点。", "a \\* b & c",
		"- a\n- b", "* a\n\n* b", "- a\nlazy", "- a\n\n  second\n  - deep", "- a\n+ b", "3. a\n4. b", "1) a", "text\n- a", "text\n2. no list",
		"- [ ] a\n- [x] b", "- a\n- [ ] b", "- # head", "**open", "close**", "`open", "close`", "$open", "[a](https://example.org) ![b](assets/b.png)",
		"```\nopen fence", "$$\nopen", "> quote", "title\n===", "title\n---", "[ref]", "[ref]: https://example.org\n\n[ref]", "a[^1]\n\n[^1]: note",
		"|a|b|\n|-|-|\n|1|2|", "a\r\nb", "{{{row\nopen", "<div>open", "ends in a backslash\\",
	}
	quiet, crowded := w.Owner.CreateDoc(w.Work, "/alone", "start"), w.Owner.CreateDoc(w.Work, "/crowded", "start")
	results := make([]result, len(contents))
	gather(w, len(contents), func(i int) {
		results[i] = call(t, w.Client, "append_to_document", args{"document_id": crowded, "content": contents[i]})
	})
	textOf := func(r result) string {
		var texts []string
		for _, id := range r.BlockIDs {
			texts = append(texts, alone(w, id))
		}
		return fmt.Sprintf("%q", texts)
	}
	for i, content := range contents {
		want := textOf(call(t, w.Client, "append_to_document", args{"document_id": quiet, "content": content}))
		if got := textOf(results[i]); got != want {
			t.Errorf("%q became %s, and alone %s", content, got, want)
		}
	}
	equal(t, "blocks", len(document.IDs(stored(w, crowded))), len(document.IDs(stored(w, quiet))))
	equal(t, "whether anything was escaped", strings.Contains(body(w, crowded), "{: "), false)
}

func TestWaitingAppendsShareACallButNothingElse(t *testing.T) {
	t.Parallel()
	// Lists meet lists, and code is never joined with others' text.
	contentOf := func(i int) string {
		shapes := []string{"# by %d\n\n- item\n  - deep", "- by %d\n- more\n\n**bold** #tag# 中文", "by %d\n\n- item", "- by %d\n\n```\ncode\n```"}
		return fmt.Sprintf(shapes[i%len(shapes)], i)
	}
	for name, documents := range map[string]int{"one document": 1, "many documents": 16} {
		t.Run(name, func(t *testing.T) {
			w := servertest.NewWorld(t)
			var ids []string
			for i := range documents {
				ids = append(ids, w.Owner.CreateDoc(w.Work, fmt.Sprint("/d", i), "start"))
			}
			agents, results := make([]servertest.Client, 16), make([]result, 16)
			for i := range agents {
				agents[i] = w.Agent(fmt.Sprint("agent", i), audit.Grants{w.Work: audit.Read | audit.Write})
			}
			writes := gather(w, 16, func(i int) {
				results[i] = call(t, agents[i], "append_to_document", args{"document_id": ids[i%documents], "content": contentOf(i)})
			})
			if len(writes) > 8 {
				t.Errorf("16 appends took %d calls", len(writes))
			}
			for i, one := range results {
				equal(t, "blocks", alone(w, one.BlockIDs[0])+"\n\n"+alone(w, one.BlockIDs[1]), contentOf(i))
				equal(t, "count of blocks", len(one.BlockIDs), 2)
			}
			for i, one := range results {
				undo(t, agents[i], one).Want(http.StatusOK)
			}
			for _, id := range ids {
				equal(t, "what is left", body(w, id), "start")
			}
		})
	}
}

func TestOneBadAppendFailsAlone(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "start")
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if number == 1 {
			awaitAdmitted(w, id, 6)
		}
		// The kernel stores other words than were sent.
		mangled := strings.ReplaceAll(peek(r), "entry 3", "other 3")
		r.Body = io.NopCloser(strings.NewReader(mangled))
		kernel.ServeHTTP(reply, r)
	})
	statuses := make([]int, 6)
	atOnce(6, func(i int) {
		statuses[i] = w.Tool("append_to_document", args{"document_id": id, "content": fmt.Sprint("entry ", i)}).Status
	})
	equal(t, "statuses", fmt.Sprint(statuses), "[200 200 200 502 200 200]")
	equal(t, "entries", strings.Count(body(w, id), "entry"), 5)
}
