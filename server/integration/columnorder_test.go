package integration

import (
	"net/http"
	"slices"
	"testing"

	"gatewayd/server/servertest"
)

// A new database has no stored order of columns, and the kernel makes one up at random.
func TestTheFirstSortOfADatabasesColumnsIsExact(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("the sample workspace does not sort columns")
	}
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Table", ""), "text", "number", "url")
	w.Post("/api/av/sortAttributeViewKey", args{"avID": made.ID, "keyID": made.Columns["url"]}).Want(http.StatusOK)
	var want []string
	for _, name := range []string{"url", "Primary Key", "Select", "text", "number"} {
		want = append(want, made.Columns[name])
	}
	if got := w.Owner.StoredDatabase(made.ID).ColumnOrder; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
