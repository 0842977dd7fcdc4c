package integration

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/upstream/database"
	"gatewayd/upstream/kerneltest"
)

type databaseRow struct {
	ID     string         `json:"id"`
	Values jsontext.Value `json:"values"`
}

func databaseRows(w *servertest.World, blockID string) []databaseRow {
	var page struct {
		Rows []databaseRow `json:"rows"`
	}
	w.Tool("get_database", args{"block_id": blockID}).Want(http.StatusOK).Into(&page)
	for i := range page.Rows {
		page.Rows[i].Values.Canonicalize()
	}
	return page.Rows
}

func wantRows(t *testing.T, w *servertest.World, blockID string, want ...args) {
	t.Helper()
	rows := databaseRows(w, blockID)
	if len(rows) != len(want) {
		t.Fatalf("the rows are %s, want %d", problem.JSON(rows), len(want))
	}
	for i, row := range rows {
		wanted := jsontext.Value(problem.JSON(want[i]))
		if wanted.Canonicalize(); string(wanted) != string(row.Values) {
			t.Errorf("row %d is\n%s, want\n%s", i, row.Values, wanted)
		}
	}
}

type databaseEdit struct {
	AddedIDs    []string `json:"added_ids"`
	OperationID string   `json:"operation_id"`
}

func editDatabase(w *servertest.World, blockID, kind string, items any) (edit databaseEdit) {
	w.Tool("edit_database", args{"block_id": blockID, kind: items}).Want(http.StatusOK, `"undoable":true`).Into(&edit)
	return edit
}

func (e databaseEdit) undo(w *servertest.World) {
	w.Tool("undo_operation", args{"operation_id": e.OperationID}).Want(http.StatusOK)
}

// offerOptions gives a select column its options, by way of a row that holds them.
func offerOptions(w *servertest.World, made kerneltest.Database, column string, names ...string) {
	const row = "20200101000000-options"
	var choices []args
	for _, name := range names {
		choices = append(choices, args{"content": name, "color": "2"})
	}
	w.Owner.Call("/api/av/appendAttributeViewDetachedBlocksWithValues", args{"avID": made.ID, "blocksValues": [][]args{{
		{"keyID": made.Columns["Primary Key"], "blockID": row, "block": args{"content": ""}}, {"keyID": made.Columns[column], "blockID": row, "mSelect": choices},
	}}}, nil)
	w.Owner.Call("/api/av/removeAttributeViewBlocks", args{"avID": made.ID, "srcIDs": []string{row}}, nil)
}

func TestRowsAreEditedByColumnNameAndEachEditIsUndone(t *testing.T) {
	servertest.OnBothSurfaces(t, func(t *testing.T, w *servertest.World) {
		made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"), database.Text, database.Number, database.Date,
			database.MultiSelect, database.URL, database.Email, database.Phone, database.Assets, database.Checkbox)
		offerOptions(w, made, "Select", "Open", "Done")
		offerOptions(w, made, "mSelect", "red", "蓝色")
		full := args{
			"Primary Key": "Call <the> bank & co", "Select": "Open", "text": "two\nlines", "number": 0, "date": "2026-07-01", "mSelect": []string{"red", "蓝色"},
			"url": "https://a.example/x?y=1", "email": "a@a.example", "phone": "+1 555", "mAsset": []string{"assets/a.png", "assets/b.pdf"}, "checkbox": true,
		}
		bare, last := args{"Primary Key": "Second", "checkbox": false}, args{"Primary Key": "Third", "checkbox": false}
		added := editDatabase(w, made.BlockID, "add", []args{full, {"primary key": "Second"}, last})
		wantRows(t, w, made.BlockID, full, bare, last)
		w.Tool("get_database", args{"block_id": made.BlockID, "query": "BANK red"}).Want(http.StatusOK, `"row_count":1`, `"options":["Open","Done"]`)
		w.Tool("get_database", args{"block_id": made.BlockID, "limit": 2}).Want(http.StatusOK, `"next_cursor":"2"`).Lacks("Third")

		period := args{"start": "2026-01-05T09:30", "end": "2026-01-06T17:00"}
		changes := []args{{"id": added.AddedIDs[0], "values": args{
			"Primary Key": "Paid", "Select": "done", "text": nil, "number": "12.5", "date": period, "mSelect": "red",
			"url": nil, "email": "", "phone": nil, "mAsset": []string{}, "checkbox": false,
		}}}
		w.Tool("edit_database", args{"block_id": made.BlockID, "update": changes, "dry_run": true}).Want(http.StatusOK, "Work/Tasks", `+Select: \"Done\"`)
		updated := editDatabase(w, made.BlockID, "update", changes)
		wantRows(t, w, made.BlockID, args{"Primary Key": "Paid", "Select": "Done", "number": 12.5, "date": period, "mSelect": []string{"red"}, "checkbox": false}, bare, last)
		w.Tool("undo_operation", args{"operation_id": added.OperationID}).Want(http.StatusConflict, "changed")
		updated.undo(w)

		removed := editDatabase(w, made.BlockID, "remove", added.AddedIDs[:2])
		wantRows(t, w, made.BlockID, last)
		removed.undo(w)
		wantRows(t, w, made.BlockID, full, bare, last)
		added.undo(w)
		wantRows(t, w, made.BlockID)
	})
}

