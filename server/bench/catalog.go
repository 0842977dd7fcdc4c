package main

import (
	"bytes"
	"os"
)

type catalogCommand struct {
	File   string `arg:"" type:"existingfile" help:"A copy of the catalog."`
	Needs  string `arg:"" type:"existingfile" help:"JSON lines, each with a need."`
	Rounds int    `default:"3000"`
}

func (c *catalogCommand) Run(s setting) error {
	var needs []args
	for line := range bytes.Lines(bytes.TrimSpace(must(os.ReadFile(c.Needs)))) {
		need := decode[struct {
			Task     string   `json:"need"`
			Keywords []string `json:"keywords"`
		}](line)
		needs = append(needs, args{"task": need.Task, "keywords": need.Keywords})
	}
	upstream := serveFixedAt("127.0.0.1:0")
	defer upstream.Close()
	g := newHopGateway(s, upstream)
	defer g.remove()
	g.start("--catalog-file", c.File)
	took := interleave(c.Rounds, func(int) { g.get("/healthz") }, func(round int) { g.overREST("capability_resolve", pick(needs, round)) })
	results := newTable("median µs", "/healthz", "capability_resolve", "ratio")
	results.row("", took[0]*1000, took[1]*1000, took[1]/took[0])
	return results.Flush()
}
