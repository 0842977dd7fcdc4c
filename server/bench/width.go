package main

import (
	"fmt"
	"regexp"
	"strings"
)

type widthCommand struct{ jobChoice }

type jobChoice struct {
	Rounds int    `default:"9" help:"Calls of each kind to each contender. Writes get fewer."`
	Only   string `placeholder:"REGEXP" help:"Time only the jobs whose names match."`
}

// width times jobs through the gateway, beside the kernel's own call for the same job where there is one.
type width struct {
	workspace
	gateway *gateway
	overMCP toolCaller
	rounds  int
	only    *regexp.Regexp
	results table
	// serial makes the text and the titles of each write new.
	serial int
}

// call is the kernel's path and arguments.
type call func() (path string, arguments args)

func (w *width) next() int {
	w.serial++
	return w.serial
}

func (w *width) skips(label string) bool {
	if !w.only.MatchString(label) {
		return true
	}
	// Indexing what the last job wrote is not this one's work.
	w.gateway.post("/api/sqlite/flushTransaction", args{})
	return false
}

func (w *width) tool(name, input string, rounds int, arguments func() args, direct call) {
	label := strings.TrimSuffix(name+", "+input, ", ")
	if w.skips(label) {
		return
	}
	contenders := []func(int){func(int) { w.gateway.overREST(name, arguments()) }, func(int) { w.overMCP(name, arguments()) }}
	if direct == nil {
		took := interleave(rounds, contenders...)
		w.results.row(label, took[0], took[1], "", "")
		return
	}
	took := interleave(rounds, append(contenders, func(int) { w.post(direct()) })...)
	w.results.row(label, took[0], took[1], took[2], took[0]/took[2])
}

func (w *width) endpoint(input string, rounds int, request call) {
	path, _ := request()
	if label := strings.TrimSuffix(path+", "+input, ", "); !w.skips(label) {
		took := interleave(rounds, func(int) { w.gateway.post(request()) }, func(int) { w.post(request()) })
		w.results.row(label, took[0], "", took[1], took[0]/took[1])
	}
}

func (w *width) command(label string, rounds int, line func() []string) {
	if w.skips(label) {
		return
	}
	w.results.row(label, interleave(rounds, func(int) {
		command := w.gateway.command(line()...)
		// doctor fails on a scratch kernel that has no snapshot key, and still does all its work.
		if output, err := command.Output(); err != nil && (len(output) == 0 || command.Args[1] != "doctor") {
			check(fmt.Errorf("%s: %v", label, err))
		}
	})[0], "", "", "")
}

// written is the part of a write's result that later jobs use.
type written struct {
	BlockIDs    []string `json:"block_ids"`
	OperationID string   `json:"operation_id"`
}

// take uses up the last of a stock.
func take(stock *[]string) (last string) {
	last, *stock = (*stock)[len(*stock)-1], (*stock)[:len(*stock)-1]
	return last
}

func same(arguments args) func() args { return func() args { return arguments } }

func to(path string, arguments args) call { return func() (string, args) { return path, arguments } }

// subject is a document of one shape, with its first paragraph.
type subject struct{ label, id, markdown, block string }

func (w *width) subjects() []subject {
	text := newProse(7)
	paragraphs := func(count, least, most int) (some []string) {
		for range count {
			some = append(some, text.words(least, most))
		}
		return some
	}
	long := paragraphs(5000, 22, 32)
	for i := 50; i < len(long); i += 50 {
		long[i] = "## " + text.words(2, 4)
	}
	linked := paragraphs(3000, 2, 5)
	targets := w.column("SELECT id || ' ' || char(39) || content || char(39) AS value FROM blocks WHERE type IN ('d', 'h') AND id <> box ORDER BY substr(id, 16) LIMIT 3000")
	for i := 1; i < len(linked); i++ {
		linked[i] += " ((" + pick(targets, i) + "))"
	}
	subjects := []subject{
		{label: "60 blocks", markdown: strings.Join(paragraphs(60, 4, 30), "\n\n")},
		{label: "1 MB", markdown: strings.Join(long, "\n\n")},
		{label: "3,000 links", markdown: strings.Join(linked, "\n\n")},
	}
	for i := range subjects {
		s := &subjects[i]
		s.id = w.createScratch(s.label, s.markdown)
		s.block = string(regexp.MustCompile(`\d{14}-\w{7}`).Find([]byte(data[struct {
			Text string `json:"kramdown"`
		}](w.post("/api/block/getBlockKramdown", args{"id": s.id})).Text)))
	}
	w.flush()
	return subjects
}

// run starts a gateway for the jobs, and removes what they wrote.
func (c jobChoice) run(s setting, jobs func(*width)) error {
	w := &width{workspace: openWorkspace(s), rounds: c.Rounds, only: must(regexp.Compile(c.Only))}
	defer w.removeScratch()
	w.gateway = newGateway(s, w.rules())
	defer w.gateway.remove()
	w.gateway.start()
	w.overMCP, w.results = w.gateway.openMCP(), newTable("median ms", "gateway", "over MCP", "kernel", "gateway / kernel")
	defer w.results.Flush()
	jobs(w)
	return nil
}

func (c *widthCommand) Run(s setting) error {
	return c.run(s, func(w *width) {
		w.workspaceReads()
		w.commands()
		subjects := w.subjects()
		for _, document := range subjects {
			w.documentReads(document)
		}
		for _, document := range subjects {
			w.documentWrites(document)
		}
		w.treeWrites(subjects[0])
	})
}
