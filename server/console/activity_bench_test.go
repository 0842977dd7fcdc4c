package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

// BenchmarkActivity times the Activity view's requests. All the records fall within the chart's span, which is the worst case.
func BenchmarkActivity(b *testing.B) {
	const records = 1_000_000
	w := servertest.WorldOn(b, kerneltest.OpenSample(b))
	w.Stop()
	log, err := trail.Open(trail.Config{Dir: w.StateDir})
	must(b, err)
	start := time.Now().Add(-time.Hour)
	for i := range records {
		must(b, log.Append(&trail.Record{
			Time: start.Add(time.Hour / records * time.Duration(i)), RequestID: fmt.Sprintf("%020x", i), Agent: "reader", Surface: "mcp",
			Operation: "get_document_content", Decision: trail.Allowed, Outcome: trail.OutcomeOK, Status: http.StatusOK, Required: audit.Read,
			Targets: []string{w.Work}, Notebooks: []audit.Finding{{ID: w.Work, Name: "Work", Required: audit.Read}},
		}))
	}
	must(b, log.Close())
	w.Restart()
	var latest trail.Page
	w.Admin().Get("/admin/v1/audit").Into(&latest)

	for _, request := range []struct{ name, query string }{
		{"FirstPage", ""},
		{"Poll", "?after=" + latest.Newer},
		{"FilterThatMatchesNothing", "?agent=nobody"},
		{"Summary", "/summary?agent=reader"},
		{"Chart", "/counts?bucket_seconds=60&since=" + start.UTC().Format(time.RFC3339)},
	} {
		b.Run(request.name, func(b *testing.B) {
			for b.Loop() {
				w.Admin().For(b).Get("/admin/v1/audit" + request.query).Want(http.StatusOK)
			}
		})
	}
}

// BenchmarkTitles times the two lists that ask SiYuan for titles, with a different document in every row.
func BenchmarkTitles(b *testing.B) {
	w := servertest.NewWorld(b)
	for i := range 100 {
		w.AllowPage(w.Owner.CreateDoc(w.Work, fmt.Sprint("/Page ", i), "text"), audit.Read)
	}
	for _, list := range []string{"audit", "notebooks"} {
		b.Run(list, func(b *testing.B) {
			for b.Loop() {
				w.Admin().For(b).Get("/admin/v1/"+list).Want(http.StatusOK, "Work/Page 99").Lacks("kernel_problem")
			}
		})
	}
}
