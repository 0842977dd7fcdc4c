package proxy

import (
	"slices"

	"gatewayd/audit"
)

// Notes that several rows share. In the manual, "restricted" is a caller from whom some notebook is hidden.
const (
	hidesAnchors  = "Restricted: borrowed text is hidden."
	scoped        = "Restricted: answered from the readable notebooks, before the limit."
	existenceNote = "A block that you cannot read does not exist."
)

// Endpoints lists all that /api offers. A path that is not here is refused.
func Endpoints() []*Endpoint {
	return slices.Concat(systemRows(), notebookRows(), documentRows(), blockReadingRows(), writingRows(), searchRows(), fileRows(), databaseRows())
}

func systemRows() []*Endpoint {
	return []*Endpoint{
		row("/api/system/version", passThrough[ignoredFields], Rule{Open: true, AllowsGet: true}),
		row("/api/system/bootProgress", passThrough[ignoredFields], Rule{Open: true, AllowsGet: true, Note: "503 until SiYuan has booted."}),
		row("/api/system/currentTime", passThrough[ignoredFields], Rule{Open: true}),
		row("/api/notification/pushMsg", showNotice, Rule{Open: true}),
		row("/api/notification/pushErrMsg", showNotice, Rule{Open: true}),
		row("/api/sqlite/flushTransaction", passThrough[ignoredFields], Rule{Open: true, readsIndex: true}),
		row("/api/template/renderSprig", passThrough[sprigTemplate], Rule{Open: true,
			Note: "A template that does more than format dates and text needs RWD on every notebook."}),

		row("/api/repo/getRepoSnapshots", ifRestricted(listSnapshots[snapshotPage]), Rule{Any: audit.Read, Note: "Restricted: no file counts and no device."}),
		row("/api/repo/getRepoTagSnapshots", ifRestricted(listSnapshots[ignoredFields]), Rule{Any: audit.Read, Note: "Restricted: no file counts and no device."}),
	}
}

func notebookRows() []*Endpoint {
	return []*Endpoint{
		row("/api/notebook/lsNotebooks", listNotebooks, Rule{Open: true, Note: "An unreadable notebook has only `id`, `name` and `closed`."}),
		row("/api/notebook/getNotebookConf", passThrough[readsNotebook], Rule{}),
		row("/api/notebook/getNotebookInfo", getNotebookInfo, Rule{Note: "With page rules: no size and no time of change."}),
	}
}

func documentRows() []*Endpoint {
	return []*Endpoint{
		row("/api/filetree/getPathByID", passThrough[readsBlock], Rule{}),
		row("/api/filetree/getHPathByID", passThrough[readsBlock], Rule{}),
		row("/api/filetree/getFullHPathByID", passThrough[readsBlock], Rule{}),
		row("/api/filetree/getHPathByPath", passThrough[folder], Rule{}),
		row("/api/filetree/getHPathsByPaths", passThrough[storagePaths], Rule{}),
		row("/api/filetree/getIDsByHPath", findByTitlePath, Rule{}),
		row("/api/filetree/listDocTree", listDocumentTree, Rule{}),
		row("/api/filetree/listDocsByPath", ifRestricted(listDocuments), Rule{Note: "Restricted: `count` has only readable refs, and cannot be sorted by."}),
		row("/api/filetree/getDoc", ifRestricted(getEditorView), Rule{Note: hidesAnchors + " `query` highlights nothing."}),
		row("/api/outline/getDocOutline", ifRestricted(getOutline), Rule{Note: hidesAnchors}),
		row("/api/export/exportMdContent", ifRestricted(exportMarkdown), Rule{readsIndex: true,
			Note: "Restricted: the document's own text, with nothing expanded. Only `yfm`, `addTitle` and `refMode` 2 and 3 change it."}),
		row("/api/export/preview", passThrough[readsBlock], readsEverywhere("/api/export/exportMdContent")),
		row("/api/lute/copyStdMarkdown", passThrough[markdownCopy], readsEverywhere("/api/export/exportMdContent")),
	}
}