func TestAWrongCellIsRefusedWithTheRightChoices(t *testing.T) {
	w := servertest.NewWorld(t)
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"), database.Number, database.Date, database.URL, database.Created)
	offerOptions(w, made, "Select", "Open", "Done")
	for _, test := range []struct {
		values args
		status int
		cause  string
	}{
		{args{"Status": "Open"}, 400, `\"Primary Key\" \"Select\" \"number\"`},
		{args{"Select": "Later"}, 400, `\"Open\" \"Done\"`},
		{args{"Select": []string{"Open", "Done"}}, 400, "one plain value"},
		{args{"number": "many"}, 400, "takes a number"},
		{args{"date": "01/02/2026"}, 400, "2026-03-01"},
		{args{"created": "2026-01-02"}, 400, "cannot be written"},
		{args{"url": "javascript:alert(1)"}, 403, "could start a program"},
		{args{"Primary Key": `<img src=x onerror=alert(1)>`}, 403, "HTML"},
	} {
		w.Tool("edit_database", args{"block_id": made.BlockID, "add": []args{{"Primary Key": "good"}, test.values}}).Want(test.status, test.cause)
	}
	w.Tool("edit_database", args{"block_id": made.BlockID, "remove": []string{unknownID}}).Want(http.StatusBadRequest, "no row")
	w.Agent("blind", audit.Grants{w.Work: audit.Write}).
		Tool("edit_database", args{"block_id": made.BlockID, "add": []args{{"Select": "Later"}}}).Want(http.StatusBadRequest).Lacks("Open")
	if rows := w.Owner.StoredDatabase(made.ID).Titles().Values; len(rows) != 0 {
		t.Errorf("%d rows were added", len(rows))
	}
}

func TestADatabaseIsJudgedByAllTheDocumentsThatShowIt(t *testing.T) {
	w := servertest.NewWorld(t)
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"))
	add := args{"block_id": made.BlockID, "add": []args{{"Primary Key": "one"}}}
	row := editDatabase(w, made.BlockID, "add", add["add"])
	w.Agent("tidy", audit.Grants{w.Work: audit.Read | audit.Write}).
		Tool("edit_database", args{"block_id": made.BlockID, "remove": row.AddedIDs}).Want(http.StatusForbidden, "missing D")

	mirror := w.Owner.ShowDatabase(w.Owner.CreateDoc(w.Reference, "/Mirror", "intro"), made.ID)
	w.Tool("get_database", args{"block_id": mirror}).Want(http.StatusOK, "one")
	w.Tool("edit_database", add).Want(http.StatusForbidden, "Reference", "missing W")
	w.Tool("undo_operation", args{"operation_id": row.OperationID}).Want(http.StatusForbidden, "Reference")
	w.Owner.Call("/api/notebook/closeNotebook", args{"notebook": w.Reference}, nil)
	w.Owner.Eventually("the mirror has left the index", func() bool {
		var rows []struct{}
		w.Owner.Flush()
		w.Owner.Query("SELECT id FROM blocks WHERE id = '"+mirror+"'", &rows)
		return len(rows) == 0
	})
	w.Tool("edit_database", add).Want(http.StatusForbidden, "Reference")
	wantRows(t, w, made.BlockID, args{"Primary Key": "one"})

	other := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Other", "intro"))
	editDatabase(w, other.BlockID, "add", add["add"])
	hidden := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Private, "/Diary", "intro"))
	w.Tool("get_database", args{"block_id": hidden.BlockID}).Want(http.StatusForbidden)
}

