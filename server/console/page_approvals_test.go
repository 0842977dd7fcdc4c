package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestPageApprovesAndRejectsOnAPhone(t *testing.T) {
	w := sampleWorld(t)
	b := signIn(t, w.Gateway, "approvals")
	b.see("#approvals", "Nothing is waiting")
	var documents, operations []string
	for _, title := range []string{"One", "Two", "Three", "Four", "Five"} {
		document, operation := heldAppend(w, "/"+title, "Added `"+hostile+"`")
		documents, operations = append(documents, document), append(operations, operation)
	}
	b.see("nav .count", "5")
	b.count(".approval .diff", 5)
	b.see(".approval", "default", "append_to_document", "Work/One", hostile)
	b.wantOnlyText()
	b.do(chromedp.EmulateViewport(360, 740))

	// The card stays, so a further click in the same place approves nothing else.
	approve := b.centre(key(operations[0], "approve"))
	b.press(approve, 1)
	b.see(".approval:first-child", "Applied")
	b.press(approve, 1)

	b.click(key(operations[1], "reject"))
	b.enter("[name=reason]", "Wrong page.")
	b.see(".approval", "Work/Two", "Rejected")
	w.Tool("list_operations", args{"operation_id": operations[1]}).Want(http.StatusOK, "Wrong page.")
	b.see("nav .count", "3")

	w.Owner.Call("/api/filetree/removeDocByID", args{"id": documents[2]}, nil)
	b.inject(lostReply)
	b.click("[type=checkbox][name=all]")
	b.see(key("approve-ticked"), "Approve 3")
	b.click(key("approve-ticked"))
	b.see(".approval", "Work/Three", "Failed")
	b.see(".approval", "Work/Five", "Applied")
	b.count("nav .count", 0)
	for i, wanted := range map[int]int{0: 1, 1: 0, 3: 1, 4: 1} {
		if text := w.Owner.Kramdown(documents[i]); strings.Count(text, "Added") != wanted {
			t.Errorf("document %d is %q", i, text)
		}
	}
}
