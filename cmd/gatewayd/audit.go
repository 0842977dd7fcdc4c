package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server"
	"gatewayd/server/console/history"
	"gatewayd/server/notes/change"
	"gatewayd/upstream"
)

type auditCommand struct {
	Agent       string `placeholder:"NAME" help:"Only this agent's calls."`
	Notebook    string `placeholder:"NOTEBOOK" help:"Only calls on this notebook, by id or name."`
	Operation   string `placeholder:"NAME" help:"Only this tool or endpoint, such as update_document."`
	OperationID string `placeholder:"ID" help:"Only the write with this id."`
	Outcome     string `placeholder:"OUTCOME" help:"Only ok, denied, error, pending, dry_run, replayed, held, rejected or expired."`
	Since       string `placeholder:"WHEN" help:"From a span ago, such as 2h or 7d, or from a date or time."`
	Until       string `placeholder:"WHEN" help:"Up to a span ago, or a date or time."`
	Limit       int    `short:"n" default:"50" help:"How many of the latest records to show."`
	Follow      bool   `short:"f" help:"Go on printing new records."`
	Summary     bool   `help:"List the documents that were read, changed and denied, instead of the records."`
	jsonFlag
}

func (c *auditCommand) Help() string {
	return `Reads the audit log's files, oldest record first, so the gateway need not run. Titles come from SiYuan, and those of
deleted documents from the undo store. With --json, each record is one line.

Examples:

	gatewayd audit --agent writer --since 24h --summary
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
	if c.Summary && c.Follow {
		return filter, errors.New("--summary cannot be followed")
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
	reader := in.historyReader()
	if reader.Kernel != nil {
		defer reader.Kernel.Close()
	}
	if !c.Summary {
		return c.list(in, reader, filter)
	}
	summary, err := reader.Summarize(in, filter)
	if err != nil {
		return err
	}
	if summary.KernelProblem != "" {
		in.note("titles are missing: %s", summary.KernelProblem)
	}
	return c.print(in.stdout, summary, func() { printSummary(in.stdout, summary) })
}

func (in invocation) historyReader() history.Reader {
	reader := history.Reader{
		StateDir: in.StateDir, Patience: promptTimeout,
		Write: func(id string) (change.Record, error) { return change.StoredRecord(in.StateDir, id) },
		DeletedPaths: func() func(string) (string, bool) {
			read := sync.OnceValues(func() (map[string]string, error) { return change.DeletedPaths(in.StateDir) })
			return func(id string) (string, bool) {
				paths, _ := read() // An undo store that cannot be read names nothing.
				return paths[id], paths[id] != ""
			}
		},
	}
	if target, err := in.kernelOfLog(); err != nil {
		in.note("titles are missing: %s", err)
	} else {
		reader.Kernel = upstream.New(upstream.Config{Target: target})
	}
	return reader
}

// kernelOfLog gives the SiYuan that the log's gateway last used, which this shell's settings need not name.
func (o options) kernelOfLog() (upstream.Target, error) {
	last, _ := o.readLastStart()
	// A container's path means nothing outside it.
	if _, err := os.Stat(last.Config); err == nil {
		o.Config = last.Config
	} else {
		last.ConfigOnly = false
	}
	snapshot, target, err := o.inspect()
	if err == nil && last.ConfigOnly {
		return server.Overrides{}.Target(snapshot)
	}
	return target, err
}

func (c *auditCommand) list(in invocation, reader history.Reader, filter trail.Filter) error {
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
	if page.Older != "" && !c.Follow {
		in.note("these are the latest %d records; --limit or --until shows older ones", c.Limit)
	}
	var noteOnce sync.Once
	show := func(records ...trail.Record) error {
		defer rows.flush(in.stdout)
		entries, kernelErr := reader.Describe(in, records)
		if kernelErr != nil {
			noteOnce.Do(func() { in.note("titles are missing: %s", kernelErr) })
		}
		for _, entry := range entries {
			err := c.print(in.stdout, entry, func() {
				rows.add(entry.Time.Local().Format(time.DateTime), entry.Agent, entry.Surface, entry.Operation, string(entry.Outcome), describeEntry(entry))
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	slices.Reverse(page.Records)
	if err := show(page.Records...); err != nil || !c.Follow {
		return err
	}
	filter.Cursor = page.Newer
	return trail.Follow(in, in.StateDir, filter, show)
}
