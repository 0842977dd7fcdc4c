package content

import (
	"context"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream/document"
)

// Dialect says how far Check may respell content.
type Dialect int

const (
	// API content is stored as it is, or refused.
	API Dialect = iota
	// Tool content gets a link in place of a remote image or frame, and a static ref for an anchor in the caller's own words.
	Tool
)

// Needs are the permissions that the links in content need. A held plan stores them, to be decided again on approval.
type Needs struct {
	Targets []guard.Target    `json:"targets,omitzero"`
	Every   audit.Permissions `json:"every,omitzero"`
}

// Checked is content that may be stored.
type Checked struct {
	// Needs have been granted, on the call's own record.
	Needs Needs
	// Notes tell the caller what was stored in another form.
	Notes []string
}

// Check judges what after, a whole document with a caller's edit, holds beyond before, which is the stored one or nil.
// It changes after: text that Show hides is put back, a ref without an anchor gets one, and the Dialect applies.
// Block ids are not its concern: document.Align or document.RenewIDs must have been over the written blocks.
func (f *Filter) Check(ctx context.Context, grant *guard.Grant, before, after *ast.Node, dialect Dialect) (checked Checked, err error) {
	if before == nil {
		before = document.New()
	}
	restoreAttributes(before, after)
	if err := refuseTruncation(before, after); err != nil {
		return Checked{}, err
	}
	if checked.Notes, err = f.checkHazards(grant, before, after, dialect); err != nil {
		return Checked{}, err
	}
	if checked.Needs, err = f.requireLinks(ctx, grant, before, after); err != nil {
		return Checked{}, err
	}
	if err := f.requireAssets(ctx, grant, before, after); err != nil {
		return Checked{}, err
	}
	if err := f.completeAnchors(ctx, grant, before, after, dialect); err != nil {
		return Checked{}, err
	}
	erased, err := f.KeepClosedRefs(ctx, before, after)
	if erased {
		checked.Notes = append(checked.Notes, "An edited block links to a block that no longer exists. "+
			"SiYuan keeps that link's words and erases its target, which an undo cannot bring back.")
	}
	return checked, err
}

// counted is a multiset, so that a copy of what the owner put in a document counts as new.
type counted[Key comparable] map[Key]int

// take removes one key, and reports whether there was one.
func (c counted[Key]) take(key Key) bool {
	c[key]--
	return c[key] >= 0
}