func blockReadingRows() []*Endpoint {
	return []*Endpoint{
		row("/api/block/getBlockKramdown", ifRestricted(getKramdown), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockKramdowns", ifRestricted(getKramdowns), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockDOM", ifRestricted(getDOM), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockDOMs", ifRestricted(getDOMs), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockDOMWithEmbed", passThrough[readsBlock], readsEverywhere("/api/block/getBlockDOM")),
		row("/api/block/getBlockDOMsWithEmbed", passThrough[readsBlocks], readsEverywhere("/api/block/getBlockDOMs")),
		row("/api/block/getChildBlocks", ifRestricted(getChildren[readsBlock]), Rule{Note: hidesAnchors}),
		row("/api/block/getTailChildBlocks", ifRestricted(getChildren[lastChildren]), Rule{Note: hidesAnchors}),
		row("/api/block/getHeadingChildrenIDs", passThrough[readsBlock], Rule{}),
		row("/api/block/getHeadingChildrenDOM", ifRestricted(getSectionDOM), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockBreadcrumb", ifRestricted(getBreadcrumb), Rule{Note: hidesAnchors}),
		row("/api/block/getRefText", ifRestricted(getRefText), Rule{Note: hidesAnchors}),
		row("/api/block/getBlockInfo", passThrough[readsBlock], Rule{}),
		row("/api/block/getDocInfo", ifRestricted(getDocumentInfo), Rule{readsIndex: true, Note: "Restricted: only readable refs, and no databases."}),
		row("/api/block/getDocsInfo", ifRestricted(getDocumentsInfo), Rule{readsIndex: true, Note: "Restricted: only readable refs, and no databases."}),
		row("/api/block/getBlockTreeInfos", passThrough[readsBlocks], Rule{}),
		row("/api/block/getBlockSiblingID", passThrough[readsBlock], Rule{}),
		row("/api/block/checkBlockExist", ifRestricted(checkExistence), Rule{Any: audit.Read, Note: existenceNote}),
		row("/api/block/checkBlocksExist", ifRestricted(checkExistenceOfAll), Rule{Any: audit.Read, Note: existenceNote}),
		row("/api/attr/getBlockAttrs", ifRestricted(getAttributes), Rule{Note: hidesAnchors}),
		row("/api/attr/batchGetBlockAttrs", ifRestricted(getAttributesOfAll), Rule{Note: hidesAnchors}),
	}
}

func searchRows() []*Endpoint {
	listing := Rule{Any: audit.Read, readsIndex: true, Note: scoped}
	return []*Endpoint{
		row("/api/query/sql", querySQL, Rule{Any: audit.Read, Note: "One SELECT, as if the unreadable notebooks did not exist."}),
		row("/api/search/fullTextSearchBlock", searchBlocks, Rule{Any: audit.Read, readsIndex: true, Note: scoped + " Method 2 is refused. `partial: true` ranks partial matches when no block holds all the keywords."}),
		row("/api/filetree/searchDocs", ifRestricted(searchDocuments), listing),
		row("/api/block/getRecentUpdatedBlocks", ifRestricted(getRecentBlocks), listing),
		row("/api/storage/getRecentDocs", ifRestricted(getRecentDocuments), Rule{Any: audit.Read, readsIndex: true, Note: "Restricted: only readable documents."}),
		row("/api/bookmark/getBookmark", ifRestricted(getBookmarks), listing),
		row("/api/attr/getBookmarkLabels", passThrough[ignoredFields], readsEverywhere("/api/bookmark/getBookmark")),
		row("/api/ref/getBacklink2", ifRestricted(getBacklinks), Rule{readsIndex: true, Note: scoped + " Any match of a title, name or anchor is a mention."}),
		row("/api/tag/getTag", getTags, Rule{Any: audit.Read, Note: "All tags of the readable notebooks. The owner's sort setting stays as it is."}),
	}
}

func fileRows() []*Endpoint {
	return []*Endpoint{
		row("/api/file/getFile", getFile, Rule{Note: "Only under `/data/<notebook id>/`. " + hidesAnchors}),
		row("/api/file/readDir", ifRestricted(readFolder), Rule{Note: "Only under `/data/<notebook id>/`. Under rules on pages, only documents that you may know of."}),
	}
}

// readsEverywhere is the rule of an endpoint whose reply cannot be kept to what the caller may read.
func readsEverywhere(narrower string) Rule {
	return Rule{Every: audit.Read, Narrower: narrower, readsIndex: true}
}
