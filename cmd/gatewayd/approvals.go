package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"gatewayd/server/console"
	"gatewayd/server/problem"
)

type approvalsCommand struct{ jsonFlag }

func (c *approvalsCommand) Help() string {
	return "Shows, oldest first, who wants what and where, with the diff. None of it has happened yet. The gateway must be running."
}

func (c *approvalsCommand) Run(in invocation) error {
	gateway, err := in.findDaemonAsOwner()
	if err != nil {
		return err
	}
	var list console.OperationList
	if err := gateway.call(in, http.MethodGet, "/admin/v1/approvals", nil, &list); err != nil {
		return err
	}
	for i, listed := range list.Operations {
		if err := gateway.call(in, http.MethodGet, operationPath(listed.ID), nil, &list.Operations[i]); err != nil {
			return err
		}
	}
	return c.print(in.stdout, list, func() {
		for _, operation := range list.Operations {
			printOperation(in.stdout, operation)
			fmt.Fprintln(in.stdout)
		}
		if len(list.Operations) == 0 {
			fmt.Fprintln(in.stdout, "No write waits for approval.")
		} else {
			in.note("answer with `gatewayd approve ID` or `gatewayd reject ID --reason TEXT`")
		}
	})
}

func operationPath(id string) string { return "/admin/v1/operations/" + url.PathEscape(id) }

// printOperation indents the diff, so that no line of an agent's text can pass for the heading of another write.
func printOperation(w io.Writer, operation console.Operation) {
	fmt.Fprintln(w, plain(fmt.Sprintf("%s  %s  %s  %s", operation.ID, operation.Agent, operation.Tool, describePlaces(operation.Places))))
	if !operation.Expires.IsZero() {
		fmt.Fprintf(w, "  asked %s, expires %s\n", operation.Asked.Local().Format(time.DateTime), operation.Expires.Local().Format(time.DateTime))
	}
	if operation.Final != "" {
		fmt.Fprintln(w, "  cannot be undone:", plain(operation.Final))
	}
	for line := range strings.Lines(operation.Diff) {
		fmt.Fprintln(w, "   ", plain(strings.TrimSuffix(line, "\n")))
	}
}

// decision is what approve and reject share.
type decision struct {
	OperationIDs []string `arg:"" name:"operation-id" help:"From 'gatewayd approvals'."`
	jsonFlag
}

// obstaclesForTheOwner replaces, by a problem's reason, the sentences that tell an agent to ask the owner.
var obstaclesForTheOwner = map[string]string{
	"rules_changed":   "the rules or the agent's grants no longer allow it, so it was dropped; `gatewayd audit --outcome denied` says which",
	"document_locked": "its document has been locked in SiYuan, so it was dropped",
	"notebook_closed": "its notebook is closed; open that in SiYuan, and approve it again",
}

// send goes on past a write that fails, since each stands alone.
func (d decision) send(in invocation, action, done string, body []byte) error {
	gateway, err := in.findDaemonAsOwner()
	if err != nil {
		return err
	}
	var failures []string
	for _, id := range d.OperationIDs {
		var operation console.Operation
		err := gateway.call(in, http.MethodPost, operationPath(id)+"/"+action, body, &operation)
		if err == nil {
			err = d.print(in.stdout, operation, func() { fmt.Fprintln(in.stdout, done, plain(id)) })
		}
		if refusal, ok := errors.AsType[*problem.Problem](err); ok {
			refusal.Detail = cmp.Or(obstaclesForTheOwner[refusal.Reason], refusal.Detail)
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s: %s", id, err))
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("cannot %s %s", action, strings.Join(failures, "; nor "))
	}
	return nil
}

type approveCommand struct{ decision }

func (c *approveCommand) Help() string {
	return "Applies exactly what 'gatewayd approvals' shows, in the order given, or fails because the target or the rules have changed."
}

func (c *approveCommand) Run(in invocation) error {
	return c.send(in, "approve", "Approved and applied", nil)
}

type rejectCommand struct {
	decision
	Reason string `placeholder:"TEXT" help:"Why, for the agent."`
}

func (c *rejectCommand) Run(in invocation) error {
	return c.send(in, "reject", "Rejected", problem.JSON(console.Rejection{Reason: c.Reason}))
}
