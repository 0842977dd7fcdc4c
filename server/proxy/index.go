package proxy

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"gatewayd/server/notes/query"
)

// blockType has the three names of a kind of block: in the index, in replies, and in the types of a search.
type blockType struct {
	short, node, option string
	searchedByDefault   bool
}

var blockTypes = []blockType{
	{"d", "NodeDocument", "document", true},
	{"h", "NodeHeading", "heading", true},
	{"p", "NodeParagraph", "paragraph", true},
	{"c", "NodeCodeBlock", "codeBlock", true},
	{"m", "NodeMathBlock", "mathBlock", true},
	{"t", "NodeTable", "table", true},
	{"html", "NodeHTMLBlock", "htmlBlock", true},
	{"l", "NodeList", "list", false},
	{"i", "NodeListItem", "listItem", false},
	{"b", "NodeBlockquote", "blockquote", false},
	{"s", "NodeSuperBlock", "superBlock", false},
	{"callout", "NodeCallout", "callout", false},
	{"audio", "NodeAudio", "audioBlock", false},
	{"video", "NodeVideo", "videoBlock", false},
	{"iframe", "NodeIFrame", "iframeBlock", false},
	{"widget", "NodeWidget", "widgetBlock", false},
	{"tb", "NodeThematicBreak", "", false},
}

// listedBlock is a block as the kernel's searches and lists give it.
type listedBlock struct {
	Box          string            `json:"box"`
	Path         string            `json:"path"`
	TitlePath    string            `json:"hPath"`
	ID           string            `json:"id"`
	RootID       string            `json:"rootID"`
	ParentID     string            `json:"parentID"`
	Name         string            `json:"name"`
	Alias        string            `json:"alias"`
	Memo         string            `json:"memo"`
	Tag          string            `json:"tag"`
	Content      string            `json:"content"`
	FirstContent string            `json:"fcontent"`
	Markdown     string            `json:"markdown"`
	Folded       bool              `json:"folded"`
	Type         string            `json:"type"`
	Subtype      string            `json:"subType"`
	RefText      string            `json:"refText"`
	Refs         []listedBlock     `json:"refs"`
	DefID        string            `json:"defID"`
	DefPath      string            `json:"defPath"`
	Attributes   map[string]string `json:"ial"`
	Children     []listedBlock     `json:"children"`
	Depth        int               `json:"depth"`
	Count        int               `json:"count"`
	RefCount     int               `json:"refCount"`
	Sort         int               `json:"sort"`
	Created      string            `json:"created"`
	Updated      string            `json:"updated"`
	RiffCardID   string            `json:"riffCardID"`
	RiffCard     jsonObject        `json:"riffCard"`
}

// listed gives the row with its text as HTML, in which the matches of found, if any, are marked.
func listed(r query.Block, found *regexp.Regexp) listedBlock {
	block := listedBlock{
		Box: r.Box, Path: r.Path, TitlePath: html.EscapeString(r.TitlePath), ID: r.ID, RootID: r.RootID, ParentID: r.ParentID,
		Name: mark(r.Name, found), Alias: mark(r.Alias, found), Memo: mark(r.Memo, found), Tag: mark(r.Tag, found), Content: mark(r.Content, found),
		FirstContent: html.EscapeString(r.FirstContent), Markdown: r.Markdown, Subtype: r.Subtype, Attributes: r.Attributes(), Sort: r.Sort,
	}
	if i := slices.IndexFunc(blockTypes, func(kind blockType) bool { return kind.short == r.Type }); i >= 0 {
		block.Type = blockTypes[i].node
	}
	return block
}

func mark(text string, found *regexp.Regexp) string {
	if found == nil {
		return html.EscapeString(text)
	}
	var marked strings.Builder
	done := 0
	for _, match := range found.FindAllStringIndex(text, -1) {
		if match[1] > match[0] {
			marked.WriteString(html.EscapeString(text[done:match[0]]) + "<mark>" + html.EscapeString(text[match[0]:match[1]]) + "</mark>")
			done = match[1]
		}
	}
	return marked.String() + html.EscapeString(text[done:])
}
