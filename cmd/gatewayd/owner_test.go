//go:build unix

package main

import (
	"os"
	"testing"
)

// answer runs a command whose standard input holds one line.
func (u *user) answer(line string, arguments ...string) *process {
	self, err := os.Executable()
	must(u.t, err)
	return u.spawn("sh", append([]string{"-c", `echo "$0" | "$@"`, line, self}, arguments...)...)
}

func TestAuditNamesDocumentsAndCausesAlsoWithoutTheGateway(t *testing.T) {
	u := newUser(t)
	plan, draft := u.kernel.CreateDoc(u.work, "/Projects/Plan", "Kept."), u.kernel.CreateDoc(u.work, "/Draft", "Gone.")
	u.run("grant", "Work", "RWD")
	reader := u.run("token", "add", "reader", "--grant", "Work=R").line()
	running, banner := u.serve()
	token, appending := u.run("token").line(), `{"document_id":"`+plan+`","content":"More."}`
	u.call(banner, reader, "get_document_content", `{"document_id":"`+draft+`"}`).has("Gone.")
	u.call(banner, reader, "append_to_document", appending).has("permission_denied")
	u.run("undo", u.call(banner, token, "append_to_document", appending).find(`"operation_id":"(.+?)"`))
	u.call(banner, token, "delete_document", `{"document_id":"`+draft+`"}`).has("operation_id")
	running.stop()

	u.run("audit", "--agent", "reader").has("Work/Draft (deleted)", "Work/Projects/Plan", "the agent's grant on Work lacks W", "siyuan://blocks/"+plan)
	u.run("audit", "--agent", "default").has("(undone)")
	u.run("audit", "--agent", "reader", "--json").has(`"path":"Work/Projects/Plan"`, `"kind":"agent_grant"`)
	u.run("audit", "--agent", "reader", "--since", "1h", "--summary").find(`Read: 1\n.*Work/Draft.*\n\nChanged: 0\n\nDenied: 1\n.*Work/Projects/Plan`)
	u.with("SIYUAN_API_URL=http://" + heldPort(t)).run("audit").has("the agent's grant on Work lacks W").lacks("(deleted)")
}

func TestUndoOfAnAgentPreviewsAsksAndSaysWhatStays(t *testing.T) {
	u := newUser(t)
	plan, contested := u.kernel.CreateDoc(u.work, "/Plan", "Kept."), u.kernel.CreateDoc(u.work, "/Contested", "Kept.")
	u.run("grant", "Work", "RW")
	token := u.run("token", "add", "bot", "--grant", "Work=RW").line()
	_, banner := u.serve()
	write := func(id string) string {
		return u.call(banner, token, "append_to_document", `{"document_id":"`+id+`","content":"Unwanted."}`).find(`"operation_id":"(.+?)"`)
	}
	undo := []string{"undo", "--agent", "bot", "--since", "1h"}

	u.run("undo", write(plan), "--dry-run").has("+Unwanted.")
	u.run(append(undo, "--dry-run")...).has("Work/Plan", "Would undo 1 of 1")
	u.fail("nothing was undone", undo...)
	u.answer("n", undo...).wait(false)
	output{t, u.kernel.Kramdown(plan)}.has("Unwanted.")
	u.answer("y", undo...).wait(true).has("Undid 1 of 1")
	u.run(undo...).has("No write of bot")

	write(plan)
	write(contested)
	u.kernel.UpdateBlock(u.kernel.Children(contested)[1].ID, "The owner's.")
	u.fail("1 could not be undone", append(undo, "--yes")...).has("Undid 1 of 2").find(`Work/Contested +stays: .*\n.*Work/Plan +undone`)
	output{t, u.kernel.Kramdown(plan)}.lacks("Unwanted.")
	u.fail("--since", "undo", "--agent", "bot")
	u.fail("either", "undo", "op-1", "--agent", "bot")
}

func TestApprovalsAreShownApprovedAndRejected(t *testing.T) {
	u := newUser(t)
	plan := u.kernel.CreateDoc(u.work, "/Plan", "Kept.")
	u.run("grant", "Work", "RW", "--ask", "W")
	_, banner := u.serve()
	token := u.run("token").line()
	u.run("approvals").has("No write waits")
	ask := func(text string) string {
		return u.call(banner, token, "append_to_document", `{"document_id":"`+plan+`","content":"`+text+`"}`).find(`"operation_id":"(.+?)"`)
	}
	first, second, third := ask("First."), ask("Second."), ask(`Third.\u202e`)

	u.run("approvals").has(first+"  default  append_to_document  Work/Plan", "+First.", `+Third.\u202e`).lacks("\u202e")
	u.run("approvals", "--json").has(`"status":"pending_approval"`, "+Second.")
	u.with("GATEWAYD_ADMIN_TOKEN="+token).start("approve", first).wait(false)
	u.run("reject", third, "--reason", "Twice is enough.").has("Rejected")
	u.fail(third, "approve", first, third, second).has("applied "+first, "applied "+second)
	output{t, u.kernel.Kramdown(plan)}.has("First.", "Second.").lacks("Third.")
	u.call(banner, token, "list_operations", `{"operation_id":"`+third+`"}`).has("Twice is enough.")

	fourth := ask("Fourth.")
	u.run("grant", "Work", "R")
	u.fail("no longer allow it", "approve", fourth)
	u.run("audit", "--outcome=denied", "--since=yesterday").has("append_to_document")
	u.run("audit", "--until=yesterday").lacks("append_to_document")
}
