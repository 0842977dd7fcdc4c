package sample

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/88250/lute/ast"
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
	var embeds []*ast.Node
	for _, doc := range w.stale {
		if doc.indexedBox != "" {
			for _, table := range []string{"blocks", "spans", "refs", "attributes", "assets"} {
				changes = append(changes, change{"DELETE FROM " + table + " WHERE root_id = ? AND box IN (?, '')", []any{doc.id(), doc.indexedBox}})
			}
		}
		if doc.indexedBox = ""; doc.claimed == nil {
			continue // removed, or in a closed notebook
		}
		doc.indexedBox, doc.indexedPlace = doc.Box, string(doc.Box)+doc.Path+w.hpath(doc)
		rows := docRows{w: w, doc: doc, hpath: w.hpath(doc)}
		rows.add(doc.Root.Node, "")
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
			result.WriteString(markdownOf(p.Node))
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
	embeds  []*ast.Node
}

func (r *docRows) insert(table string, values ...any) {
	r.changes = append(r.changes, change{"INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(values)-1) + ")", values})
}

var indexedAttrs = []string{"name", "alias", "memo", "bookmark", "fold", "heading-fold", "style"}

func (r *docRows) add(b *ast.Node, parentID string) {
	root, box, file := r.doc.id(), r.doc.Box, r.doc.Path
	content, markdown, firstContent := contentOf(b, true), indexedMarkdown(b), ""
	if b.Type == ast.NodeDocument {
		firstContent = content
	} else if b.IsContainerBlock() {
		firstContent = contentOf(firstLeaf(b), true)
	}
	var tags []string
	for _, label := range tagsOf(b) {
		tags = append(tags, "#"+label+"#")
		if b.Type == ast.NodeDocument {
			// The kernel files these under no notebook, once the document has been edited.
			r.insert("spans", newID(), b.ID, root, "", file, label, "#"+label+"#", "tag", "")
		}
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(markdown+attributeLine(b))))[:7]
	r.changes = append(r.changes, change{"DELETE FROM blocks WHERE id = ?", []any{b.ID}})
	r.insert("blocks", b.ID, parentID, root, hash, box, file, r.hpath, b.IALAttr("name"), b.IALAttr("alias"), b.IALAttr("memo"),
		strings.Join(tags, " "), content, firstContent, markdown, utf8.RuneCountInString(cmp.Or(firstContent, content)),
		kinds[b.Type].name, subtypeOf(b), attributeLine(b), kinds[b.Type].sort, created(b), b.IALAttr("updated"))

	for _, pair := range b.KramdownIAL {
		if name := pair[0]; strings.HasPrefix(name, "custom-") || slices.Contains(indexedAttrs, name) {
			r.insert("attributes", newID(), name, b.IALAttr(name), "b", b.ID, root, box, file)
		}
	}
	if !b.IsContainerBlock() {
		r.addInline(b)
	}

	// A block's parent in the index is the heading above it, when there is one.
	var headings []*ast.Node
	for _, child := range childBlocks(b) {
		if child.Type == ast.NodeHeading {
			headings = filter(headings, func(h *ast.Node) bool { return h.HeadingLevel < child.HeadingLevel })
		}
		parent := b
		if len(headings) > 0 {
			parent = headings[len(headings)-1]
		}
		r.add(child, parent.ID)
		if child.Type == ast.NodeHeading {
			headings = append(headings, child)
		}
	}
}

var selectsByID = regexp.MustCompile(`(?is)\bwhere\s+id\s*=\s*['"]([^'"]+)['"]\s*$`)

func (r *docRows) addInline(leaf *ast.Node) {
	root, box, file := r.doc.id(), r.doc.Box, r.doc.Path
	if leaf.Type == ast.NodeBlockQueryEmbed {
		r.embeds = append(r.embeds, leaf)
		if match := selectsByID.FindStringSubmatch(embedQuery(leaf)); match != nil {
			r.addRef(leaf, match[1], "", "", "query_embed")
		}
	}
	var referenced []string // one row for each target, so a static ref masks a later dynamic one
	for n := range nodesIn(leaf) {
		kind, address := "textmark "+n.TextMarkType, n.TextMarkAHref
		if n.Type == ast.NodeImage {
			kind, address = "img", n.ChildByType(ast.NodeLinkDest).TokensStr()
		} else if n.Type != ast.NodeTextMark {
			continue
		}
		r.insert("spans", newID(), leaf.ID, root, box, file, n.Content(), markdownOf(n), kind, attributeLine(n))
		if strings.HasPrefix(address, "assets/") {
			r.insert("assets", newID(), leaf.ID, root, box, file, address, path.Base(address), "", "")
		}
		if n.IsTextMarkType("block-ref") && !slices.Contains(referenced, n.TextMarkBlockRefID) {
			referenced = append(referenced, n.TextMarkBlockRefID)
			plain := clone(n)
			plain.TextMarkType = "block-ref"
			r.addRef(leaf, n.TextMarkBlockRefID, n.TextMarkTextContent, markdownOf(plain), "textmark")
		}
	}
}

func (r *docRows) addRef(leaf *ast.Node, targetID, content, markdown, kind string) {
	var parentID, rootID, file string
	if target := r.w.blocks[nodeID(targetID)]; target != nil {
		rootID, file = target.doc.Root.ID, target.doc.Path
		if target.Parent != nil {
			parentID = target.Parent.ID
		}
	}
	r.insert("refs", newID(), targetID, parentID, rootID, file, leaf.ID, r.doc.id(), r.doc.Box, r.doc.Path, content, markdown, kind)
}
