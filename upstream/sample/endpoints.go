package sample

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// endpoint gives a reply's data.
type endpoint func(*Workspace, *http.Request) (any, error)

// endpoints is everything that the sample answers. A new row needs a
// conformance test, which holds it to the real kernel.
var endpoints = map[string]endpoint{
	"/api/system/version":       bare(func(*Workspace) (any, error) { return Version, nil }),
	"/api/system/currentTime":   bare(func(*Workspace) (any, error) { return time.Now().UnixMilli(), nil }),
	"/api/system/bootProgress":  fixed(`{"details": "v` + Version + ` Finishing boot...", "progress": 100}`),
	"/api/system/getConf":       fixed(`{"conf": {"readonly": false, "fileTree": {"allowCreateDeeper": false}}}`),
	"/api/ui/reloadProtyle":     fixed("null"),
	"/api/ui/reloadFiletree":    fixed("null"),
	"/api/notification/pushMsg": fixed(`{"id": "notice0"}`),
	"/api/template/renderSprig": call((*Workspace).renderSprig, "template"),

	"/api/sqlite/flushTransaction": bare(func(w *Workspace) (any, error) { return nil, w.flush() }),
	"/api/query/sql":               unlocked((*Workspace).querySQL),

	"/api/notebook/lsNotebooks":     bare((*Workspace).lsNotebooks),
	"/api/notebook/createNotebook":  call((*Workspace).createNotebook, "name"),
	"/api/notebook/removeNotebook":  call((*Workspace).removeNotebook, "notebook"),
	"/api/notebook/renameNotebook":  call((*Workspace).renameNotebook, "notebook", "name"),
	"/api/notebook/openNotebook":    call((*Workspace).openNotebook, "notebook"),
	"/api/notebook/closeNotebook":   call((*Workspace).closeNotebook, "notebook"),
	"/api/notebook/getNotebookConf": call((*Workspace).getNotebookConf, "notebook"),
	"/api/notebook/setNotebookConf": call((*Workspace).setNotebookConf, "notebook", "conf"),

	"/api/filetree/createDocWithMd": call((*Workspace).createDocWithMd, "notebook", "path", "markdown"),
	"/api/filetree/createDoc":       call((*Workspace).createDocAtPath, "notebook", "path", "title", "md"),
	"/api/filetree/createDailyNote": call((*Workspace).createDailyNote, "notebook"),
	"/api/filetree/renameDoc":       call((*Workspace).renameDoc, "notebook", "path", "title"),
	"/api/filetree/renameDocByID":   call((*Workspace).renameDoc, "id", "title"),
	"/api/filetree/removeDoc":       call((*Workspace).removeDoc, "notebook", "path"),
	"/api/filetree/removeDocByID":   call((*Workspace).removeDoc, "id"),
	"/api/filetree/moveDocs":        call((*Workspace).moveDocs, "fromPaths", "toNotebook", "toPath"),
	"/api/filetree/moveDocsByID":    call((*Workspace).moveDocsByID, "fromIDs", "toID"),
	"/api/filetree/getPathByID":     call((*Workspace).getPathByID, "id"),
	"/api/filetree/getHPathByID":    call((*Workspace).getHPath, "id"),
	"/api/filetree/getHPathByPath":  call((*Workspace).getHPath, "notebook", "path"),
	"/api/filetree/getIDsByHPath":   call((*Workspace).getIDsByHPath, "notebook", "path"),
	"/api/filetree/listDocsByPath":  call((*Workspace).listDocsByPath, "notebook", "path"),
	"/api/filetree/changeSort":      fixed("null"), // documents stay in the order of their creation
	"/api/filetree/searchDocs":      call((*Workspace).searchDocs, "k"),
	"/api/filetree/upsertIndexes":   fixed("null"),

	"/api/transactions": call((*Workspace).transactions, "transactions", "reqId"),

	"/api/block/insertBlock":          call(single((*Workspace).insertBlock), "data", "dataType"),
	"/api/block/appendBlock":          call(single((*Workspace).appendBlock), "data", "dataType", "parentID"),
	"/api/block/appendDailyNoteBlock": call(single((*Workspace).appendDailyNoteBlock), "data", "dataType", "notebook"),
	"/api/block/updateBlock":          call(single((*Workspace).updateBlock), "data", "dataType", "id"),
	"/api/block/deleteBlock":          call(single((*Workspace).deleteBlock), "id"),
	"/api/block/getBlockKramdown":     call((*Workspace).getBlockKramdown, "id"),
	"/api/block/getBlockKramdowns":    call((*Workspace).getBlockKramdowns, "ids"),
	"/api/block/getBlockDOM":          call((*Workspace).getBlockDOM, "id"),
	"/api/block/getBlockDOMs":         call((*Workspace).getBlockDOMs, "ids"),
	"/api/block/getChildBlocks":       call((*Workspace).getChildBlocks, "id"),
	"/api/block/checkBlockExist":      call((*Workspace).checkBlockExist, "id"),
	"/api/block/checkBlocksExist":     call((*Workspace).checkBlocksExist, "ids"),

	"/api/attr/getBlockAttrs": call((*Workspace).getBlockAttrs, "id"),
	"/api/attr/setBlockAttrs": call((*Workspace).setBlockAttrs, "id", "attrs"),

	"/api/av/getAttributeView":                            call((*Workspace).getAttributeView, "id"),
	"/api/av/renderAttributeView":                         call((*Workspace).renderAttributeView, "id"),
	"/api/av/getMirrorDatabaseBlocks":                     call((*Workspace).getMirrorDatabaseBlocks, "avID"),
	"/api/av/addAttributeViewKey":                         call(inDatabase((*Workspace).addColumn), "keyID", "keyName", "keyType", "keyIcon", "previousKeyID"),
	"/api/av/addAttributeViewBlocks":                      call(inDatabase((*Workspace).addRows), "srcs"),
	"/api/av/removeAttributeViewBlocks":                   call(inDatabase((*Workspace).removeRows), "srcIDs"),
	"/api/av/batchSetAttributeViewBlockAttrs":             call(inDatabase((*Workspace).setCells), "values"),
	"/api/av/appendAttributeViewDetachedBlocksWithValues": call(inDatabase((*Workspace).appendRows), "blocksValues"),

	"/api/bookmark/getBookmark": bare((*Workspace).getBookmark),

	"/api/export/exportMdContent": call((*Workspace).exportMdContent, "id"),

	"/api/asset/upload": (*Workspace).upload,
	"/api/file/getFile": call((*Workspace).getFile, "path"),
	"/api/file/readDir": call((*Workspace).readDir, "path"),
	"/api/file/putFile": (*Workspace).putFile,

	"/api/repo/initRepoKey":      bare((*Workspace).initRepoKey),
	"/api/repo/createSnapshot":   call((*Workspace).createSnapshot, "memo"),
	"/api/repo/getRepoSnapshots": call((*Workspace).getRepoSnapshots, "page"),
	"/api/repo/checkoutRepo":     call((*Workspace).checkoutRepo, "id"),
}

