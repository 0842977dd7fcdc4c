package console_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console"
	"gatewayd/server/doctor"
	"gatewayd/server/servertest"
)

// booting is a SiYuan that has opened its port and not yet its index.
func booting(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
	switch r.URL.Path {
	case "/api/system/version":
		kernel.ServeHTTP(w, r)
	case "/api/system/bootProgress":
		io.WriteString(w, `{"code":0,"msg":"","data":{"progress":40,"details":"Indexing"}}`)
	default:
		io.WriteString(w, `{"code":1,"msg":"sql: database is closed"}`)
	}
}

// halfFailing is a SiYuan that answers the probes and nothing else.
func halfFailing(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
	if strings.HasPrefix(r.URL.Path, "/api/system/") {
		kernel.ServeHTTP(w, r)
		return
	}
	w.WriteHeader(http.StatusInternalServerError)
}

func TestOwnerIsToldTheTruthWhileSiYuanCannotBeUsed(t *testing.T) {
	for cause, fault := range map[string]servertest.Interceptor{
		"still booting": booting, "fails the calls": halfFailing,
		"does not answer": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
	} {
		t.Run(cause, func(t *testing.T) {
			w := servertest.NewWorld(t)
			page := w.Owner.CreateDoc(w.Work, "/Plan", "text")
			w.AllowPage(page, audit.Read)
			listNotebooks(w)
			w.Tap.Intercept(fault)
			for range 5 {
				if reply := w.Tool("get_document_content", args{"document_id": page}); reply.Status < http.StatusInternalServerError {
					t.Fatalf("a read gave %d", reply.Status)
				}
			}

			var report doctor.Report
			if w.Admin().Get("/admin/v1/status").Want(http.StatusOK, cause).Into(&report); !report.Failed() {
				t.Errorf("the status is %+v", report)
			}
			w.Admin().Get("/admin/v1/notebooks").Want(http.StatusOK, "kernel_problem", "Work/Plan").Lacks(`"gone":true`)
			w.Admin().Get("/admin/v1/audit?outcome=error").Want(http.StatusOK, "kernel_problem", page).Lacks(`"deleted"`)

			var counts console.CallCounts
			w.Admin().Get("/admin/v1/audit/counts?bucket_seconds=7200&since=" + time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)).Into(&counts)
			if got, listed := counts.Buckets[0], w.Records(trail.Filter{Outcome: trail.OutcomeError}); got.Failed != 5 || got.Denied != 0 || len(listed) != 5 {
				t.Errorf("counted %+v, and listed %d as failed", got, len(listed))
			}
			w.Get("/metrics").Want(http.StatusOK, `decision="failed",operation="get_document_content",surface="rest"} 5`).
				Lacks(`decision="denied"`, "gatewayd_audit_denials_total{")

			w.Tap.Intercept(nil)
			w.Owner.Eventually("the titles to come back", func() bool { return w.Admin().Get("/admin/v1/audit?outcome=error").Holds("Work/Plan") })
		})
	}
}
