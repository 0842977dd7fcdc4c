package change_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

// untapped is a gateway straight in front of a kernel. The figures mean something only on a real one.
func untapped(b *testing.B) *world {
	kernel := kerneltest.Open(b)
	w := &world{Owner: kernel, Work: kernel.CreateNotebook("Work")}
	w.Gateway = servertest.Start(b, servertest.Options{KernelURL: kernel.URL, KernelToken: kernel.Token})
	w.Allow(w.Work, audit.Full)
	return w
}

// beside times the two by turns, and reports each in milliseconds.
func beside(b *testing.B, direct, throughGateway func(round int)) {
	var took [2]time.Duration
	for round := 0; b.Loop(); round++ {
		for i, act := range []func(int){direct, throughGateway} {
			started := time.Now()
			act(round)
			took[i] += time.Since(started)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "kernel-ms")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "gateway-ms")
	b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
}

// megabyte is 5,000 paragraphs.
func megabyte() string {
	return paragraphs(5000, "paragraph %d"+strings.Repeat(" of a long document", 10))
}

func BenchmarkOneWrite(b *testing.B) {
	for _, size := range []struct{ name, content string }{{"small", paragraphs(60, "paragraph %d")}, {"1MB", megabyte()}} {
		b.Run("append/"+size.name, func(b *testing.B) {
			w := untapped(b)
			id := w.Owner.CreateDoc(w.Work, "/plan", size.content)
			w.Owner.Flush()
			beside(b, func(int) { ownerAppends(w, id, "a line") },
				func(int) { call(b, w.Client, "append_to_document", args{"document_id": id, "content": "a line"}) })
		})
		b.Run("update_block/"+size.name, func(b *testing.B) {
			w := untapped(b)
			block := document.IDs(stored(w, w.Owner.CreateDoc(w.Work, "/plan", size.content)))[30]
			w.Owner.Flush()
			beside(b, func(i int) { w.Owner.UpdateBlock(block, fmt.Sprint("direct ", i)) },
				func(i int) {
					call(b, w.Client, "update_block", args{"block_id": block, "content": fmt.Sprint("line ", i)})
				})
		})
	}
	b.Run("daily", func(b *testing.B) {
		w := untapped(b)
		call(b, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "content": "the first line"})
		beside(b, func(int) {
			w.Owner.Call("/api/block/appendDailyNoteBlock", args{"notebook": w.Work, "dataType": "markdown", "data": "a line"}, nil)
		}, func(int) { call(b, w.Client, "append_to_daily_note", args{"notebook_id": w.Work, "content": "a line"}) })
	})
	b.Run("create", func(b *testing.B) {
		w := untapped(b)
		beside(b, func(i int) { w.Owner.CreateDoc(w.Work, fmt.Sprint("/direct", i), "a line") }, func(i int) {
			call(b, w.Client, "create_document", args{"notebook_id": w.Work, "path": fmt.Sprint("/note", i), "content": "a line"})
		})
	})
}

// BenchmarkSixteenAgents has each agent append ten times in a row.
func BenchmarkSixteenAgents(b *testing.B) {
	const agentCount, callsEach = 16, 10
	for _, documents := range []int{1, agentCount} {
		b.Run(fmt.Sprint("documents=", documents), func(b *testing.B) {
			w := untapped(b)
			var agents []servertest.Client
			var ids []string
			for i := range agentCount {
				agents = append(agents, w.Agent(fmt.Sprint("agent", i), audit.Grants{w.Work: audit.Full}))
				ids = append(ids, w.Owner.CreateDoc(w.Work, fmt.Sprint("/d", i), "start"))
			}
			var took [2]time.Duration
			for b.Loop() {
				for side := range took {
					started := time.Now()
					atOnce(agentCount, func(i int) {
						for range callsEach {
							if id := ids[i%documents]; side == 0 {
								ownerAppends(w, id, "a line")
							} else {
								call(b, agents[i], "append_to_document", args{"document_id": id, "content": "a line"})
							}
						}
					})
					took[side] += time.Since(started)
				}
			}
			calls := float64(b.N * agentCount * callsEach)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(calls/took[0].Seconds(), "kernel-calls/s")
			b.ReportMetric(calls/took[1].Seconds(), "gateway-calls/s")
		})
	}
}

// BenchmarkLongDocument overwrites 1 MB, with every nth paragraph amended.
func BenchmarkLongDocument(b *testing.B) {
	for _, every := range []int{5000, 10, 1} {
		b.Run(fmt.Sprint("amended=", 5000/every), func(b *testing.B) {
			w := untapped(b)
			lines := strings.Split(megabyte(), "\n\n")
			id := w.Owner.CreateDoc(w.Work, "/long", strings.Join(lines, "\n\n"))
			w.Owner.Flush()
			version := call(b, w.Client, "get_document_content", args{"document_id": id, "max_chars": 4_000_000}).Version
			for b.Loop() {
				for i := 0; i < len(lines); i += every {
					lines[i] += " more"
				}
				version = call(b, w.Client, "update_document", args{"document_id": id, "content": strings.Join(lines, "\n\n"), "expected_version": version}).Version
			}
		})
	}
}
