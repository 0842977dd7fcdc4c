package notes

import (
	"cmp"
	"fmt"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream/kramdown"
)

// PageChars is the default length of a page.
const PageChars = 32_000

// partPrefix marks the version of a read that has not covered the whole document.
const partPrefix = "part-"

// PageRequest picks a page: from a cursor, else from a block, else from the top.
type PageRequest struct {
	Cursor, StartID string
	MaxChars        int
	IncludeIDs      bool
}

// Page is a run of a document's top-level blocks.
type Page struct {
	Markdown, NextCursor string
	// Version allows an overwrite only on the last page of a read from the top.
	Version string
}

// reader is one agent on one document.
type reader struct{ agentID, documentID string }

const cursorFormat = "%d.%t.%s"

// Page cuts a page from document, and notes whether the caller has now seen only a part.
func (n *Notes) Page(grant *guard.Grant, document Document, request PageRequest) (Page, error) {
	version := document.Version()
	partVersion := digest(version)
	start, fromTop := 0, true
	if request.Cursor != "" {
		var readAt string
		if _, err := fmt.Sscanf(request.Cursor, cursorFormat, &start, &fromTop, &readAt); err != nil || start < 0 || len(readAt) != len(partVersion) {
			return Page{}, ErrBadCursor
		}
		if readAt != partVersion {
			return Page{}, problem.New(problem.VersionChanged, "the document has changed since the previous page; read it again from the start")
		}
		if start >= len(document.Shown.Blocks) {
			return Page{}, ErrBadCursor
		}
	} else if request.StartID != "" {
		var found bool
		if start, found = document.Shown.IndexOf(request.StartID); !found {
			return Page{}, problem.Invalid("this document has no block %s; get_document_outline lists its headings", request.StartID)
		}
		fromTop = start == 0
	}

	size := cmp.Or(request.MaxChars, PageChars)
	cut := document.Shown.Page(start, size, request.IncludeIDs)
	page := Page{Markdown: cut.Markdown, Version: partPrefix + partVersion}
	if !cut.Last {
		// The pages then make the document when they are simply put together.
		page.Markdown += "\n\n"
		page.NextCursor = fmt.Sprintf(cursorFormat, cut.Next, fromTop, partVersion)
	} else if fromTop {
		page.Version = version
	}
	if who := (reader{grant.Caller.Agent.ID, document.Stored.ID}); start == 0 && cut.Last && size == PageChars {
		n.pagings.forget(who)
	} else {
		n.pagings.put(who, paging{size, request.IncludeIDs, start > 0 || !cut.Last})
	}
	return page, nil
}

// paging is how an agent last read a document.
type paging struct {
	size            int
	withIDs, inPart bool
}

// ErrBadCursor refuses a cursor that no page gave.
var ErrBadCursor = problem.Invalid("argument \"cursor\" must be a next_cursor that this tool gave")

// Overwrite is a caller's wish to replace a document's whole body.
type Overwrite struct {
	Markdown, ExpectedVersion string
	// DropOtherPages confirms content that looks like just one page of the document.
	DropOtherPages bool
}

// CheckOverwrite refuses an overwrite that would lose someone else's edit, or the pages that the caller did not send.
func (n *Notes) CheckOverwrite(grant *guard.Grant, document Document, overwrite Overwrite) error {
	const remedy = "read every page, send them all joined, and pass the last page's version as expected_version; or change one block with update_block"
	expected := overwrite.ExpectedVersion
	if strings.HasPrefix(expected, partPrefix) {
		return problem.New(problem.VersionChanged, "this version came with only a part of the document, and writing that back would drop the rest; %s", remedy)
	}
	if expected != "" && expected != document.Version() {
		return problem.New(problem.VersionChanged, "the document has changed since that version; read it again and redo the edit")
	}
	last, _ := n.pagings.get(reader{grant.Caller.Agent.ID, document.Stored.ID})
	if expected == "" && (last.inPart || !document.Shown.Page(0, PageChars, false).Last) {
		return problem.New(problem.VersionChanged, "this document is read in pages, so an overwrite without a version could drop the rest; %s", remedy)
	}
	if expected != "" && !overwrite.DropOtherPages && isOnePage(document.Shown, overwrite.Markdown, last) {
		return problem.New(problem.Conflict,
			"the content is just one page of this document, and would drop the others; send all pages joined, or pass drop_other_pages if that is what you mean")
	}
	return nil
}

// isOnePage reports whether markdown keeps most of one page of document and next to nothing of the others.
func isOnePage(document kramdown.Document, markdown string, read paging) bool {
	size := cmp.Or(read.size, PageChars)
	if document.Page(0, size, read.withIDs).Last {
		return false
	}
	sent := map[string]int{}
	for _, block := range kramdown.ParseMarkdown(markdown).Blocks {
		sent[block.Markdown(false)]++
	}
	texts := make([]string, len(document.Blocks))
	for i, block := range document.Blocks {
		texts[i] = block.Markdown(false)
	}
	kept := func(texts []string) (keptBytes, allBytes int) {
		used := map[string]int{}
		for _, text := range texts {
			if used[text]++; used[text] <= sent[text] {
				keptBytes += len(text)
			}
			allBytes += len(text)
		}
		return keptBytes, allBytes
	}
	keptOfAll, all := kept(texts)
	for start := 0; start < len(texts); {
		end := document.Page(start, size, read.withIDs).Next
		keptOfPage, page := kept(texts[start:end])
		if 2*keptOfPage > page && 10*(keptOfAll-keptOfPage) < all-page {
			return true
		}
		start = end
	}
	return false
}
