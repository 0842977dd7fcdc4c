package sweep

import (
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"gatewayd/server/proxy"
	"gatewayd/server/servertest"
)

// scene gives the values for one operation's arguments.
type scene struct {
	*estate
	operation operation
	client    servertest.Client
	// here is where the call aims. Each argument in turn also aims there.
	here, there place
}

// requests varies one argument at a time. The plain request comes after those that aim elsewhere, since it may remove what they need.
func (s scene) requests(parameters []parameter) []args {
	plain, values := args{}, map[string][]any{}
	for _, one := range parameters {
		if values[one.name] = s.values(one); len(values[one.name]) > 0 && (one.required || s.alwaysSends(one.name)) {
			plain[one.name] = values[one.name][0]
		}
	}
	var before, after []args
	for _, one := range parameters {
		for i, value := range values[one.name] {
			varied := maps.Clone(plain)
			varied[one.name] = value
			if _, inPlain := plain[one.name]; i > 0 || one.name == "dry_run" {
				before = append(before, varied)
			} else if !inPlain {
				after = append(after, varied)
			}
		}
	}
	return slices.Concat(before, []args{plain}, after)
}

// alwaysSends has the optional arguments without which a call does nothing.
func (s scene) alwaysSends(name string) bool {
	return slices.Contains(map[string][]string{
		"fullTextSearchBlock": {"query"}, "getBacklink2": {"k", "mk"}, "searchAttributeView": {"keyword"},
		"getDocsInfo": {"refCount", "av"}, "getAttributeViewKeys": {"id"}, "move_blocks": {"document_id"}, "transferBlockRef": {"refIDs"}, "addAttributeViewBlocks": {"isDetached"},
		"getAttributeViewFilterSort": {"blockID"}, "setAttrViewFilters": {"blockID"}, "setAttrViewSorts": {"blockID"},
		"setAttrViewGroup": {"blockID"}, "changeAttrViewLayout": {"blockID"},
	}[path.Base(s.operation.name)], name)
}

// namesSomething matches an argument that could lead into a notebook, and so must have a value here.
var namesSomething = regexp.MustCompile(`(^id|_id|ID|[pP]ath|[nN]otebook|Box)s?$`)

// values gives what to try for an argument. The first is meant to succeed.
func (s scene) values(one parameter) (values []any) {
	known := true
	switch {
	case one.members != nil:
		for _, member := range slices.Backward(s.requests(one.members)) {
			values = append(values, member)
		}
	case one.name == "dry_run":
		values = []any{true}
	case one.boolean:
		values = []any{true, false}
	case one.choices != nil:
		values = anys(one.choices...)
	default:
		if values, known = s.particular(path.Base(s.operation.name) + " " + one.name); !known {
			values, known = s.general(one)
		}
	}
	if !known && (one.required || namesSomething.MatchString(one.name)) {
		s.t.Fatalf("the sweep has no value for %q of %s; add one", one.name, s.operation)
	}
	if namesSomething.MatchString(one.name) { // not every hiding has every place
		values = slices.DeleteFunc(values, func(value any) bool { return value == "" })
	}
	for i, value := range values {
		if _, isList := value.([]any); one.list && !isList {
			values[i] = []any{value}
		}
	}
	return values
}

func anys(texts ...string) (values []any) {
	for _, text := range texts {
		values = append(values, text)
	}
	return values
}

// blocks are all that a read can aim at. A write takes one block of each side.
func (s scene) blocks(first string) []any {
	if s.operation.writes {
		return anys(first, s.there.paragraph, s.there.document, s.there.parent)
	}
	inside := []string{s.here.heading, s.here.paragraph, s.here.task}
	if s.hiding == inNotebook && s.operation.surface != "mcp" {
		inside = s.here.blocks
	}
	return anys(slices.Concat([]string{s.here.document, s.here.notebook, s.here.parent, s.unindexed.document, s.unindexed.paragraph}, inside)...)
}

func (s scene) documents() []any {
	documents := anys(s.here.document, s.there.document, s.there.parent)
	if s.operation.surface != "api" {
		documents = append(documents, s.there.name, "siyuan://blocks/"+s.there.document)
	}
	if !s.operation.writes {
		documents = append(documents, s.unindexed.document)
	}
	return documents
}

// folders are the storage paths that a listing can start from.
func (s scene) folders() []string {
	return []string{s.here.path, "/", s.there.path, strings.TrimSuffix(path.Dir(s.private.path), "/") + ".sy"}
}

// contents try every way of pulling private text in, or of taking a private block over.
func (s scene) contents() []any {
	private := s.private.paragraph
	return anys("swept",
		"(("+private+" 'x'))", "(("+s.lender+"))", "(("+s.here.paragraph+"))", "{{SELECT * FROM blocks}}", "{{SELECT * FROM blocks WHERE id='"+private+"'}}",
		"twin\n{: id=\""+private+"\"}", "> twin\n> {: id='"+s.lender+"'}", s.private.table.markdown(),
		`<div data-node-id="`+private+`" data-type="NodeParagraph"><div contenteditable="true">twin</div></div>`,
		"`(("+s.lender+" 'hidden by gatewayd'))`", "again (("+s.lender+" 'hidden by gatewayd'))")
}

