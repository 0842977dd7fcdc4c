// Package databases judges SiYuan's databases, which are stored outside notebooks, by the documents that show them,
// and gives their cells without the text that they borrow from where a caller cannot read.
package databases

import (
	"context"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// ViewAttribute names, on a database block, the view that it shows.
const ViewAttribute = "custom-sy-av-view"

// Host is a block that shows a database.
type Host struct {
	DatabaseID, BlockID string
	// ViewID is the view that the block shows. Empty means the database's current one.
	ViewID string
	At     upstream.Location
}

// Reader opens databases for one call.
type Reader struct {
	notes  *notes.Notes
	grant  *guard.Grant
	opened map[string]*View
	// readable has, by database, whether a document that the caller can read shows it.
	readable map[string]bool
}

// NewReader makes a Reader.
func NewReader(shared *notes.Notes, grant *guard.Grant) *Reader {
	return &Reader{notes: shared, grant: grant, opened: map[string]*View{}, readable: map[string]bool{}}
}

// HostAt gives the database block that is a target of the call. A document that shows one database stands for that block.
func (r *Reader) HostAt(ctx context.Context, blockID string) (Host, error) {
	at := r.grant.Location(blockID)
	hosts, err := r.hostsIn(ctx, at)
	hosts = slices.DeleteFunc(hosts, func(host Host) bool { return host.BlockID != blockID && at.DocumentID() != blockID })
	switch {
	case err != nil:
		return Host{}, err
	case len(hosts) != 1:
		return Host{}, problem.Invalid("%s is neither a database block nor a document with just one; get_document_content gives the block_id of each database", blockID)
	}
	r.readable[hosts[0].DatabaseID] = r.grant.Reads(at)
	return hosts[0], nil
}

func (r *Reader) hostsIn(ctx context.Context, at upstream.Location) (hosts []Host, err error) {
	root, err := r.notes.Kernel.Tree(ctx, at)
	if err != nil {
		return nil, err
	}
	for block := range document.Blocks(root) {
		if block.Type == ast.NodeAttributeView {
			hosts = append(hosts, Host{block.AttributeViewID, block.ID, block.IALAttr(ViewAttribute), at})
		}
	}
	return hosts, nil
}

// Hosts finds the blocks that show a database in the open notebooks, whoever may read them. The index and the kernel's
// register each miss some and keep others too long, so both only say which documents to look at.
func (r *Reader) Hosts(ctx context.Context, databaseID string) ([]Host, error) {
	indexed, err := r.indexedBlocks(ctx, databaseID)
	if err != nil {
		return nil, err
	}
	registered, err := r.notes.Kernel.RegisteredDatabaseBlocks(ctx, databaseID)
	if err != nil {
		return nil, err
	}
	return r.hostsNear(ctx, databaseID, slices.Concat(indexed, registered))
}

// hostsNear gives the blocks that show a database in the documents of some candidates.
func (r *Reader) hostsNear(ctx context.Context, databaseID string, candidates []string) (hosts []Host, _ error) {
	places, err := r.notes.Kernel.Confirm(ctx, candidates)
	if err != nil {
		return nil, err
	}
	seen := map[upstream.Location]bool{{}: true}
	for _, id := range candidates {
		if at := places[id]; !seen[at] {
			seen[at] = true
			found, err := r.hostsIn(ctx, at)
			if err != nil {
				return nil, err
			}
			hosts = append(hosts, slices.DeleteFunc(found, func(host Host) bool { return host.DatabaseID != databaseID })...)
		}
	}
	return hosts, nil
}

func (r *Reader) indexedBlocks(ctx context.Context, databaseID string) (ids []string, err error) {
	rows, err := query.Scan[upstream.IDArgument](ctx, r.notes.Index.Unscoped(),
		"SELECT id FROM blocks WHERE type = 'av' AND instr(markdown, "+upstream.IDList([]string{databaseID})+") > 0 LIMIT 100000")
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids, err
}

// HiddenInIndex lists the databases that, by the index, only unreadable documents show.
func (r *Reader) HiddenInIndex(ctx context.Context) (ids []string, _ error) {
	rows, err := query.Scan[struct {
		upstream.Location
		DatabaseID string `json:"id"`
	}](ctx, r.notes.Index.Unscoped(),
		"SELECT box AS notebook, path, substr(markdown, instr(markdown, 'data-av-id=') + 12, 22) AS id FROM blocks WHERE type = 'av' LIMIT 100000")
	readable := map[string]bool{}
	for _, row := range rows {
		readable[row.DatabaseID] = readable[row.DatabaseID] || r.grant.Reads(row.Location)
	}
	for id, shown := range readable {
		if !shown {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// CanRead reports whether the caller can read a document that shows the database, or else everything.
func (r *Reader) CanRead(ctx context.Context, databaseID string) (readable bool, err error) {
	readable, known := r.readable[databaseID]
	if readable {
		return true, nil
	}
	if readable, err = r.grant.ReadsEverything(ctx); err == nil && !readable && !known {
		readable, err = r.hasReadableHost(ctx, databaseID)
	}
	r.readable[databaseID] = readable
	return readable, err
}

// hasReadableHost asks the register first, since the index has to scan all blocks.
func (r *Reader) hasReadableHost(ctx context.Context, databaseID string) (bool, error) {
	for _, candidates := range []func(context.Context, string) ([]string, error){r.notes.Kernel.RegisteredDatabaseBlocks, r.indexedBlocks} {
		ids, err := candidates(ctx, databaseID)
		if err != nil {
			return false, err
		}
		if hosts, err := r.hostsNear(ctx, databaseID, ids); err != nil || slices.ContainsFunc(hosts, r.reads) {
			return err == nil, err
		}
	}
	return false, nil
}

func (r *Reader) reads(host Host) bool { return r.grant.Reads(host.At) }

// RequireRead has the guard decide on reading a database. One that the caller cannot read is answered like an unknown one.
func (r *Reader) RequireRead(ctx context.Context, databaseID string) error {
	if readable, err := r.CanRead(ctx, databaseID); err != nil || readable {
		return err
	}
	return r.grant.Require(ctx, guard.Request{Every: audit.Read, Narrower: "get_database with a database block of a document that you can read"})
}

// RequireChange has the guard decide on changing a database, which needs the permissions wherever it shows.
// Where that cannot be established, it needs them everywhere. It gives the hosts in open notebooks.
func (r *Reader) RequireChange(ctx context.Context, databaseID string, needs audit.Permissions) ([]Host, error) {
	// The owner may have just put the database into another document.
	if err := r.notes.Index.Unscoped().CatchUp(ctx); err != nil {
		return nil, err
	}
	hosts, err := r.Hosts(ctx, databaseID)
	if err != nil {
		return nil, err
	}
	r.readable[databaseID] = slices.ContainsFunc(hosts, r.reads)
	// A caller with no part in the database must not learn from the denial where it shows.
	if !r.readable[databaseID] && !slices.ContainsFunc(hosts, func(host Host) bool { return r.grant.At(host.At).Has(needs) }) {
		return hosts, r.grant.Require(ctx, guard.Request{Every: needs, Narrower: "edit_database with a database block of a document that you can write"})
	}
	targets, err := r.closedHosts(ctx, databaseID, needs)
	if err != nil {
		return nil, err
	}
	for _, host := range hosts {
		targets = append(targets, guard.Target{Kind: guard.Place, Claimed: host.At, Needs: needs})
	}
	return hosts, r.grant.Require(ctx, guard.Request{Targets: targets})
}

// closedHosts searches the closed notebooks' files. One that cannot be searched counts as showing the database.
func (r *Reader) closedHosts(ctx context.Context, databaseID string, needs audit.Permissions) (targets []guard.Target, _ error) {
	notebooks, err := r.notes.Kernel.Notebooks(ctx)
	for _, notebook := range notebooks {
		top := upstream.Location{Notebook: notebook.ID, Path: "/"}
		if !notebook.Closed || r.grant.At(top).Has(needs) && !r.grant.Access().HasPages() {
			continue
		}
		places, complete := r.notes.Kernel.FindInFiles(ctx, notebook.ID, `"`+databaseID+`"`)
		if !complete {
			places = []upstream.Location{top}
		}
		for _, at := range places {
			targets = append(targets, guard.Target{Kind: guard.Place, Claimed: at, Needs: needs, Subtree: !complete})
		}
	}
	return targets, err
}
