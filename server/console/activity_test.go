package console_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/servertest"
)

// busyWorld has had three calls: two of the default agent, then a denied one of reader.
func busyWorld(t *testing.T) *servertest.World {
	w := servertest.NewWorld(t)
	reader := w.Agent("reader", audit.Grants{w.Work: audit.Read})
	w.Tool("list_notebooks", nil).Want(http.StatusOK)
	w.Tool("get_document_tree", args{"id": w.Work}).Want(http.StatusOK)
	reader.Tool("get_document_outline", args{"document_id": w.Owner.CreateDoc(w.Private, "/Diary", "text")}).Want(http.StatusForbidden)
	return w
}

func wantOperations(t *testing.T, w *servertest.World, query string, wanted ...string) (page trail.Page) {
	t.Helper()
	w.Admin().Get("/admin/v1/audit?" + query).Into(&page)
	var got []string
	for _, record := range page.Records {
		got = append(got, record.Operation)
	}
	if !slices.Equal(got, wanted) {
		t.Errorf("%s gave %v, want %v", query, got, wanted)
	}
	return page
}

func TestAuditIsFiltered(t *testing.T) {
	w := busyWorld(t)
	wantOperations(t, w, "agent=default", "get_document_tree", "list_notebooks")
	wantOperations(t, w, "notebook="+w.Work, "get_document_tree")
	wantOperations(t, w, "operation=list_notebooks", "list_notebooks")
	wantOperations(t, w, "outcome=denied", "get_document_outline")
	wantOperations(t, w, "agent=default&outcome=denied")
	wantOperations(t, w, "until=2020-01-01T00:00:00Z")
	wantOperations(t, w, "since=2999-01-01T00:00:00Z")
}

func TestAuditPagesBothWays(t *testing.T) {
	w := busyWorld(t)
	first := wantOperations(t, w, "limit=2", "get_document_outline", "get_document_tree")
	wantOperations(t, w, "cursor="+first.Older, "list_notebooks", "token_added")
	wantOperations(t, w, "after="+first.Newer)
	w.Tool("list_all_tags", nil).Want(http.StatusOK)
	wantOperations(t, w, "after="+first.Newer, "list_all_tags")
}

func TestCallsAreCounted(t *testing.T) {
	var counts struct {
		Buckets []trail.Bucket `json:"buckets"`
	}
	since := time.Now().Add(-90 * time.Minute).UTC().Format(time.RFC3339)
	busyWorld(t).Admin().Get("/admin/v1/audit/counts?bucket_seconds=3600&since=" + since).Into(&counts)
	if got := counts.Buckets; len(got) != 2 || got[0].Allowed != 0 || got[1].Allowed != 2 || got[1].Denied != 1 {
		t.Errorf("counted %+v", got)
	}
}

func TestBadQueryIsRefusedWithTheCause(t *testing.T) {
	owner := servertest.NewWorld(t).Admin()
	for query, cause := range map[string]string{
		"audit?agnet=a": "agnet", "audit?outcome=refused": "dry_run", "audit?since=today": "since must", "audit?limit=0": "limit",
		"audit?limit=10001": "10000", "audit?cursor=nonsense": "cursor", "audit?cursor=a&after=b": "not both", "audit?agent=%zz": "percent",
		"audit/counts": "bucket_seconds", "audit/counts?bucket_seconds=60": "start", "status?locale=fr": "locale",
		"audit/counts?bucket_seconds=1&since=2020-01-01T00:00:00Z": "buckets",
	} {
		owner.Get("/admin/v1/"+query).Want(http.StatusBadRequest, cause)
	}
}
