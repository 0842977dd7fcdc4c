package change_test

import (
	"net/http"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

func TestUndoOfAFirstTaskGivesTheListItsKindBack(t *testing.T) {
	w := servertest.NewWorld(t)
	for _, tool := range []string{"insert_block", "update_block"} {
		document := w.Owner.CreateDoc(w.Work, "/"+tool, "1. one\n2. two")
		before, list := w.Owner.Kramdown(document), w.Owner.Children(document)[0].ID
		arguments := args{"block_id": w.Owner.Children(list)[0].ID, "content": "- [ ] task"}
		if tool == "insert_block" {
			arguments["position"] = "before"
		}
		written := call(t, w.Client, tool, arguments)
		equal(t, "whether the task is there", strings.Contains(w.Owner.Kramdown(document), "[ ] task"), true)
		undo(t, w.Client, written).Want(http.StatusOK)
		equal(t, "lines after the undo", strings.Count(w.Owner.Kramdown(document), "\n"), strings.Count(before, "\n"))
		w.Tool("query_sql", args{"stmt": "SELECT subtype FROM blocks WHERE id = '" + list + "'"}).Want(http.StatusOK, `"o"`)
	}
}
