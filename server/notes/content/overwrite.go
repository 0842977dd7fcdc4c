package content

import (
	"fmt"
	"strings"
	"sync"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// pagedVersionFormat is the version on the last of several pages that are not of the default Layout, which it names.
const pagedVersionFormat = "%d.%t.%s"

// Overwrite is what a caller says beside the content with which it replaces a document's whole body.
type Overwrite struct {
	ExpectedVersion string
	// DropOtherPages confirms content that looks like just one page of the document.
	DropOtherPages bool
}

// CheckOverwrite refuses an overwrite that would lose someone else's edit, or the pages that the caller did not send.
// shown is the document that Show has been over, and written the parsed content.
func (f *Filter) CheckOverwrite(grant *guard.Grant, shown, written *ast.Node, overwrite Overwrite) error {
	const remedy = "read every page, send them all joined, and pass the last page's version as expected_version; " +
		"or change only what you mean to, with replace_text or update_block"
	blocks, version := document.Children(shown), overwrite.ExpectedVersion
	var layout Layout
	if _, err := fmt.Sscanf(overwrite.ExpectedVersion, pagedVersionFormat, &layout.MaxChars, &layout.IncludeIDs, &version); err != nil {
		layout = Layout{}
	}
	switch {
	case version == "":
		if _, next, _ := layout.cut(blocks, position{}); next.block < len(blocks) || f.partialReads.has(grant.Caller.Agent.ID+shown.ID) {
			return problem.New(problem.VersionChanged, "this document is read in pages, so an overwrite without a version could drop the rest; %s", remedy)
		}
	case strings.HasPrefix(version, partPrefix):
		return problem.New(problem.VersionChanged, "this version came with only a part of the document, and writing that back would drop the rest; %s", remedy)
	case version != Version(shown):
		return problem.New(problem.VersionChanged, "the document has changed since that version; read it again and redo the edit")
	case !overwrite.DropOtherPages && isOnePage(blocks, written, layout):
		return problem.New(problem.Conflict,
			"the content is just one page of this document, and would drop the others; send all pages joined, or pass drop_other_pages if that is what you mean")
	}
	return nil
}

// minLinePart is the length below which a part of a line could be found in any text, and weighs little.
const minLinePart = 200

// isOnePage reports whether written keeps most of one page of blocks and next to nothing of the others.
// It compares lines, since a page may hold a part of a block.
func isOnePage(blocks []*ast.Node, written *ast.Node, layout Layout) bool {
	var pages []string
	for next := (position{}); next.block < len(blocks); {
		var page string
		page, next, _ = layout.cut(blocks, next)
		pages = append(pages, page)
	}
	if len(pages) < 2 {
		return false
	}
	sent, markdown := map[string]int{}, document.Markdown(false, written)
	for line := range strings.Lines(markdown) {
		sent[wordsOf(line)]++
	}
	// A page may start or end within a line.
	for _, page := range pages {
		for _, part := range []string{page[:strings.IndexByte(page+"\n", '\n')], page[strings.LastIndexByte(page, '\n')+1:]} {
			if part = wordsOf(part); sent[part] == 0 && len(part) > minLinePart && strings.Contains(markdown, part) {
				sent[part] = len(pages)
			}
		}
	}
	kept := func(pages ...string) (keptBytes, allBytes int) {
		used := map[string]int{}
		for _, page := range pages {
			for line := range strings.Lines(page) {
				line = wordsOf(line)
				if used[line]++; used[line] <= sent[line] {
					keptBytes += len(line)
				}
				allBytes += len(line)
			}
		}
		return keptBytes, allBytes
	}
	keptOfAll, all := kept(pages...)
	for _, page := range pages {
		if keptOfPage, ofPage := kept(page); 2*keptOfPage > ofPage && 10*(keptOfAll-keptOfPage) < all-ofPage {
			return true
		}
	}
	return false
}

// wordsOf gives a line of Markdown without its indent, its list marker and its block id.
func wordsOf(line string) string {
	if _, afterID, found := strings.Cut(line, `"}`); found && strings.Contains(line, `{: id="`) {
		line = afterID
	}
	return strings.Trim(line, " \n>-*")
}

// recentSet is a set that starts afresh when it is full. The zero value is ready.
type recentSet struct {
	lock    sync.Mutex
	members map[string]bool
}

const recentSetSize = 1 << 14

func (s *recentSet) set(key string, member bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !member {
		delete(s.members, key)
		return
	}
	if s.members == nil || len(s.members) >= recentSetSize {
		s.members = map[string]bool{}
	}
	s.members[key] = true
}

func (s *recentSet) has(key string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.members[key]
}
