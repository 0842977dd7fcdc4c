package integration

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/server/servertest"
	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

// databaseState is all that a write through /api/av can change, as text.
func databaseState(w *servertest.World, id string) string {
	stored := w.Owner.StoredDatabase(id)
	view := stored.View("")
	state := []string{string(problem.JSON(stored.Rows(view)))}
	for _, kind := range []database.PartKind{database.OrderPart, database.SortsPart, database.GroupPart, database.LayoutPart, database.FiltersPart} {
		state = append(state, string(stored.State(database.Part{Kind: kind, ViewID: view.ID})))
	}
	for _, column := range slices.Sorted(slices.Values(stored.ColumnIDs(nil))) {
		state = append(state, string(stored.State(database.Part{Kind: database.ColumnPart, ColumnID: column})))
	}
	return string(problem.JSON(state))
}

func TestEveryDatabaseEndpointWritesWithANotebookHiddenAndIsUndone(t *testing.T) {
	w := servertest.NewWorld(t)
	made := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"), database.Text, database.Number)
	offerOptions(w, made, "Select", "Open")
	rows := editDatabase(w, made.BlockID, "add", []args{{"Primary Key": "one", "Select": "Open", "text": "a"}, {"Primary Key": "two", "number": 2}}).AddedIDs
	block := w.Owner.Children(w.Owner.CreateDoc(w.Work, "/Open", "open words"))[0].ID
	title, text, number, choice := made.Columns["Primary Key"], made.Columns["text"], made.Columns["number"], made.Columns["Select"]
	for _, call := range []struct {
		name      string
		arguments args
		inSample  bool
	}{
		{"setAttributeViewBlockAttr", args{"keyID": number, "itemID": rows[0], "value": args{"number": args{"content": 7, "formattedContent": "<b>"}}}, true},
		{"setAttributeViewBlockAttr", args{"keyID": title, "itemID": rows[0], "value": args{"isDetached": false, "block": args{"id": block}}}, true},
		{"batchSetAttributeViewBlockAttrs", args{"values": []args{
			{"keyID": text, "itemID": rows[0], "value": args{"text": args{"content": ""}}}, {"keyID": title, "itemID": rows[0], "value": args{"block": args{"content": "uno"}}},
		}}, true},
		{"addAttributeViewBlocks", args{"srcs": []args{{"id": block, "isDetached": false}, {"isDetached": true, "content": "three"}}, "previousID": rows[0]}, true},
		{"appendAttributeViewDetachedBlocksWithValues", args{"blocksValues": [][]args{{{"keyID": title, "block": args{"content": "four"}}, {"keyID": text, "text": args{"content": "d"}}}}}, true},
		{"removeAttributeViewBlocks", args{"srcIDs": rows[:1]}, true},
		{"addAttributeViewKey", args{"keyID": document.NewID(time.Now()), "keyName": "Due", "keyType": "date", "keyIcon": "", "previousKeyID": text}, false},
		{"removeAttributeViewKey", args{"keyID": choice}, false},
		{"sortAttributeViewViewKey", args{"keyID": number, "previousKeyID": title}, false},
		{"setAttrViewFilters", args{"blockID": made.BlockID, "data": []args{{"column": number, "operator": ">=", "value": args{"type": "number", "number": args{"content": 1, "isNotEmpty": true}}}}}, false},
		{"setAttrViewSorts", args{"blockID": made.BlockID, "data": []args{{"column": text, "order": "DESC"}}}, false},
		{"setAttrViewGroup", args{"blockID": made.BlockID, "group": args{"field": choice, "order": 3}}, false},
		{"changeAttrViewLayout", args{"blockID": made.BlockID, "layoutType": "kanban"}, false},
	} {
		if !call.inSample && !w.Owner.Real {
			continue
		}
		call.arguments["avID"] = made.ID
		before := databaseState(w, made.ID)
		reply := w.Post("/api/av/"+call.name, call.arguments).Want(http.StatusOK, `"code":0`)
		if databaseState(w, made.ID) == before {
			t.Errorf("%s changed nothing", call.name)
		}
		databaseEdit{OperationID: reply.Header.Get("X-Operation-Id")}.undo(w)
		if after := databaseState(w, made.ID); after != before {
			t.Errorf("after the undo of %s the database is\n%s, and was\n%s", call.name, after, before)
		}
	}
	w.Post("/api/av/setAttributeViewBlockAttr", args{"avID": made.ID, "keyID": choice, "itemID": rows[0],
		"value": args{"mSelect": []args{{"content": "x", "color": "1);background:url(//a.example"}}}}).Want(http.StatusBadRequest, "color")
	w.Post("/api/av/setAttributeViewBlockAttr", args{"avID": made.ID, "keyID": text, "itemID": rows[0], "value": args{"Text": args{"content": "x"}}}).Want(http.StatusBadRequest, "does not fit")
}

func TestDatabaseEndpointsHideBorrowedCellsAndHiddenDatabases(t *testing.T) {
	w := servertest.NewWorld(t)
	diary := w.Owner.CreateDoc(w.Private, "/Diary", marker)
	made, hidden := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro")), w.Owner.CreateDatabase(diary)
	w.Owner.BindRow(made.ID, w.Owner.Children(diary)[0].ID)
	for _, name := range []string{"renderAttributeView", "getAttributeView"} {
		w.Post("/api/av/"+name, args{"id": made.ID}).Want(http.StatusOK, content.Placeholder).Lacks(marker)
		for _, id := range []string{hidden.ID, unknownID} {
			w.Post("/api/av/"+name, args{"id": id}).Want(http.StatusForbidden, "workspace-wide")
		}
	}
	w.Post("/api/av/renderAttributeView", args{"id": made.ID, "query": marker}).Want(http.StatusForbidden, "get_database")
	w.Post("/api/av/addAttributeViewBlocks", args{"avID": hidden.ID, "srcs": []args{{"isDetached": true}}}).Want(http.StatusForbidden, "workspace-wide")
	if rows := w.Owner.StoredDatabase(hidden.ID).Titles().Values; len(rows) != 0 {
		t.Errorf("the hidden database has %d rows", len(rows))
	}

	fresh := document.NewID(time.Now())
	w.Owner.ShowDatabase(w.Owner.CreateDoc(w.Work, "/Fresh", "intro"), fresh)
	w.Post("/api/av/renderAttributeView", args{"id": fresh}).Want(http.StatusOK, fresh)
}

