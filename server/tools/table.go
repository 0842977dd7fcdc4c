package tools

import (
	"slices"
	"strings"

	"gatewayd/catalogcache/resolve"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Config is what the tools work with.
type Config struct {
	Notes   *notes.Notes
	Changes *change.Writer
	Guard   *guard.Guard
	// Resolver gives the resolver for the current catalog settings.
	Resolver func() *resolve.Resolver
}

// Table holds every tool.
type Table struct {
	notes    *notes.Notes
	changes  *change.Writer
	kernel   *upstream.Client
	guard    *guard.Guard
	resolver func() *resolve.Resolver

	tools []*Tool
	// described is tools, as the ranker wants them.
	described []resolve.OwnTool
}

// New builds the table.
func New(config Config) *Table {
	t := &Table{notes: config.Notes, changes: config.Changes, kernel: config.Notes.Kernel, guard: config.Guard, resolver: config.Resolver}
	t.tools = []*Tool{
		t.siyuanDiscover(),
		t.listNotebooks(),
		t.unifiedSearch(),
		t.getRecentlyUpdatedDocuments(),
		t.getDocumentTree(),
		t.getDocumentContent(),
		t.getDocumentOutline(),
		t.getDailyNotes(),
		t.getAsset(),
		t.getBacklinks(),
		t.listAllTags(),
		t.listTasks(),
		t.querySQL(),
		t.getDatabase(),
		t.createDocument(),
		t.appendToDocument(),
		t.appendToDailyNote(),
		t.replaceText(),
		t.updateDocument(),
		t.insertBlock(),
		t.updateBlock(),
		t.setTask(),
		t.moveBlocks(),
		t.deleteBlock(),
		t.editDatabase(),
		t.renameDocument(),
		t.moveDocuments(),
		t.setAttributes(),
		t.deleteDocument(),
		t.uploadAsset(),
		t.undoOperation(),
		t.listOperations(),
		t.batchReplaceTag(),
		t.createSnapshot(),
		t.listSnapshots(),
		t.rollbackToSnapshot(),
		t.capabilityResolve(),
	}
	for _, tool := range t.tools {
		t.described = append(t.described, resolve.OwnTool{Name: tool.Name, Description: tool.Summary, Keywords: strings.Split(tool.Keywords, ", ")})
	}
	return t
}

// All gives the tools in a fixed order. Callers must not change it.
func (t *Table) All() []*Tool { return t.tools }

// Set is some of the table's tools, by their place in All.
type Set uint64

// Has reports whether the set holds the tool at index.
func (s Set) Has(index int) bool { return s&(1<<index) != 0 }

// Offered gives the tools that caller could use on some notebook.
func (t *Table) Offered(caller guard.Caller) (offered Set) {
	somewhere, everywhere := t.guard.Holdings(caller)
	for i, tool := range t.tools {
		if somewhere.Has(tool.Somewhere) && everywhere.Has(tool.Everywhere) {
			offered |= 1 << i
		}
	}
	return offered
}

// Decode checks a call's arguments. idempotencyKey is the header's value, if any.
func (t *Table) Decode(caller guard.Caller, name string, arguments []byte, idempotencyKey string) (*Call, error) {
	index := slices.IndexFunc(t.tools, func(tool *Tool) bool { return tool.Name == name })
	if index < 0 {
		return nil, problem.New(problem.NotFound, "there is no tool named %.80q; %s lists them", name, DiscoverName)
	}
	return t.tools[index].decode(caller, arguments, idempotencyKey)
}
