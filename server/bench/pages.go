package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
)

type pagesCommand struct {
	Rules  int `default:"200" help:"How many page rules. Half hide a document, and half make one read-only."`
	Rounds int `default:"60" help:"Calls of each kind to each gateway."`
}

// pageRules names documents that have no children, so that both gateways have nearly the same text to go through.
func (c *pagesCommand) pageRules(w workspace) (rules []rule) {
	read := w.documents(20)
	for _, id := range w.column(fmt.Sprintf("WITH d AS MATERIALIZED (SELECT id, box, path FROM blocks WHERE type = 'd') SELECT id AS value FROM d "+
		"WHERE box <> '%s' AND id <> box AND NOT EXISTS (SELECT 1 FROM d c WHERE instr(c.path, d.id || '/')) ORDER BY substr(id, 16) DESC LIMIT %d",
		w.private, c.Rules+len(read))) {
		if len(rules) < c.Rules && !slices.Contains(read, id) {
			rules = append(rules, rule{ID: id, Name: "A page", Permissions: pick([]audit.Permissions{audit.None, audit.Read}, len(rules))})
		}
	}
	return rules
}

func (c *pagesCommand) Run(s setting) error {
	w := openWorkspace(s)
	plain := newGateway(s, w.rules())
	defer plain.remove()
	s.Gatewayd = plain.binary
	paged, pages := newGateway(s, nil), c.pageRules(w)
	defer paged.remove()
	config := must(json.Marshal(map[string][]rule{"notebooks": w.rules(), "documents": pages}))
	check(os.WriteFile(filepath.Join(paged.dir, "config.json"), config, 0o600))
	plain.start()
	paged.start()

	statement := args{"stmt": "SELECT type, count(*) FROM blocks GROUP BY type"}
	results := newTable("median ms", "no page rules", fmt.Sprint(len(pages), " page rules"), "ratio")
	defer results.Flush()
	for _, job := range append(w.reads(), read{"query_sql: count by type", "query_sql", fixed(statement, "")}) {
		// What a search finds may lie in a hidden page, so only the reply's status is checked.
		on := func(g *gateway) func(int) {
			return func(round int) {
				arguments, _ := job.input(round)
				g.overREST(job.tool, arguments)
			}
		}
		medians := interleave(c.Rounds, on(plain), on(paged))
		results.row(job.label, medians[0], medians[1], medians[1]/medians[0])
	}
	return nil
}
