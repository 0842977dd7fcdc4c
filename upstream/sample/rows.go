package sample

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

func (w *Workspace) markStale(docs ...*document) {
	if len(w.stale) == 0 {
		w.staleSince = time.Now()
	}
	// The last writer goes last, so that its rows win.
	w.stale = append(slices.DeleteFunc(w.stale, func(d *document) bool { return slices.Contains(docs, d) }), docs...)
}

// catchUp stands in for the kernel's flush timer: only a request can tell whether that has fired.
func (w *Workspace) catchUp() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.staleSince) < w.config.IndexDelay {
		return nil
	}
	return w.flush()
}

// flush brings the index up to date, then evaluates the embeds that it has just indexed.
func (w *Workspace) flush() error {
	var changes []change
	var embeds []*block
	for _, doc := range w.stale {
		if doc.indexedBox != "" {
			for _, table := range []string{"blocks", "spans", "refs", "attributes", "assets"} {
				changes = append(changes, change{"DELETE FROM " + table + " WHERE root_id = ? AND box = ?", []any{doc.Root.ID, doc.indexedBox}})
			}
		}
		if doc.indexedBox = ""; doc.claimed == nil {
			continue // removed, or in a closed notebook
		}
		doc.indexedBox = doc.Box
		rows := docRows{w: w, doc: doc, hpath: w.hpath(doc)}
		rows.add(doc.Root, "")
		changes, embeds = append(changes, rows.changes...), append(embeds, rows.embeds...)
	}
	w.stale = nil
	if err := w.index.apply(changes); err != nil {
		return err
	}
	changes = nil
	for _, embed := range embeds {
		var result strings.Builder
		for _, p := range w.embedded(embed) {
			result.WriteString(p.markdown())
		}
		changes = append(changes, change{"UPDATE blocks SET content = ? WHERE id = ?", []any{cmp.Or(result.String(), "no query result"), embed.ID}})
	}
	return w.index.apply(changes)
}

// docRows collects a document's rows, in the column order of the kernel's tables.
type docRows struct {
	w       *Workspace
	doc     *document
	hpath   string
	changes []change
	embeds  []*block
}

func (r *docRows) insert(table string, values ...any) {
	r.changes = append(r.changes, change{"INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(values)-1) + ")", values})
}

func (b *block) indexedMarkdown() string {
	if b.Kind == kindDocument {
		return ""
	}
	return b.markdown()
}

func (r *docRows) add(b *block, parentID nodeID) {
	root, box, file := r.doc.Root.ID, r.doc.Box, r.doc.Path
	content, markdown, firstContent := b.content(), b.indexedMarkdown(), ""
	if b.Kind == kindDocument {
		firstContent = content
	} else if b.isContainer() {
		firstContent = b.firstLeaf().content()
	}
	var tags []string
	for _, label := range b.tags() {
		tags = append(tags, "#"+label+"#")
		if b.Kind == kindDocument {
			r.insert("spans", newID(), b.ID, root, box, file, label, "#"+label+"#", spanTag, "")
		}
	}
	created, _, _ := strings.Cut(string(b.ID), "-")
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(markdown+b.ial())))[:7]
	r.changes = append(r.changes, change{"DELETE FROM blocks WHERE id = ?", []any{b.ID}})
	r.insert("blocks", b.ID, parentID, root, hash, box, file, r.hpath, b.Attrs["name"], b.Attrs["alias"], b.Attrs["memo"],
		strings.Join(tags, " "), content, firstContent, markdown, utf8.RuneCountInString(cmp.Or(firstContent, content)),
		b.Kind, b.Subtype, b.ial(), kinds[b.Kind].sort, created, b.Attrs["updated"])

	for _, name := range slices.Sorted(maps.Keys(b.Attrs)) {
		if strings.HasPrefix(name, "custom-") || slices.Contains([]string{"name", "alias", "memo", "bookmark", "fold", "heading-fold", "style"}, name) {
			r.insert("attributes", newID(), name, b.Attrs[name], "b", b.ID, root, box, file)
		}
	}
	r.addInline(b)

	// A block's parent in the index is the heading above it, when there is one.
	var headings []*block
	for _, child := range b.Children {
		if child.Kind == kindHeading {
			headings = filter(headings, func(h *block) bool { return h.Subtype < child.Subtype })
		}
		parent := b
		if len(headings) > 0 {
			parent = headings[len(headings)-1]
		}
		r.add(child, parent.ID)
		if child.Kind == kindHeading {
			headings = append(headings, child)
		}
	}
}

var selectsByID = regexp.MustCompile(`(?is)\bwhere\s+id\s*=\s*['"]([^'"]+)['"]\s*$`)

func (r *docRows) addInline(b *block) {
	root, box, file := r.doc.Root.ID, r.doc.Box, r.doc.Path
	if b.Kind == kindEmbed {
		r.embeds = append(r.embeds, b)
		if match := selectsByID.FindStringSubmatch(embedQuery(b)); match != nil {
			r.addRef(b, span{target: nodeID(match[1])}, kindEmbed)
		}
	}
	var referenced []nodeID // one row for each target, so a static ref masks a later dynamic one
	for _, s := range spans(b) {
		kind := "textmark " + s.types
		if s.is(spanImage) {
			kind = spanImage
		}
		r.insert("spans", newID(), b.ID, root, box, file, s.text, s.markdown(), kind, "")
		if strings.HasPrefix(s.url, "assets/") {
			r.insert("assets", newID(), b.ID, root, box, file, s.url, path.Base(s.url), "", "")
		}
		if s.is(spanRef) && !slices.Contains(referenced, s.target) {
			referenced = append(referenced, s.target)
			r.addRef(b, s, "textmark")
		}
	}
}

func (r *docRows) addRef(b *block, s span, kind string) {
	var parentID, rootID nodeID
	var file string
	if target := r.w.find(s.target); target != nil {
		rootID, file = target.doc.Root.ID, target.doc.Path
		if len(target.parents) > 0 {
			parentID = target.parents[0].ID
		}
	}
	r.insert("refs", newID(), s.target, parentID, rootID, file, b.ID, r.doc.Root.ID, r.doc.Box, r.doc.Path, s.text, s.markdown(), kind)
}