func TestABoundRowShowsOnlyWhatItsBlockMay(t *testing.T) {
	w := servertest.NewWorld(t)
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"), database.Text)
	open := w.Owner.Children(w.Owner.CreateDoc(w.Work, "/Open", "open words\n\nmore"))[0].ID
	secret := w.Owner.Children(w.Owner.CreateDoc(w.Private, "/Diary", marker))[0].ID
	openRow, secretRow := w.Owner.BindRow(made.ID, open), w.Owner.BindRow(made.ID, secret)

	w.Tool("get_database", args{"block_id": made.BlockID}).Want(http.StatusOK, open).Lacks(marker, secret)
	w.Tool("get_database", args{"block_id": made.BlockID, "query": marker}).Want(http.StatusOK, `"row_count":0`)
	change := args{"id": secretRow, "values": args{"Primary Key": content.Placeholder, "text": "noted"}}
	w.Tool("edit_database", args{"block_id": made.BlockID, "update": []args{change}, "dry_run": true}).Want(http.StatusOK, "noted").Lacks(marker)
	editDatabase(w, made.BlockID, "update", []args{change})
	for _, guess := range []string{marker, "wrong"} {
		w.Tool("edit_database", args{"block_id": made.BlockID, "update": []args{{"id": secretRow, "values": args{"Primary Key": guess}}}}).Want(http.StatusForbidden)
	}
	w.Tool("edit_database", args{"block_id": made.BlockID, "remove": []string{secretRow}}).Want(http.StatusForbidden)

	before := []args{{"Primary Key": content.Placeholder, "text": "noted"}, {"Primary Key": "open words"}}
	for _, removal := range []func() databaseEdit{
		func() databaseEdit { return editDatabase(w, made.BlockID, "remove", []string{openRow}) },
		func() (edit databaseEdit) {
			w.Tool("delete_block", args{"block_id": open}).Want(http.StatusOK).Into(&edit)
			return edit
		},
	} {
		removed := removal()
		wantRows(t, w, made.BlockID, before[0])
		removed.undo(w)
		wantRows(t, w, made.BlockID, before...)
		if bound := w.Owner.StoredDatabase(made.ID).Titles().Cell(openRow).BoundBlock(); bound != open || !strings.Contains(w.Owner.Kramdown(open), made.ID) {
			t.Errorf("after the undo the row is bound to %q, and the block is %s", bound, w.Owner.Kramdown(open))
		}
	}
}

func TestADenialOverAHiddenPagesDatabaseNamesItsCauseAndNotThePage(t *testing.T) {
	w := servertest.NewWorld(t)
	page, open := w.Owner.CreateDoc(w.Work, "/Hidden", "intro"), w.Owner.CreateDoc(w.Work, "/Open", "a row\n\nmore")
	mirrored, hidden, row := w.Owner.CreateDatabase(open), w.Owner.CreateDatabase(page), w.Owner.Children(open)[0].ID
	w.Owner.ShowDatabase(page, mirrored.ID)
	w.Owner.BindRow(hidden.ID, row)
	w.AllowPage(page, audit.None)

	w.Tool("edit_database", args{"block_id": mirrored.BlockID, "add": []args{{"Primary Key": "one"}}}).
		Want(http.StatusForbidden, "it also requires W at another place").Lacks(page)
	w.Tool("delete_block", args{"block_id": row}).Want(http.StatusForbidden, "also a row of a database").Lacks(page, "edit_database")
	wantRows(t, w, mirrored.BlockID)
}
