package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"
)

type toolsCommand struct {
	SiyuanMCP string `name:"siyuan-mcp" required:"" help:"The address of a freshly started siyuan-mcp HTTP server on the same kernel."`
	Rounds    int    `default:"100" help:"Calls of each kind to each contender."`
	ReadsOnly bool   `help:"Leave out the appends."`
}

// read is one job. Its input changes with the round, and every contender's reply must show the evidence.
type read struct {
	label, tool string
	input       func(round int) (arguments args, evidence string)
}

func fixed(arguments args, evidence string) func(int) (args, string) {
	return func(int) (args, string) { return arguments, evidence }
}

func searching(argument string, terms []string) func(int) (args, string) {
	return func(round int) (args, string) { return args{argument: pick(terms, round)}, "updated" }
}

// searchTerms finds words that readable notes hold: in a handful of blocks, in thousands, in a few titles, and as tags.
func (w workspace) searchTerms() (rare, common, titled, tags []string) {
	find := func(pattern, condition string, most int, term func(int) string) (terms []string) {
		for i := 0; i < 200 && len(terms) < 10; i++ {
			boxes := w.column(fmt.Sprintf("SELECT iif(type = 'l' OR markdown LIKE '%%((%%', '', box) AS value FROM blocks WHERE "+pattern+" AND %s LIMIT %d", term(i), condition, most+1))
			if len(boxes) <= most && slices.Contains(boxes, w.work) {
				terms = append(terms, term(i))
			}
		}
		if len(terms) == 0 {
			check(errors.New("the workspace is too small to search"))
		}
		return terms
	}
	rare = find("content LIKE '%%%s%%'", "type <> 'i'", 8, func(i int) string { return word(5_000 + i*271) })
	titled = find("content LIKE '%%%s%%'", "type = 'd'", 8, func(i int) string { return word(100 + i) })
	tags = find("tag LIKE '%%#%s#%%'", "type <> 'i'", 1000, tagLabel)
	for i := range 10 {
		common = append(common, word(i))
	}
	return rare, common, titled, tags
}

func (w workspace) reads() []read {
	documents := w.documents(20)
	rare, common, titled, tags := w.searchTerms()
	return []read{
		{"list_notebooks", "list_notebooks", fixed(args{}, w.work)},
		{"get_document_content", "get_document_content", func(round int) (args, string) { return args{"document_id": pick(documents, round)}, word(0) }},
		{"search: rare word", "unified_search", searching("content", rare)},
		{"search: common word", "unified_search", searching("content", common)},
		{"search: filename", "unified_search", searching("filename", titled)},
		{"search: tag", "unified_search", searching("tag", tags)},
		{"tree, depth 2", "get_document_tree", fixed(args{"id": w.work, "depth": 2}, "children")},
		{"recent documents", "get_recently_updated_documents", fixed(args{}, "updated")},
		{"list_all_tags", "list_all_tags", fixed(args{}, tags[0])},
	}
}

func (r read) by(call toolCaller) func(int) {
	return func(round int) {
		arguments, evidence := r.input(round)
		if reply := call(r.tool, arguments); !bytes.Contains(reply, []byte(evidence)) {
			check(fmt.Errorf("%s %v: the reply lacks %q: %.300s", r.tool, arguments, evidence, reply))
		}
	}
}

func (c *toolsCommand) Run(s setting) error {
	w := openWorkspace(s)
	g := newGateway(s, w.rules())
	defer g.remove()
	g.start()
	peer, overMCP := newService(c.SiyuanMCP, "").openMCP(), g.openMCP()

	results := newTable("median ms", "siyuan-mcp", "REST", "MCP", "REST faster by", "MCP faster by")
	var restRatios, mcpRatios []float64
	for _, job := range w.reads() {
		took := interleave(c.Rounds, job.by(peer), job.by(g.overREST), job.by(overMCP))
		restRatios, mcpRatios = append(restRatios, took[0]/took[1]), append(mcpRatios, took[0]/took[2])
		results.row(job.label, took[0], took[1], took[2], took[0]/took[1], took[0]/took[2])
	}
	results.row("geometric mean", "", "", "", geometricMean(restRatios), geometricMean(mcpRatios))
	if results.Flush(); !c.ReadsOnly {
		c.appends(w, g.overREST, overMCP, peer)
	}
	return nil
}

const appendingAgents = 16

func (c *toolsCommand) appends(w workspace, overREST, overMCP, peer toolCaller) {
	defer w.removeScratch()
	documents := make([]string, appendingAgents)
	for i := range documents {
		documents[i] = w.createScratch(fmt.Sprint("Log ", i), "start")
	}
	direct := func(i int) {
		w.post("/api/block/appendBlock", args{"parentID": pick(documents, i), "dataType": "markdown", "data": "one more line"})
	}
	by := func(call toolCaller) func(int) {
		return func(i int) {
			call("append_to_document", args{"document_id": pick(documents, i), "content": "one more line"})
		}
	}
	results := newTable("appends", "kernel", "siyuan-mcp", "REST", "MCP", "REST / kernel", "MCP / kernel")
	defer results.Flush()
	took := interleave(c.Rounds, direct, by(peer), by(overREST), by(overMCP))
	results.row("one, median ms", took[0], took[1], took[2], took[3], took[2]/took[0], took[3]/took[0])

	for _, spread := range []int{appendingAgents, 1} {
		rates := make([][]float64, 4)
		for range 3 {
			for who, call := range []func(int){direct, by(peer), by(overREST), by(overMCP)} {
				rates[who] = append(rates[who], throughput(appendingAgents, 2*time.Second, func(agent int) { call(agent % spread) }))
				w.flush()
			}
		}
		kernel, rest, mcp := median(rates[0]), median(rates[2]), median(rates[3])
		results.row(fmt.Sprintf("%d agents, %d of the documents, a second", appendingAgents, spread), kernel, median(rates[1]), rest, mcp, rest/kernel, mcp/kernel)
	}
}
