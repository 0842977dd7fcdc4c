package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/console/roster"
)

type notebooksCommand struct{ jsonFlag }

func (c *notebooksCommand) Run(in invocation) error {
	notebooks, err := in.roster()
	if err != nil {
		return err
	}
	return c.print(in.stdout, notebooks, func() { printNotebooks(in.stdout, notebooks.Notebooks) })
}

func printNotebooks(w io.Writer, notebooks []roster.Notebook) {
	if len(notebooks) == 0 {
		fmt.Fprintln(w, "No notebooks are known yet. Each new one has R until you change that.")
		return
	}
	var rows table
	rows.add("ID", "PERMISSIONS", "NOTEBOOK")
	for _, notebook := range notebooks {
		remark := ""
		if notebook.Gone {
			remark = "(not in SiYuan)"
		} else if notebook.Closed {
			remark = "(closed)"
		}
		rows.add(notebook.ID, notebook.Permissions.String(), notebook.Name, remark)
	}
	rows.flush(w)
}

type grantCommand struct {
	Notebook    string   `arg:"" help:"A notebook's id, or its name if no other has it."`
	Permissions []string `arg:"" help:"Any mix of R (read), W (write) and D (delete, move out, roll back), or NONE."`
	jsonFlag
}

func (c *grantCommand) Help() string {
	return `The permissions replace those that the notebook had. The command waits until a running gateway has applied them.

Examples:

	gatewayd grant Work RW
	gatewayd grant "My diary" NONE`
}

func (c *grantCommand) Run(in invocation) error {
	permissions, err := parsePermissions(strings.Join(c.Permissions, " "))
	if err != nil {
		return err
	}
	notebooks, err := in.roster()
	if err != nil {
		return err
	}
	notebook, err := notebooks.Find(c.Notebook)
	if err != nil {
		return err
	}
	store, err := policy.Open(in.policyConfig())
	if err != nil {
		return err
	}
	if err := store.SetPermissions(audit.Notebook{ID: notebook.ID, Name: notebook.Name}, permissions, ""); err != nil {
		return err
	}
	in.awaitGateway(store.AwaitDaemon)
	change := audit.NotebookChange{ID: notebook.ID, Name: notebook.Name, Before: notebook.Permissions, After: permissions}
	return c.print(in.stdout, change, func() {
		fmt.Fprintf(in.stdout, "%s (%s): %s -> %s, saved in %s\n", plain(cmp.Or(change.Name, "A notebook with no known name")), change.ID, change.Before, change.After, plain(store.Path()))
	})
}

// parsePermissions wants NONE spelt out, since a blank is more likely an unset shell variable.
func parsePermissions(text string) (audit.Permissions, error) {
	if strings.TrimSpace(text) == "" {
		return audit.None, errors.New("the permissions are missing: give any mix of R, W and D, or NONE")
	}
	return audit.ParsePermissions(text)
}
