package content

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// PageBytes is the default size of a page in every tool, as JSON. MCP clients cut results not far above it.
const PageBytes = 32_000

// ErrBadCursor refuses a cursor that no page gave.
var ErrBadCursor = problem.Invalid("argument \"cursor\" must be a next_cursor that this tool gave")

// PageRequest picks a page: from a cursor, else from a block, else from the top.
type PageRequest struct {
	Cursor, StartID string
	// SectionOnly ends the read with the section of the heading StartID.
	SectionOnly bool
	Layout
}

// Layout is how a document is cut into pages.
type Layout struct {
	// MaxChars is the size of a page in characters. Zero stands for PageBytes bytes.
	MaxChars   int
	IncludeIDs bool
}

// Page is a run of blocks, or a part of one that is larger than a page. Pages that are put together as they are make the document.
type Page struct {
	Markdown, NextCursor string
	// Version allows an overwrite only on the last page of a read from the top.
	Version string
}

// position is where a page starts: at a block, and at a byte of its Markdown.
type position struct{ block, offset int }

const (
	cursorFormat = "%d.%d.%t.%s"
	// partPrefix marks the version of a read that has not covered the whole document.
	partPrefix = "part-"
)

// Page cuts a page from a document that Show has been over.
func (f *Filter) Page(grant *guard.Grant, shown *ast.Node, request PageRequest) (Page, error) {
	blocks, start, err := pick(shown, request)
	if err != nil {
		return Page{}, err
	}
	version := Version(shown)
	// A caller must not be able to take the version that allows an overwrite from an earlier page.
	partVersion := fmt.Sprintf("%.12x", sha256.Sum256([]byte(version)))
	fromTop := start == position{} && !request.SectionOnly
	if request.Cursor != "" {
		var readAt string
		if _, err := fmt.Sscanf(request.Cursor, cursorFormat, &start.block, &start.offset, &fromTop, &readAt); err != nil || len(readAt) != len(partVersion) {
			return Page{}, ErrBadCursor
		}
		if readAt != partVersion {
			return Page{}, problem.New(problem.VersionChanged, "the document has changed since the previous page; read it again from the start")
		}
		if start.block < 0 || start.block >= len(blocks) || start.offset < 0 {
			return Page{}, ErrBadCursor
		}
	}

	markdown, next, ok := request.cut(blocks, start)
	if !ok {
		return Page{}, ErrBadCursor
	}
	page := Page{Markdown: markdown, Version: partPrefix + partVersion}
	last := next.block == len(blocks)
	whole := last && fromTop && start == position{}
	switch {
	case !last:
		page.NextCursor = fmt.Sprintf(cursorFormat, next.block, next.offset, fromTop, partVersion)
	case whole || fromTop && request.Layout == Layout{}:
		page.Version = version
	case fromTop:
		page.Version = fmt.Sprintf(pagedVersionFormat, request.MaxChars, request.IncludeIDs, version)
	}
	f.partialReads.set(grant.Caller.Agent.ID+shown.ID, !whole)
	return page, nil
}

// pick gives the blocks that a read ranges over, and where among them it starts.
func pick(shown *ast.Node, request PageRequest) ([]*ast.Node, position, error) {
	blocks := document.Children(shown)
	if request.StartID == "" {
		return blocks, position{}, nil
	}
	first := document.Find(shown, request.StartID)
	switch {
	case first == nil || first == shown:
		return nil, position{}, problem.Invalid("this document has no block %s; get_document_outline lists its headings", request.StartID)
	case request.SectionOnly:
		return document.Section(first), position{}, nil
	}
	for first.Parent != shown {
		first = first.Parent
	}
	return blocks, position{block: slices.Index(blocks, first)}, nil
}

// cut prints the page at start. It splits only a block that no page could hold. It is not ok if start lies outside its block.
func (l Layout) cut(blocks []*ast.Node, start position) (markdown string, next position, ok bool) {
	const gap = "\n\n"
	room, sizeOf := PageBytes, sizeInJSON
	if l.MaxChars > 0 {
		room, sizeOf = l.MaxChars, func(rune) int { return 1 }
	}
	var page strings.Builder
	for next = start; next.block < len(blocks); next = (position{block: next.block + 1}) {
		text := document.Markdown(l.IncludeIDs, blocks[next.block])
		if next.offset > 0 && (next.offset >= len(text) || !utf8.RuneStart(text[next.offset])) {
			return "", next, false
		}
		if text = text[next.offset:]; text == "" {
			continue
		}
		if page.Len() > 0 {
			page.WriteString(gap)
			room -= len(gap) * sizeOf('\n')
		}
		fitting := len(text)
		for at, r := range text {
			if room -= sizeOf(r); room < 0 {
				fitting = at
				break
			}
		}
		switch {
		case fitting == len(text):
			page.WriteString(text)
			continue
		case page.Len() == 0:
			// Like a page of whole blocks, this one ends with a line if it can.
			if lineEnd := strings.LastIndexByte(text[:fitting], '\n'); lineEnd > fitting/2 {
				fitting = lineEnd + 1
			}
			page.WriteString(text[:fitting])
			next.offset += fitting
		}
		break
	}
	return page.String(), next, true
}

func sizeInJSON(r rune) int {
	switch {
	case r == '"' || r == '\\' || r == '\n' || r == '\t':
		return 2
	case r < ' ':
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}
