package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/audit/trail"
	"gatewayd/server/metrics"
	"gatewayd/server/problem"
)

const notebook = "20260101120000-abcdefg"

// flakyTrail notes what happens, and fails from its nth record on.
type flakyTrail struct {
	events          []string
	records, failAt int
}

func (f *flakyTrail) Failing() bool { return f.failAt > 0 && f.records >= f.failAt }

func (f *flakyTrail) write(event string) error {
	if f.records++; f.Failing() {
		return errors.New("no space left on device")
	}
	f.events = append(f.events, event)
	return nil
}

func (f *flakyTrail) Append(record *trail.Record) error { return f.write(string(record.Outcome)) }
func (f *flakyTrail) AppendSynced(record *trail.Record) error {
	return f.write("synced " + string(record.Outcome))
}

type counter struct {
	prometheus.Counter
	count int
}

func (c *counter) Inc() { c.count++ }

func TestNothingIsDoneOrShownWithoutItsRecord(t *testing.T) {
	read := Request{Operation: "read", Targets: []Target{{Kind: Notebook, ID: notebook, Needs: audit.Read}}}
	write := read
	write.Writes = true
	for _, test := range []struct {
		name             string
		request          Request
		records, failAt  int
		events           []string
		code             problem.Code
		result, failures int
	}{
		{name: "a read", request: read, events: []string{"ran", "ok"}, result: 7},
		{name: "a write is on disk first", request: write, events: []string{"synced pending", "ran", "ok"}, result: 7},
		{name: "a call that declares nothing", request: Request{Operation: "silent"}, events: []string{"denied"}, code: problem.PermissionDenied},
		{name: "an unrecorded read is withheld", request: read, failAt: 1, events: []string{"ran"}, code: problem.AuditUnavailable, failures: 1},
		{name: "a failing log stops reads early", request: read, records: 1, failAt: 1, code: problem.AuditUnavailable, failures: 1},
		{name: "an unrecorded write is not made", request: write, failAt: 1, code: problem.AuditUnavailable, failures: 1},
		{name: "a finished write is still reported", request: write, failAt: 2, events: []string{"synced pending", "ran"}, result: 7, failures: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "config.json")
			if err := os.WriteFile(path, fmt.Appendf(nil, `{"notebooks": [{"id": %q, "name": "Work", "permissions": ["R"]}]}`, notebook), 0o600); err != nil {
				t.Fatal(err)
			}
			rules, err := policy.Open(policy.Config{Path: path, StateDir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			log, measures, failures := &flakyTrail{records: test.records, failAt: test.failAt}, metrics.New("test"), &counter{}
			measures.AuditWriteFailures = failures
			gate := New(Config{Policy: rules, Trail: log, Metrics: measures, Logger: slog.New(slog.DiscardHandler)})

			result, err := Do(t.Context(), gate, Caller{}, test.request, func(context.Context, *Grant) (int, error) {
				log.events = append(log.events, "ran")
				return 7, nil
			})
			var code problem.Code
			if err != nil {
				code = problem.From(err).Code
			}
			if result != test.result || code != test.code || !slices.Equal(log.events, test.events) || failures.count != test.failures {
				t.Errorf("result %d, error %v, events %q, %d failures counted", result, err, log.events, failures.count)
			}
		})
	}
}
