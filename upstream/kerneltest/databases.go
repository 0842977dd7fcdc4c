package kerneltest

import (
	"time"

	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
)

// Database is a database that a test has made.
type Database struct {
	ID, BlockID string
	// Columns has the ids of its columns by name. A new one has "Primary Key" and "Select".
	Columns map[string]string
}

// CreateDatabase puts a new database at the end of a document, with a further column of each type, named after that type.
func (k *Kernel) CreateDatabase(documentID string, types ...database.Type) Database {
	k.t.Helper()
	made := Database{ID: document.NewID(time.Now()), Columns: map[string]string{}}
	made.BlockID = k.ShowDatabase(documentID, made.ID)
	k.Call("/api/av/renderAttributeView", Args{"id": made.ID, "blockID": made.BlockID}, nil)
	previous := k.StoredDatabase(made.ID).Columns[1].Key.ID
	for _, columnType := range types {
		id := document.NewID(time.Now())
		k.Call("/api/av/addAttributeViewKey", Args{"avID": made.ID, "keyID": id, "keyName": columnType, "keyType": columnType, "keyIcon": "", "previousKeyID": previous}, nil)
		previous = id
	}
	for _, column := range k.StoredDatabase(made.ID).Columns {
		made.Columns[column.Key.Name] = column.Key.ID
	}
	return made
}

// ShowDatabase appends a block that shows a database, and gives that block's id.
func (k *Kernel) ShowDatabase(documentID, databaseID string) string {
	k.t.Helper()
	id := document.NewID(time.Now())
	k.Call("/api/block/appendBlock", Args{"parentID": documentID, "dataType": "dom",
		"data": `<div data-node-id="` + id + `" data-type="NodeAttributeView" data-av-id="` + databaseID + `" data-av-type="table"></div>`}, nil)
	k.Flush()
	return id
}

// BindRow adds a row that is bound to a block, and gives the row's id.
func (k *Kernel) BindRow(databaseID, blockID string) string {
	k.t.Helper()
	id := document.NewID(time.Now())
	k.Call("/api/av/addAttributeViewBlocks", Args{"avID": databaseID, "srcs": []Args{{"id": blockID, "itemID": id, "isDetached": false}}}, nil)
	k.Flush()
	return id
}

// StoredDatabase reads a database as it is stored.
func (k *Kernel) StoredDatabase(id string) *database.Database {
	k.t.Helper()
	var reply struct {
		Database *database.Database `json:"av"`
	}
	k.Call("/api/av/getAttributeView", Args{"id": id}, &reply)
	return reply.Database
}
