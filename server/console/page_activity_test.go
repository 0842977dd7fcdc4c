package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const firstRow = "tbody tr:first-child"

func TestPageFollowsAndFiltersActivity(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "activity")
	b.see("#feed", "Nothing has happened yet")

	for range 110 {
		w.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	}
	w.Agent("snoop", nil).Tool("get_document_tree", args{"id": addHostileNotebook(t, w)}).Want(http.StatusForbidden)
	// Even today's records name their day, so that they stay true past midnight.
	b.see(firstRow, "snoop", hostile, "The rule on notebook", "lacks R", "Denied", time.Now().Format("Jan 2"))
	b.wantOnlyText()

	b.choose("outcome", "denied")
	b.count("tbody tr", 1)
	b.choose("notebook", w.Work)
	b.see("#feed", "No records match")
	b.choose("outcome", "")
	b.count("tbody tr", 100)
	b.see(".totals .allowed", "110")
	b.click(key("older"))
	b.count("tbody tr", 110)
	b.count("tbody tr:nth-child(101) :focus", 1)
	b.see(".live", "Paused")

	b.choose("to", "2020-01-01")
	b.see("#feed", "No records match")
	b.choose("to", time.Now().Format(time.DateOnly))
	b.choose("notebook", "")
	b.enter("[name=agent]", "admin")
	b.count("tbody tr", 2)
	b.enter("[name=operation]", "permissions_changed")
	b.count("tbody tr", 1)

	b.click(key("status"))
	b.click(key("activity"))
	b.do(chromedp.Reload())
	b.count("tbody tr", 1)
	b.see("tbody tr", "R → NONE")
	b.see(".live", "Live")
	w.Stop()
	b.see(".live", "Offline")
}

func TestPageShowsAWriteAndUndoesIt(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "activity")
	// The write is held up until the page has shown it as pending, and its record is open.
	shown := make(chan struct{})
	w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/transactions") || strings.HasSuffix(strings.ToLower(r.URL.Path), "appendblock") {
			<-shown
		}
		kernel.ServeHTTP(reply, r)
	})
	written := make(chan string, 1)
	go func() {
		document, _ := appendAsWriter(w, "Unwanted: `"+hostile+"`")
		written <- document
	}()
	func() {
		defer close(shown)
		b.see(firstRow, "append_to_document", "Pending", "Work/Plan")
		b.click(firstRow + " button")
		b.see("dialog", "has not finished")
	}()
	document := <-written
	b.see(".diff .added", hostile)
	b.see(firstRow, "append_to_document", "Allowed")
	b.count("tbody tr", 2)
	b.count(`dialog a[href="siyuan://blocks/`+document+`"]`, 1)
	b.wantOnlyText()

	b.inject(lostReply)
	b.click("dialog .primary")
	b.see("dialog", "has been undone")
	if text := w.Owner.Kramdown(document); strings.Contains(text, "Unwanted") {
		t.Errorf("after the undo the document is %q", text)
	}
	b.see(firstRow, "admin", "undo_operation")
	b.see("tbody tr", "append_to_document", "Undone")
}

func TestPageSummarizesAndUndoesAllOfAnAgentsWrites(t *testing.T) {
	w := sampleWorld(t)
	_, twice, _ := writeThrice(w)
	b := signIn(t, w.Gateway, "activity")
	b.enter("[name=agent]", "writer")
	b.choose("from", "2020-01-01")
	b.click(key("summary"))
	b.see("[data-tally=changed]", "Changed · 2", "Work/Twice", "Work/Contested")
	b.wantOnlyText()
	b.click("dialog footer button")
	b.see("dialog li", "Work/Contested", "Cannot be undone", "has changed since")
	b.see("dialog .danger", "Undo 2 of 3")
	b.wantOnlyText()
	if text := w.Owner.Kramdown(twice); !strings.Contains(text, "Friday") {
		t.Errorf("after the preview the document is %q", text)
	}

	b.click("dialog .danger")
	b.see("dialog footer", "Undone: 2. Not undone: 1.")
	b.count("tbody tr.undone", 2)
	if text := w.Owner.Kramdown(twice); !strings.Contains(text, "Monday") {
		t.Errorf("after the undo the document is %q", text)
	}
}

func TestDiffMarksWordsAndCanBeReadWhole(t *testing.T) {
	b := signIn(t, sampleWorld(t).Gateway, "status")
	show := func(diff string) {
		evaluate[bool](b, `import("/console/diff.js").then(({diffView}) => (document.querySelector("main").replaceChildren(diffView(%s)), true))`, diff)
	}
	for diff, wanted := range map[string]string{
		"-Meet on Monday at ten.\n+Meet on Friday at nine.\n": "Monday|ten|Friday|nine",
		"-周一上午开会。\n+周五上午开会。\n":                                "一|五",
		"-one two\n+one\n+two three\n":                        " | three",
		"-a\n-b 😀\n+a\n+b 😁\n":                                "😀|😁",
		"@@ Work @@\n+only added\n":                           "",
	} {
		show(diff)
		marked := evaluate[string](b, `[...document.querySelectorAll("del, ins")].map(mark => mark.textContent).join("|")`)
		shown := evaluate[string](b, `[...document.querySelectorAll(".diff div")].map(line => line.textContent + "\n").join("")`)
		if marked != wanted || shown != diff {
			t.Errorf("%q shows as %q with the marks %q, want %q", diff, shown, marked, wanted)
		}
	}

	var long strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&long, "+line %d\n", i)
	}
	show(long.String())
	b.click(".diff button")
	b.count(".diff div", 5000)
}