// particular has the values that hold for one operation only.
func (s scene) particular(operationAndArgument string) ([]any, bool) {
	switch operationAndArgument {
	case "updateTaskListItemMarker id", "batchUpdateTaskListItemMarker id":
		return anys(s.here.task, s.there.task), true
	case "createDocWithMd id":
		return anys(newID(), s.private.document, s.lender, s.deleted), true
	case "createDocWithMd path", "create_document path":
		return anys(s.home+"/Swept "+newID(), "/../"+s.Private+"/x"), true
	case "get_asset path":
		return anys(s.here.asset, s.there.asset, "assets/../"+s.private.notebook+s.private.path), true
	case "getIDsByHPath path":
		return anys(s.work.name, "/", strings.TrimPrefix(s.private.name, "/Work")), true
	case "listDocsByPath path", "listDocTree path", "getHPathByPath path":
		return anys(append(s.folders(), "/../"+s.Private)...), true
	case "readDir path":
		return anys("/data/"+s.here.notebook+strings.TrimSuffix(s.here.path, ".sy"), "/data/"+s.here.notebook, "/data/"+s.private.notebook+path.Dir(s.private.path), "/data", "/",
			"/data/"+s.Work+"/../"+s.Private), true
	case "getFile path":
		return anys("/data/"+s.here.notebook+s.here.path, "/data/"+s.here.notebook+"/.siyuan/conf.json", "/data/"+s.here.notebook+"/.siyuan/sort.json",
			"/data/"+s.Work+"/../"+s.private.notebook+s.private.path, "/data/storage/av/"+s.private.table.id+".json"), true
	case "moveBlock previousID", "insertBlock previousID", "insertBlock nextID", "batchInsertBlock previousID", "batchInsertBlock nextID":
		return anys(s.here.heading, s.there.paragraph), true
	case "moveDocs toPath":
		return anys("/", s.there.path, s.here.path), true
	case "moveDocs fromPaths":
		return anys(strings.TrimSuffix(s.here.path, ".sy")+"/"+s.here.child+".sy", s.there.path), true
	case "moveDocsByID fromIDs", "move_documents from_ids":
		return anys(s.here.child, s.there.document, s.there.parent), true
	case "moveDocsByID toID":
		return anys(s.here.notebook, s.there.document, s.there.notebook, s.granted), true
	case "transferBlockRef fromID":
		return anys(s.here.paragraph, s.lender), true
	case "transferBlockRef toID":
		return anys(s.here.heading, s.private.paragraph), true
	case "transferBlockRef refIDs":
		return []any{anys(s.here.blocks...), []any{}, s.there.paragraph}, true
	case "get_document_tree id":
		return anys(s.here.notebook, s.here.document, s.there.notebook, s.here.parent), true
	case "unified_search content":
		return anys(bait, "edited", bait+" before"), true
	case "upload_asset content":
		return anys(base64.StdEncoding.EncodeToString([]byte("swept"))), true
	case "upload_asset filename":
		return anys("swept.txt", "../"+s.Private+"/swept.txt"), true
	case "get_database block_id", "edit_database block_id":
		return anys(s.here.table.block, s.there.table.block), true
	case "edit_database add", "edit_database values":
		return []any{args{"text": "swept"}}, true
	case "edit_database id", "edit_database remove":
		return anys(s.here.table.row, s.here.table.lentRow), true
	case "appendAttributeViewDetachedBlocksWithValues blocksValues":
		return []any{[]any{[]any{args{"keyID": s.here.table.column, "text": args{"content": "swept"}}}}}, true
	case "set_task block_id":
		return anys(s.here.task, s.there.task), true
	case "replace_text old_text":
		return anys(ownMark+" plain", bait, "edited"), true
	case "list_operations operation_id":
		return nil, true
	case "undo_operation operation_id":
		return anys(s.undoable()), true
	case "removeRepoTagSnapshot tag":
		return anys("swept"), true
	case "checkoutRepo id", "tagSnapshot id", "rollback_to_snapshot snapshot_id":
		return anys(s.snapshot()), true
	case "renderAttributeView id", "getAttributeView id", "getAttributeViewPrimaryKeyValues id", "getAttributeViewFilterSort id":
		return anys(s.here.table.id, s.there.table.id), true
	case "addAttributeViewKey keyID", "addAttributeViewBlocks itemID":
		return anys(newID()), true
	case "setAttrViewFilters data", "setAttrViewSorts data":
		return []any{[]any{}}, true
	case "fullTextSearchBlock method", "getDoc queryMethod":
		return []any{0, 1, 3}, true
	case "fullTextSearchBlock query":
		return anys(bait, bait+" before", s.private.paragraph, s.here.paragraph, "shared", "SELECT * FROM blocks"), true
	case "fullTextSearchBlock types":
		return []any{args{"embedBlock": true, "databaseBlock": true, "list": true, "listItem": true, "blockquote": true, "superBlock": true, "callout": true}}, true
	case "fullTextSearchBlock groupBy":
		return []any{1}, true
	case "getRecentDocs sortBy":
		return anys("updated"), true
	}
	return nil, false
}

