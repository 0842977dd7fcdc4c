package main

import (
	"fmt"
	"io"

	"gatewayd/audit"
	"gatewayd/server/console/roster"
)

type notebooksCommand struct{ jsonFlag }

func (c *notebooksCommand) Run(in invocation) error {
	notebooks, err := in.roster()
	if err != nil {
		return err
	}
	listing := struct {
		roster.Roster
		Documents []roster.Page `json:"documents"`
	}{notebooks, notebooks.Pages(in)}
	return c.print(in.stdout, listing, func() { printRules(in.stdout, listing.Notebooks, listing.Documents) })
}

func printRules(w io.Writer, notebooks []roster.Notebook, pages []roster.Page) {
	if len(notebooks)+len(pages) == 0 {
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
		rows.add(notebook.ID, audit.DescribeLetters(notebook.Permissions, notebook.Ask, notebook.NamedOnly), notebook.Name, remark)
	}
	if len(pages) > 0 {
		rows.add()
		rows.add("ID", "PERMISSIONS", "PAGE")
	}
	for _, page := range pages {
		rows.add(page.ID, audit.DescribeLetters(page.Permissions, page.Ask, page.NamedOnly), page.Name, goneRemark(page.Gone))
	}
	rows.flush(w)
}

// goneRemark is for a page. SiYuan does not tell a deleted one from one in a closed notebook.
func goneRemark(gone bool) string {
	if gone {
		return "(not in SiYuan: gone, or its notebook is closed)"
	}
	return ""
}