// defineColumn is the owner at the column's settings, for which SiYuan has no endpoint.
func defineColumn(w *servertest.World, operation args) {
	w.Owner.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": []args{operation}}}}, nil)
	w.Owner.Flush()
}

func TestRelationsRollupsAndTemplatesShowOnlyWhatIsReadable(t *testing.T) {
	w := servertest.NewWorld(t)
	if !w.Owner.Real {
		t.Skip("the sample computes no cells")
	}
	tasks := w.Owner.CreateDatabase(w.Owner.CreateDoc(w.Work, "/Tasks", "intro"), database.Related, database.RolledUp, database.Template, database.Number)
	peoplePage := w.Owner.CreateDoc(w.Work, "/People", "intro")
	people := w.Owner.CreateDatabase(peoplePage, database.Text)
	relate := func(to kerneltest.Database) {
		defineColumn(w, args{"action": "updateAttrViewColRelation", "avID": tasks.ID, "keyID": tasks.Columns["relation"], "id": to.ID,
			"isTwoWay": true, "backRelationKeyID": document.NewID(time.Now()), "name": "Tasks", "format": "relation"})
	}
	relate(people)
	defineColumn(w, args{"action": "updateAttrViewColRollup", "avID": tasks.ID, "id": tasks.Columns["rollup"], "parentID": tasks.Columns["relation"], "keyID": people.Columns["text"], "data": args{}})
	defineColumn(w, args{"action": "updateAttrViewColTemplate", "avID": tasks.ID, "id": tasks.Columns["template"], "type": "template", "data": ".action{mulf .number 2}"})
	ids := editDatabase(w, people.BlockID, "add", []args{{"Primary Key": marker, "text": marker + " desk"}, {"Primary Key": "Second"}}).AddedIDs
	task := editDatabase(w, tasks.BlockID, "add", []args{{"Primary Key": "Call", "relation": marker, "number": 4}}).AddedIDs[0]
	called := args{"Primary Key": "Call", "number": 4, "template": "8", "relation": []args{{"id": ids[0], "title": marker}}, "rollup": []string{marker + " desk"}}
	wantRows(t, w, tasks.BlockID, called)
	w.Post("/api/av/getAttributeViewKeys", args{"id": task, "avID": tasks.ID, "itemID": task}).Want(http.StatusOK, marker)

	back := []args{{"id": task, "title": "Call"}}
	swapped := editDatabase(w, tasks.BlockID, "update", []args{{"id": task, "values": args{"relation": []string{ids[1]}}}})
	wantRows(t, w, people.BlockID, args{"Primary Key": marker, "text": marker + " desk"}, args{"Primary Key": "Second", "Tasks": back})
	swapped.undo(w)
	wantRows(t, w, people.BlockID, args{"Primary Key": marker, "text": marker + " desk", "Tasks": back}, args{"Primary Key": "Second"})
	for _, column := range []string{"template", "rollup", "relation"} {
		reply := w.Post("/api/av/removeAttributeViewKey", args{"avID": tasks.ID, "keyID": tasks.Columns[column]}).Want(http.StatusOK)
		databaseEdit{OperationID: reply.Header.Get("X-Operation-Id")}.undo(w)
		wantRows(t, w, tasks.BlockID, called)
	}
	w.Post("/api/av/setAttrViewFilters", args{"avID": tasks.ID, "blockID": tasks.BlockID,
		"data": []args{{"column": tasks.Columns["number"], "operator": "Is empty", "value": args{"type": "number", "number": args{}}}}}).Want(http.StatusOK)
	wantRows(t, w, tasks.BlockID, called)
	w.Post("/api/av/setAttrViewFilters", args{"avID": tasks.ID, "blockID": tasks.BlockID, "data": []args{}}).Want(http.StatusOK)

	w.AllowPage(peoplePage, 0)
	wantRows(t, w, tasks.BlockID, args{"Primary Key": "Call", "number": 4, "template": content.Placeholder, "relation": content.Placeholder, "rollup": content.Placeholder})
	w.Tool("edit_database", args{"block_id": tasks.BlockID, "update": []args{{"id": task, "values": args{"relation": marker}}}}).Want(http.StatusBadRequest, "no database that you can read")
	for name, arguments := range map[string]args{
		"renderAttributeView": {"id": tasks.ID}, "getAttributeView": {"id": tasks.ID}, "getAttributeViewKeys": {"id": task, "avID": tasks.ID, "itemID": task},
		"getAttributeViewPrimaryKeyValues": {"id": tasks.ID}, "searchAttributeView": {"keyword": ""},
	} {
		w.Post("/api/av/"+name, arguments).Want(http.StatusOK).Lacks(marker, people.BlockID, "People")
	}
	w.Post("/api/av/setAttrViewSorts", args{"avID": tasks.ID, "blockID": tasks.BlockID, "data": []args{{"column": tasks.Columns["rollup"], "order": "ASC"}}}).Want(http.StatusOK)
	w.Post("/api/av/renderAttributeView", args{"id": tasks.ID}).Want(http.StatusForbidden, "get_database")
}