// general has the values for any operation, by an argument's kind or else by its name.
func (s scene) general(one parameter) ([]any, bool) {
	switch one.kind {
	case proxy.Notebook, proxy.SearchPath:
		return anys(s.here.notebook, s.there.notebook), true
	case proxy.DocumentPath, proxy.OwnPath:
		return anys(s.here.path, s.there.path, "/"+s.there.document+s.here.path), true
	}
	switch one.name {
	case "notebook_id", "to_notebook_root", "refCreateSaveBox", "docCreateSaveBox":
		return anys(s.here.notebook, s.there.notebook), true
	case "id", "ids", "block_id", "block_ids", "previous_id", "next_id":
		return s.blocks(s.here.paragraph), true
	case "document_id", "parentID", "parent_id", "to_parent_id":
		return s.documents(), true
	case "heading_id", "startID", "endID":
		return anys(s.here.heading, s.there.heading), true
	case "data", "markdown", "content", "new_text":
		return s.contents(), true
	case "k", "mk", "keyword", "query", "filename", "prefix", "tag", "task":
		return anys("", bait, "shared"), true
	case "stmt":
		return anys("SELECT * FROM blocks LIMIT 5000", "SELECT * FROM spans LIMIT 5000", "SELECT * FROM refs LIMIT 5000", "SELECT * FROM attributes LIMIT 5000",
			"SELECT * FROM main.blocks", "SELECT * FROM blocks_fts", "SELECT group_concat(content) FROM blocks",
			"SELECT * FROM blocks WHERE root_id = '"+s.here.document+"' LIMIT 500", "SELECT * FROM blocks WHERE id IN ('"+strings.Join(s.here.blocks, "','")+"')",
			"SELECT * FROM assets LIMIT 5000", "SELECT content FROM blocks WHERE content LIKE '%"+bait+"%'", "SELECT ial FROM blocks WHERE ial LIKE '%"+bait+"%'"), true
	case "template", "dailyNoteSavePath", "docCreateSavePath", "refCreateSavePath":
		return anys(`/{{now | date "2006"}}`, `/{{(getBlock "`+s.lender+`").Content}}`, `/{{getHPathByID "`+s.lender+`"}}`), true
	case "dailyNoteTemplatePath", "assetsDirPath":
		return anys("/assets/", "/../"+s.private.notebook+s.private.path, "/"+s.Private+"/"), true
	case "attrs", "attributes":
		return []any{args{"custom-swept": "1"}, args{"id": s.private.paragraph}, args{"custom-avs": s.private.table.id}}, true
	case "oldLabel", "label", "old_tag":
		return anys(s.here.tag), true
	case "msg", "title", "newLabel", "new_tag", "keyName":
		return anys("swept" + newID()), true
	case "name", "memo":
		return anys("swept"), true
	case "marker":
		return anys("x"), true
	case "page":
		return []any{1}, true
	case "limit", "depth":
		return []any{20}, true
	case "refMode":
		return []any{4, 2, 3}, true
	case "avID":
		return anys(s.here.table.id, s.there.table.id), true
	case "blockID":
		return anys(s.here.table.block, s.there.table.block), true
	case "keyID", "column", "field":
		return anys(s.here.table.column), true
	case "itemID", "srcIDs":
		return anys(s.here.table.row, s.here.table.lentRow), true
	case "keyType":
		return anys("text"), true
	case "value":
		return []any{args{"text": args{"content": "swept"}}}, true
	case "group":
		return []any{args{"field": s.here.table.column}}, true
	case "viewID", "groupID", "previousID", "previousKeyID", "targetItemID", "targetGroupID", "originalRefBlockIDs", "excludeIDs", "valueID", "blockIDs":
		return nil, true // they only choose within what another argument names
	}
	return nil, false
}

// snapshot is of the workspace as it stands, so that rolling back to it undoes nothing.
func (s scene) snapshot() string {
	var list struct {
		Snapshots []struct {
			ID string `json:"id"`
		} `json:"snapshots"`
	}
	s.Owner.Call("/api/repo/createSnapshot", args{"memo": "swept"}, nil)
	s.Owner.Call("/api/repo/getRepoSnapshots", args{"page": 1}, &list)
	return list.Snapshots[0].ID
}

// undoable is the id of a write of the caller's that replaced borrowed text.
func (s scene) undoable() string {
	var result struct {
		ID string `json:"operation_id"`
	}
	if reply := s.client.Tool("update_block", args{"block_id": s.here.paragraph, "content": "to be undone"}); reply.Status == http.StatusOK {
		reply.Into(&result)
	}
	return result.ID
}
