package proxy

import (
	"errors"
	"slices"

	"gatewayd/deploy/compat"
	"gatewayd/server/problem"
)

// Refusal is a group of SiYuan's endpoints that no permission opens.
type Refusal struct {
	Paths        []string
	Why, Instead string
}

const askOwner = "ask the owner to do it in SiYuan"

// Refusals explains the endpoints that scripts are most likely to miss. All others outside the table are refused too.
func Refusals() []Refusal { return refusals }

var refusals = []Refusal{
	{[]string{"/api/system/getConf", "/api/system/getWorkspaces", "/api/system/exit", "/api/system/logoutAuth", "/api/repo/initRepoKey"},
		"it shows or changes SiYuan's own settings and secrets", askOwner},
	{[]string{"/api/notebook/createNotebook", "/api/notebook/createEncryptedNotebook"},
		"a new notebook has no permissions yet", askOwner},
	{[]string{"/api/network/forwardProxy", "/api/convert/pandoc"},
		"it makes SiYuan send requests or run a program", "do that in your own script"},
	{[]string{"/api/import/importStdMd", "/api/asset/insertLocalAssets"},
		"it reads any file of SiYuan's machine", "use /api/filetree/createDocWithMd or /api/asset/upload"},
	{[]string{"/api/transactions"},
		"its operations can reach any block or database", "use /api/block/insertBlock, updateBlock, moveBlock and deleteBlock"},
	{[]string{"/api/file/putFile", "/api/file/removeFile", "/api/file/renameFile"},
		"it changes workspace files behind SiYuan's index", "use /api/asset/upload, or the calls under /api/filetree"},
	{[]string{"/api/template/render"},
		"it renders any file of the workspace, with functions that query every notebook", "use /api/template/renderSprig"},
	{[]string{"/api/export/exportMd", "/api/export/exportSY", "/api/export/exportResources", "/api/repo/getRepoFile"},
		"its files can hold any notebook", "use /api/export/exportMdContent or /api/file/getFile"},
	{[]string{"/api/search/searchEmbedBlock", "/api/search/getEmbedBlock", "/api/search/fullTextSearchAssetContent", "/api/search/searchRefBlock"},
		"it cannot be kept within notebooks", "use /api/query/sql or /api/search/fullTextSearchBlock"},
	{[]string{"/api/search/findReplace"},
		"it rewrites blocks without showing what it stores", "use /api/search/fullTextSearchBlock and /api/block/updateBlock"},
	{[]string{"/api/ref/getBacklink", "/api/ref/getBacklinkDoc", "/api/ref/getBackmentionDoc"},
		"its reply mixes the text of several notebooks", "use /api/ref/getBacklink2 and /api/block/getBlockKramdown"},
	{[]string{"/api/filetree/createDoc"},
		"its path can take over the id of any document", "use /api/filetree/createDocWithMd"},
	{[]string{"/api/filetree/moveDoc"},
		"SiYuan has no such endpoint", "use /api/filetree/moveDocsByID"},
}

// unlistedOperation stands for a path that SiYuan does not have in the audit log and the metrics, which never take a caller's text.
const unlistedOperation = "/api/unlisted"

func refusalOf(path string) (operation string, refusal error) {
	for _, group := range refusals {
		if i := slices.Index(group.Paths, path); i >= 0 {
			denial := notOffered("%s is not offered, because %s; %s", path, group.Why, group.Instead)
			denial.Operation = group.Paths[i]
			return denial.Operation, denial
		}
	}
	operation = unlistedOperation
	if routes := compat.Pinned().Routes; slices.Contains(routes, "POST "+path) || slices.Contains(routes, "GET "+path) {
		operation = path
	}
	return operation, notOffered("%.100q is not offered, because the gateway has no rule that keeps it within your notebooks; "+
		"use an endpoint from the gateway's docs/api.md, or a tool from GET /v1/tools", path)
}

func notOffered(format string, values ...any) *problem.Problem {
	return problem.New(problem.NotOffered, format, values...)
}

// nothingToDo answers a call to which the kernel would say code 0, and do nothing.
func nothingToDo(format string, values ...any) error {
	return problem.New(problem.KernelFailed, "nothing was changed: "+format, values...)
}

// withHint adds to a denial why so much was needed.
func withHint(err error, hint string) error {
	if denial, ok := errors.AsType[*problem.Problem](err); ok && denial.Code == problem.PermissionDenied {
		denial.Detail += " " + hint
	}
	return err
}
