package query

import (
	"context"
	"html"
	"regexp"
	"strconv"
	"strings"

	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// blockColumns are those of Block, from the row b.
const blockColumns = "b.id, b.parent_id, b.root_id, b.box, b.path, b.hpath, b.name, b.alias, b.memo, b.tag, " +
	"b.content, b.fcontent, b.markdown, b.type, b.subtype, b.ial, b.sort, b.created, b.updated"

// Block is a row of the index. A listing fills in the columns that it needs.
type Block struct {
	ID           string `json:"id"`
	ParentID     string `json:"parent_id"`
	RootID       string `json:"root_id"`
	Box          string `json:"box"`
	Path         string `json:"path"`
	TitlePath    string `json:"hpath"`
	Name         string `json:"name"`
	Alias        string `json:"alias"`
	Memo         string `json:"memo"`
	Tag          string `json:"tag"`
	Content      string `json:"content"`
	FirstContent string `json:"fcontent"`
	Markdown     string `json:"markdown"`
	Type         string `json:"type"`
	Subtype      string `json:"subtype"`
	// StoredAttributes may hold a database's text: use Attributes.
	StoredAttributes string `json:"ial"`
	Sort             int    `json:"sort"`
	Created          string `json:"created"`
	Updated          string `json:"updated"`
}

// Location is where the block's document is.
func (b Block) Location() upstream.Location { return upstream.Location{Notebook: b.Box, Path: b.Path} }

var attributePair = regexp.MustCompile(`([^\s="]+)="([^"]*)"`)

// Attributes gives the attributes whose values are the block's own.
func (b Block) Attributes() map[string]string {
	attributes := map[string]string{}
	for _, pair := range attributePair.FindAllStringSubmatch(b.StoredAttributes, -1) {
		if ShowsAttribute(pair[1]) {
			attributes[pair[1]] = strings.ReplaceAll(html.UnescapeString(pair[2]), "_esc_newline_", "\n")
		}
	}
	return attributes
}

// Blocks gives the readable ones of the blocks, each once, in the order of the ids.
func (r *Reader) Blocks(ctx context.Context, ids []string) (blocks []Block, err error) {
	rows, err := byID[Block](ctx, r, len(ids), "SELECT "+blockColumns+" FROM blocks b WHERE b.id IN ("+sqlscope.Literals(ids)+")")
	unused := make(map[string]Block, len(rows))
	for _, row := range rows {
		unused[row.ID] = row
	}
	for _, id := range ids {
		if row, found := unused[id]; found {
			blocks = append(blocks, row)
			delete(unused, id)
		}
	}
	return blocks, err
}

// byID runs a statement that looks up count ids, in the way that is quicker for so many.
func byID[Row any](ctx context.Context, r *Reader, count int, statement string) ([]Row, error) {
	const few = 32
	switch {
	case count == 0:
		return nil, nil
	case count <= few:
		return Lookup[Row](ctx, r, statement)
	}
	return Scan[Row](ctx, r, statement)
}

// RecentParagraphs gives the paragraphs that changed last, newest first.
func (r *Reader) RecentParagraphs(ctx context.Context, count int) ([]Block, error) {
	// The inner LIMIT keeps the order, so that only the leading rows are checked for borrowed text.
	return Scan[Block](ctx, r, "SELECT "+blockColumns+" FROM (SELECT rowid AS r FROM unchecked_blocks WHERE type = 'p' AND length > 1 ORDER BY updated DESC LIMIT -1)"+
		" CROSS JOIN blocks b ON b.rowid = r WHERE b.length > 1 LIMIT "+strconv.Itoa(count))
}

// Bookmark is a bookmarked block.
type Bookmark struct {
	Block
	Label string `json:"label"`
}

// Bookmarks lists the bookmarked blocks by label.
func (r *Reader) Bookmarks(ctx context.Context) ([]Bookmark, error) {
	bookmarks, err := Scan[Bookmark](ctx, r, "SELECT DISTINCT "+blockColumns+", a.value AS label FROM attributes a CROSS JOIN blocks b ON b.id = a.block_id"+
		" WHERE a.name = 'bookmark' AND a.value <> '' ORDER BY label, b.rowid")
	for i := range bookmarks {
		bookmarks[i].Label = html.UnescapeString(bookmarks[i].Label)
	}
	return bookmarks, err
}

// inAny is the condition that one of the columns has text in it.
func inAny(text string, columns ...string) string {
	return sqlscope.Holds("("+strings.Join(columns, " || char(10) || ")+")", text)
}
