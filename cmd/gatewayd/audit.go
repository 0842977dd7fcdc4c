package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
)

type auditCommand struct {
	Agent       string `placeholder:"NAME" help:"Only this agent's calls."`
	Notebook    string `placeholder:"NOTEBOOK" help:"Only calls on this notebook, by id or name."`
	Operation   string `placeholder:"NAME" help:"Only this tool or endpoint, such as update_document."`
	OperationID string `placeholder:"ID" help:"Only the write with this id."`
	Outcome     string `placeholder:"OUTCOME" help:"Only ok, denied, error, pending, dry_run or replayed."`
	Since       string `placeholder:"WHEN" help:"From a span ago, such as 2h or 7d, or from a date or time."`
	Until       string `placeholder:"WHEN" help:"Up to a span ago, or a date or time."`
	Limit       int    `short:"n" default:"50" help:"How many of the latest records to show."`
	Follow      bool   `short:"f" help:"Go on printing new records."`
	jsonFlag
}

func (c *auditCommand) Help() string {
	return `Reads the audit log's files, oldest record first, so the gateway need not run. With --json, each record is one line.

Examples:

	gatewayd audit --outcome denied --since 24h
	gatewayd audit --agent writer --notebook Work --follow`
}

func (c *auditCommand) filter(in invocation) (trail.Filter, error) {
	filter := trail.Filter{
		Agent: c.Agent, Notebook: c.Notebook, Operation: c.Operation, OperationID: c.OperationID, Outcome: trail.Outcome(c.Outcome), Limit: c.Limit,
	}
	if c.Outcome != "" && !slices.Contains(trail.Outcomes, filter.Outcome) {
		return filter, fmt.Errorf("--outcome must be one of %v", trail.Outcomes)
	}
	if c.Limit < 1 || c.Limit > trail.MaxLimit {
		return filter, fmt.Errorf("--limit must be from 1 to %d", trail.MaxLimit)
	}
	// An id is taken as it is: the log outlives notebooks.
	if c.Notebook != "" && !policy.IsNotebookID(c.Notebook) {
		notebooks, err := in.roster()
		if err != nil {
			return filter, err
		}
		notebook, err := notebooks.Find(c.Notebook)
		if err != nil {
			return filter, err
		}
		filter.Notebook = notebook.ID
	}
	var sinceErr, untilErr error
	filter.Since, sinceErr = parseMoment("--since", c.Since, past)
	filter.Until, untilErr = parseMoment("--until", c.Until, past)
	return filter, cmp.Or(sinceErr, untilErr)
}

func (c *auditCommand) Run(in invocation) error {
	filter, err := c.filter(in)
	if err != nil {
		return err
	}
	if _, err := os.Stat(in.StateDir); errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no audit log in %s; start the gateway first, or name its folder with --state-dir", in.StateDir)
	}
	page, err := trail.Query(in, in.StateDir, filter)
	if err != nil {
		return err
	}
	var rows table
	if len(page.Records) == 0 && !c.Follow {
		in.note("no records match")
	} else if !c.JSON {
		rows.add("TIME", "AGENT", "VIA", "OPERATION", "OUTCOME", "DETAIL")
	}
	show := func(record trail.Record) error {
		return c.print(in.stdout, record, func() {
			rows.add(record.Time.Local().Format(time.DateTime), record.Agent, record.Surface, record.Operation, string(record.Outcome), describeRecord(record))
		})
	}
	if page.Older != "" && !c.Follow {
		in.note("these are the latest %d records; --limit or --until shows older ones", c.Limit)
	}
	for _, record := range slices.Backward(page.Records) {
		if err := show(record); err != nil {
			return err
		}
	}
	if rows.flush(in.stdout); !c.Follow {
		return nil
	}
	filter.Cursor = page.Newer
	return trail.Follow(in, in.StateDir, filter, func(record trail.Record) error {
		defer rows.flush(in.stdout)
		return show(record)
	})
}

func describeRecord(record trail.Record) string {
	if change := record.Change; change != nil && change.Notebook != nil {
		return fmt.Sprintf("%s: %s -> %s", cmp.Or(change.Notebook.Name, change.Notebook.ID), change.Notebook.Before, change.Notebook.After)
	} else if change != nil && change.Token != nil {
		return change.Token.Name
	}
	var parts []string
	for _, notebook := range record.Notebooks {
		part := cmp.Or(notebook.Name, notebook.ID)
		if notebook.Missing != audit.None {
			part += " lacks " + notebook.Missing.String()
		}
		parts = append(parts, part)
	}
	if record.Code != "" && (record.Missing == audit.None || len(parts) == 0) {
		parts = append(parts, record.Code)
	}
	if record.OperationID != "" {
		parts = append(parts, "operation "+record.OperationID)
	}
	return strings.Join(parts, ", ")
}
