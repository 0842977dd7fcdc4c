package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/console"
	"gatewayd/server/problem"
)

type undoCommand struct {
	OperationID string `arg:"" optional:"" help:"From the write's result, or from 'gatewayd audit'."`
	Agent       string `placeholder:"NAME" help:"Undo all of this agent's writes in a period, newest first."`
	Since       string `placeholder:"WHEN" help:"With --agent: from a span ago, such as 1h, or from a date or time."`
	Until       string `placeholder:"WHEN" help:"With --agent: up to a span ago, or a date or time."`
	DryRun      bool   `help:"Show what would be undone, and change nothing."`
	Yes         bool   `short:"y" help:"With --agent: do not ask."`
	jsonFlag
}

func (c *undoCommand) Help() string {
	return `Puts back what a write changed, whichever agent made it, unless that has changed since. The gateway must be running.
With --agent it shows the writes and asks first, goes on past those that it cannot undo, and then exits with 1.

Examples:

	gatewayd undo op-0123456789abcdef01234567
	gatewayd undo --agent writer --since 1h --dry-run`
}

func (c *undoCommand) Run(in invocation) error {
	switch {
	case c.OperationID != "" && c.Agent+c.Since+c.Until != "":
		return errors.New("give either an operation id, or --agent with --since")
	case c.OperationID == "" && (c.Agent == "" || strings.TrimSpace(c.Since) == ""):
		return errors.New("give an operation id, or both --agent NAME and --since WHEN")
	}
	since, sinceErr := parseMoment("--since", c.Since, past)
	until, untilErr := parseMoment("--until", c.Until, past)
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return err
	}
	gateway, err := in.findDaemonAsOwner()
	if err != nil {
		return err
	}
	if c.OperationID != "" {
		return c.undoOne(in, gateway)
	}
	request := console.UndoRequest{Agent: c.Agent, Since: since.Format(time.RFC3339Nano)}
	if !until.IsZero() {
		request.Until = until.Format(time.RFC3339Nano)
	}
	return c.undoAll(in, gateway, request)
}

func (c *undoCommand) undoOne(in invocation, gateway daemon) error {
	if c.DryRun {
		var operation console.Operation
		if err := gateway.call(in, http.MethodGet, operationPath(c.OperationID), nil, &operation); err != nil {
			return err
		}
		if operation.Obstacle != nil {
			return operation.Obstacle
		}
		return c.print(in.stdout, operation, func() {
			fmt.Fprintln(in.stdout, "Would undo this, unless it has changed since:")
			printOperation(in.stdout, operation)
		})
	}
	var result jsontext.Value
	if err := gateway.call(in, http.MethodPost, operationPath(c.OperationID)+"/undo", nil, &result); err != nil {
		return err
	}
	return c.print(in.stdout, result, func() { fmt.Fprintln(in.stdout, "Undid", plain(c.OperationID)) })
}

func (c *undoCommand) undoAll(in invocation, gateway daemon, request console.UndoRequest) error {
	send := func(dryRun bool) (list console.OperationList, err error) {
		request.DryRun = dryRun
		err = gateway.call(in, http.MethodPost, "/admin/v1/undo", problem.JSON(request), &list)
		return list, err
	}
	asks := !c.DryRun && !c.Yes
	list, err := send(c.DryRun || asks)
	if err == nil && asks && countUndoable(list) > 0 {
		// The question and its preview stay out of what a script reads.
		if !in.confirm(fmt.Sprintf("Undo %d of these?", printUndoTable(in.stderr, list))) {
			return errors.New("nothing was undone; answer y, or add --yes")
		}
		for _, operation := range list.Operations {
			request.OperationIDs = append(request.OperationIDs, operation.ID)
		}
		list, err = send(false)
	}
	if err != nil {
		return err
	}
	kept := len(list.Operations) - countUndoable(list)
	err = c.print(in.stdout, list, func() {
		switch undoable := printUndoTable(in.stdout, list); {
		case len(list.Operations) == 0:
			fmt.Fprintf(in.stdout, "No write of %s in that period is left to undo. `gatewayd token list` names the agents.\n", plain(c.Agent))
		case c.DryRun:
			fmt.Fprintf(in.stdout, "Would undo %d of %d. Nothing was changed.\n", undoable, len(list.Operations))
		default:
			fmt.Fprintf(in.stdout, "Undid %d of %d.\n", undoable, len(list.Operations))
		}
	})
	if err == nil && kept > 0 && !c.DryRun {
		err = fmt.Errorf("%d could not be undone", kept)
	}
	return err
}

func countUndoable(list console.OperationList) (count int) {
	for _, operation := range list.Operations {
		if operation.Obstacle == nil {
			count++
		}
	}
	return count
}

func printUndoTable(w io.Writer, list console.OperationList) (undoable int) {
	var rows table
	if len(list.Operations) > 0 {
		rows.add("TIME", "OPERATION", "ID", "WHERE", "RESULT")
	}
	for _, operation := range list.Operations {
		result := "can be undone"
		if operation.Obstacle != nil {
			result = "stays: " + operation.Reason
		} else if operation.Undone {
			result = "undone"
		}
		rows.add(operation.Time.Local().Format(time.DateTime), operation.Tool, operation.ID, describePlaces(operation.Places), result)
	}
	rows.flush(w)
	return countUndoable(list)
}

// confirm takes the end of the input for a no.
func (in invocation) confirm(question string) bool {
	lines := bufio.NewReader(in.stdin)
	answer, _ := (&dialog{invocation: in}).read(question+" [y/N] ", func() (string, error) { return lines.ReadString('\n') })
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}
