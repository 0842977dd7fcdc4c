package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
)

type toolsCommand struct{ peerChoice }

type appendsCommand struct{ peerChoice }

type peerChoice struct {
	SiyuanMCP string `name:"siyuan-mcp" required:"" help:"The address of a freshly started siyuan-mcp HTTP server on the same kernel."`
	Rounds    int    `default:"100" help:"Calls of each kind to each contender."`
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
	return func(round int) (args, string) { return args{argument: pick(terms, round)}, "path" }
}

func (w workspace) reads() []read {
	documents, terms := w.documents(20), w.searchTerms()
	// The longest word of a document's first paragraphs shows that the reply has its text.
	var evidence []string
	for _, id := range documents {
		words := latinWord.FindAllString(strings.Join(w.column("SELECT content AS value FROM blocks WHERE type = 'p' AND tag = '' AND markdown = content AND root_id = '"+id+"' LIMIT 3"), " "), -1)
		evidence = append(evidence, slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) }))
	}
	return []read{
		{"list_notebooks", "list_notebooks", fixed(args{}, w.work)},
		{"get_document_content", "get_document_content", func(round int) (args, string) {
			return args{"document_id": pick(documents, round)}, pick(evidence, round)
		}},
		{"search: rare word", "unified_search", searching("content", terms.rare)},
		{"search: common word", "unified_search", searching("content", terms.common)},
		{"search: filename", "unified_search", searching("filename", terms.titled)},
		{"search: tag", "unified_search", searching("tag", terms.tags)},
		{"tree, depth 2", "get_document_tree", fixed(args{"id": w.work, "depth": 2}, "children")},
		{"recent documents", "get_recently_updated_documents", fixed(args{}, "updated")},
		{"list_all_tags", "list_all_tags", fixed(args{}, "document_count")},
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
	results.Flush()
	c.question(w, g.overREST)
	return nil
}

// question times searches that no one block satisfies, beside SiYuan's own search for a common word.
func (c *toolsCommand) question(w workspace, overREST toolCaller) {
	terms := w.searchTerms()
	took := interleave(max(c.Rounds/5, 10), read{"", "unified_search", func(round int) (args, string) {
		return args{"content": pick(terms.questions, round)}, `"partial"`
	}}.by(overREST), func(round int) { w.post("/api/search/fullTextSearchBlock", args{"query": pick(terms.common, round)}) })
	results := newTable("median ms", "a question", "SiYuan's search for a common word", "ratio")
	results.row("", took[0], took[1], took[0]/took[1])
	results.Flush()
}

const appendingAgents = 16

func (c *appendsCommand) Run(s setting) error {
	w := openWorkspace(s)
	defer w.removeScratch()
	g := newGateway(s, w.rules())
	defer g.remove()
	g.start()
	peer, overREST, overMCP := newService(c.SiyuanMCP, "").openMCP(), g.overREST, g.openMCP()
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
	return nil
}
