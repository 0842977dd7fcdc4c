package proxy

import (
	"slices"

	"gatewayd/audit"
)

// writingRows are the rows that compile to plans, apart from those of databases.
func writingRows() []*Endpoint {
	return slices.Concat(blockWritingRows(), documentWritingRows(), workspaceWritingRows())
}

func blockWritingRows() []*Endpoint {
	const attributeNote = "Only SiYuan's own names and `custom-*`. One that ties the block to a database or a deck needs RWD on every notebook."
	replacing := Rule{Note: "A block sent without its id keeps its attributes, and an item its sub-items. Several blocks in place of one are a 400."}
	retagging := Rule{Every: audit.Write, Note: "Locked documents keep the tag, and `msg` names them."}
	return []*Endpoint{
		writeRow("/api/block/insertBlock", editOne[*insertion], Rule{}),
		writeRow("/api/block/prependBlock", editOne[*prepending], Rule{}),
		writeRow("/api/block/appendBlock", editOne[*appending], Rule{}),
		writeRow("/api/block/updateBlock", editOne[*replacement], replacing),
		writeRow("/api/block/batchInsertBlock", editBatch[*insertion], Rule{}),
		writeRow("/api/block/batchPrependBlock", editBatch[*prepending], Rule{}),
		writeRow("/api/block/batchAppendBlock", editBatch[*appending], Rule{}),
		writeRow("/api/block/batchUpdateBlock", editBatch[*replacement], replacing),
		writeRow("/api/block/prependDailyNoteBlock", addToDailyNote(true), Rule{}),
		writeRow("/api/block/appendDailyNoteBlock", addToDailyNote(false), Rule{}),
		writeRow("/api/block/updateTaskListItemMarker", editOne[*taskMarker], Rule{}),
		writeRow("/api/block/batchUpdateTaskListItemMarker", markTasks, Rule{}),
		writeRow("/api/block/deleteBlock", editOne[*deletion], Rule{Note: "Answers once the block is gone."}),
		writeRow("/api/block/moveBlock", moveBlock, Rule{}),
		writeRow("/api/block/foldBlock", foldBlock(true), Rule{}),
		writeRow("/api/block/unfoldBlock", foldBlock(false), Rule{}),
		writeRow("/api/block/transferBlockRef", transferRefs, Rule{Note: "Without `refIDs` it needs W on every notebook."}),
		writeRow("/api/attr/setBlockAttrs", setAttributes, Rule{Note: attributeNote}),
		writeRow("/api/attr/batchSetBlockAttrs", setAttributesOfAll, Rule{Note: attributeNote}),
		writeRow("/api/tag/renameTag", renameTag, retagging),
		writeRow("/api/tag/removeTag", removeTag, retagging),
	}
}

func documentWritingRows() []*Endpoint {
	return []*Endpoint{
		writeRow("/api/filetree/createDocWithMd", createDocument, Rule{Note: "`id` must be unused. A storage path as `path` is a 400."}),
		writeRow("/api/filetree/createDailyNote", createDailyNote, Rule{}),
		writeRow("/api/filetree/duplicateDoc", duplicateDocument, Rule{Note: "It also needs W on the parent."}),
		writeRow("/api/filetree/renameDoc", renameDocument[*renameByPath], Rule{}),
		writeRow("/api/filetree/renameDocByID", renameDocument[*renameByID], Rule{}),
		writeRow("/api/filetree/removeDoc", removeDocuments[removeByPath], Rule{}),
		writeRow("/api/filetree/removeDocByID", removeDocuments[removeByID], Rule{}),
		writeRow("/api/filetree/removeDocs", removeDocuments[removeByPaths], Rule{}),
		writeRow("/api/filetree/moveDocs", moveDocumentsByPath, Rule{}),
		writeRow("/api/filetree/moveDocsByID", moveDocumentsByID, Rule{}),
	}
}

// workspaceWritingRows cannot be undone.
func workspaceWritingRows() []*Endpoint {
	guide := Rule{Note: "A user guide also needs D, since SiYuan wipes it."}
	return []*Endpoint{
		writeRow("/api/notebook/setNotebookConf", setNotebookConf, Rule{
			Note: "A new daily-note template, a save path that queries, or another notebook to save to needs RWD on every notebook."}),
		writeRow("/api/notebook/renameNotebook", renameNotebook, Rule{}),
		writeRow("/api/notebook/openNotebook", planOpening, guide),
		writeRow("/api/notebook/closeNotebook", planClosing, guide),
		writeRow("/api/notebook/removeNotebook", removeNotebook, Rule{}),

		writeRow("/api/repo/createSnapshot", createSnapshot, Rule{Any: audit.Read}),
		writeRow("/api/repo/tagSnapshot", tagSnapshot[snapshotTagging], Rule{Every: audit.Write}),
		writeRow("/api/repo/removeRepoTagSnapshot", tagSnapshot[snapshotTag], Rule{Every: audit.Destructive}),
		writeRow("/api/repo/checkoutRepo", rollBack, Rule{Every: audit.Destructive, Note: "An unknown snapshot is an error. Code 0 means started."}),

		writeRow("/api/asset/upload", uploadAssets, Rule{Any: audit.Write, Note: "Only to the shared assets folder, and always under a new name."}),
	}
}
