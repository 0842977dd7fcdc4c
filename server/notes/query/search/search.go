// Package search finds blocks by their words. It keeps no index of its own: every search is SQL on SiYuan's, through
// the caller's scoped reader, so that text which the caller cannot read neither matches nor affects the order.
package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gatewayd/server/notes/query"
)

// Query asks for the best blocks.
type Query struct {
	// Text is words, or a question.
	Text string
	// Title has words of a document's title, name or alias. Text and Tag are looked for inside such documents.
	Title string
	// Tag matches its child tags too. With Text, a document's own tag covers its blocks.
	Tag string
	// Exact gives nothing, instead of partial matches, when no block holds all the words.
	Exact bool
	Filter
}

// Hit is a block that was found.
type Hit struct {
	ID         string `json:"id"`
	DocumentID string `json:"root_id"`
	NotebookID string `json:"box"`
	TitlePath  string `json:"hpath"`
	Type       string `json:"type"`
	Updated    string `json:"updated"`
	Content    string `json:"content"`
	// Labels is the block's name, alias and memo.
	Labels string `json:"labels"`
	// TaskID is the task item that the block is, or is the text of.
	TaskID string  `json:"task_id"`
	Score  float64 `json:"score"`
	// Words are those of the query that the block holds, the most telling first.
	Words []string `json:"-"`
}

const hitColumns = `b.id, b.root_id, b.box, b.hpath, b.type, b.updated, b.content, trim(` + labels + `) AS labels,
	(SELECT task.id FROM unchecked_blocks task
		WHERE task.id = iif(b.type = 'i', b.id, b.parent_id) AND task.type = 'i' AND task.subtype = 't') AS task_id`

// Result is hits, best first.
type Result struct {
	Hits []Hit
	// Partial says that no block holds all the words, and that the hits hold some of them.
	Partial bool
}

// Find gives the first count hits. A larger count gives the same hits and then more.
func (s *Searcher) Find(ctx context.Context, reader *query.Reader, q Query, count int) (Result, error) {
	return obeyingIgnore(ctx, s, func(ignored []string) (Result, error) {
		return newFinder(reader, q, ignored).find(ctx, count, q.Exact)
	})
}

func (f *finder) find(ctx context.Context, count int, exact bool) (Result, error) {
	hits, err := f.literal(ctx, count)
	if err != nil || len(hits) > 0 || exact {
		return Result{Hits: hits}, err
	}
	hits, err = f.partial(ctx)
	return Result{Hits: hits[:min(len(hits), count)], Partial: len(hits) > 0}, err
}

// finder is one search under way.
type finder struct {
	reader *query.Reader
	// text is what ranks the hits: the query's text, or else its title.
	text  string
	words []string
	// conditions hold for every hit.
	conditions []string
	// kind is the condition on the type of a hit that is no document.
	kind          string
	documentsOnly bool
	tag           string
}

// byTag says that a tag is all there is to look up.
func (f *finder) byTag() bool { return f.tag != "" && f.text == "" }

func newFinder(reader *query.Reader, q Query, ignored []string) *finder {
	// SQLite would take a NUL for the end of a word.
	clean := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "\uFFFD")) }
	q.Title, q.Tag = clean(q.Title), clean(q.Tag)
	f := &finder{reader: reader, text: clean(q.Text), conditions: append(q.conditions(), ignored...), kind: isLeaf, tag: q.Tag}
	if len(q.Types) > 0 {
		f.kind = "b.type <> 'd'"
	}
	switch {
	case f.byTag():
		f.conditions, f.kind = append(f.conditions, hasTag(q.Tag)), "(b.type = 'd' OR "+f.kind+")"
	case q.Tag != "":
		f.conditions = append(f.conditions, "("+hasTag(q.Tag)+" OR "+inDocuments(hasTag(q.Tag))+")")
	case f.text == "" && (len(q.Types) == 0 || slices.Equal(q.Types, []string{"d"})):
		f.documentsOnly, f.text = true, q.Title
	}
	if title := strings.Fields(q.Title); len(title) > 0 && !f.documentsOnly {
		f.conditions = append(f.conditions, inDocuments(holdsAll(labelledText, title)+" AND b.own_text"))
	}
	f.words = strings.Fields(f.text)
	return f
}

// readEach runs a statement for each source, side by side, and gives the rows of each.
func readEach[Row any](sources []source, read func(source) ([]Row, error)) ([][]Row, error) {
	rows := make([][]Row, len(sources))
	var group errgroup.Group
	for i, from := range sources {
		group.Go(func() (err error) {
			rows[i], err = read(from)
			return err
		})
	}
	return rows, group.Wait()
}

func bestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Updated, a.Updated), strings.Compare(a.ID, b.ID))
}

// withoutRepeats keeps the first hit of each block. Two sources can give one, and the index can hold it twice.
func withoutRepeats(hits []Hit) []Hit {
	seen := map[string]bool{}
	return slices.DeleteFunc(hits, func(hit Hit) bool {
		repeated := seen[hit.ID]
		seen[hit.ID] = true
		return repeated
	})
}