// fixed always answers with the same JSON.
func fixed(data string) endpoint {
	return func(*Workspace, *http.Request) (any, error) { return jsontext.Value(data), nil }
}

// bare runs a handler that takes no arguments, with the workspace locked.
func bare(handle func(*Workspace) (any, error)) endpoint {
	return func(w *Workspace, _ *http.Request) (any, error) {
		if err := w.catchUp(); err != nil {
			return nil, err
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		return handle(w)
	}
}

// call runs a handler on its decoded arguments, with the workspace locked.
func call[Args any](handle func(*Workspace, Args) (any, error), required ...string) endpoint {
	return unlocked(func(w *Workspace, _ context.Context, args Args) (any, error) {
		return bare(func(w *Workspace) (any, error) { return handle(w, args) })(w, nil)
	}, required...)
}

// unlocked decodes the arguments. One that is missing or of the wrong type
// makes the kernel panic, which its callers see as success with null data.
func unlocked[Args any](handle func(*Workspace, context.Context, Args) (any, error), required ...string) endpoint {
	return func(w *Workspace, r *http.Request) (any, error) {
		var present map[string]any
		body, err := jsontext.NewDecoder(r.Body, lenient).ReadValue()
		if err == nil {
			err = json.Unmarshal(body, &present, lenient)
		}
		if err != nil {
			return nil, refuse("Parses request [%s] failed: %v", r.URL.Path, err)
		}
		for _, name := range required {
			if present[name] == nil {
				return nil, nil
			}
		}
		var args Args
		if err := json.Unmarshal(body, &args, lenient); errors.Is(err, errMalformedID) {
			return nil, errMalformedID
		} else if err != nil {
			return nil, nil
		}
		return handle(w, r.Context(), args)
	}
}
