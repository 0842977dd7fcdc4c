package main

import (
	"fmt"
	"strings"
)

type sqlCommand struct{ jobChoice }

// Run gives the kernel each scan with a plain filter on notebooks, which is the least that confining it could cost.
func (c *sqlCommand) Run(s setting) error {
	return c.run(s, func(w *width) {
		document, rare := w.documents(2)[1], w.searchTerms().rare[0]
		block := w.column("SELECT id AS value FROM blocks WHERE type = 'p' AND root_id = '" + document + "' LIMIT 1")[0]
		for _, job := range []struct{ label, statement string }{
			{"one block by id", "SELECT * FROM blocks WHERE id = '" + block + "'"},
			{"where a block is", "SELECT root_id, box, path FROM blocks WHERE id = '" + block + "'"},
			{"one document's blocks", "SELECT * FROM blocks WHERE root_id = '" + document + "' LIMIT 64"},
			{"count all blocks", "SELECT count(*) FROM blocks WHERE READABLE"},
			{"open tasks", "SELECT id, content FROM blocks WHERE type = 'i' AND subtype = 't' AND markdown LIKE '%[ ]%' AND READABLE LIMIT 1000"},
			{"a rare word by LIKE", "SELECT * FROM blocks WHERE content LIKE '%" + rare + "%' AND READABLE LIMIT 64"},
			{"the newest blocks", "SELECT * FROM blocks WHERE READABLE ORDER BY updated DESC LIMIT 20"},
		} {
			if w.skips(job.label) {
				continue
			}
			confined := args{"stmt": strings.Replace(job.statement, "READABLE", "1", 1)}
			plain := args{"stmt": strings.Replace(job.statement, "READABLE", fmt.Sprintf("box IN ('%s', '%s')", w.work, w.reference), 1)}
			took := interleave(w.rounds,
				func(int) { w.gateway.post("/api/query/sql", confined) }, func(int) { w.overMCP("query_sql", confined) }, func(int) { w.post("/api/query/sql", plain) })
			w.results.row(job.label, took[0], took[1], took[2], took[0]/took[2])
		}
	})
}
