package guard

import (
	"context"
	"maps"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

type linkKind int

const (
	staticRef linkKind = iota
	dynamicRef
	embed
	database
)

// link is a way in which stored content reaches beyond its document.
type link struct {
	kind linkKind
	// target is the block that a ref or a plain by-id embed shows.
	target string
	// source is an embed's SQL or a database's id.
	source string
}

func linksIn(found kramdown.Links) (links []link) {
	for _, ref := range found.Refs {
		kind := staticRef
		if ref.Dynamic {
			kind = dynamicRef
		}
		links = append(links, link{kind: kind, target: ref.ID})
	}
	for _, one := range found.Embeds {
		links = append(links, link{embed, one.TargetID, one.Query})
	}
	for _, id := range found.Databases {
		links = append(links, link{kind: database, source: id})
	}
	return links
}

func linkSet(stored string) map[link]bool {
	set := map[link]bool{}
	for _, one := range linksIn(kramdown.Scan(stored, kramdown.Markdown)) {
		set[one] = true
	}
	return set
}

// heldLinks has the links of each document that this request has read, by document id.
type heldLinks map[string]map[link]bool

func (r *resolution) addLinks(ctx context.Context, links []link, host string, held heldLinks) error {
	for _, one := range links {
		location := r.grant.locations[one.target]
		readable := r.grant.CanRead(location.Notebook)
		if !readable {
			stays, err := r.alreadyHeld(ctx, one, host, held)
			if err != nil {
				return err
			}
			if stays {
				continue
			}
		}
		r.grant.permitted[one] = true
		switch {
		case readable:
			r.require(one.target, location, audit.Read)
		case one.kind == database:
			r.need.Every |= audit.Read
			r.grant.contentHint = " The content adds a database block, which can show text of any notebook."
		case one.kind == embed && one.target == "":
			r.need.Every |= audit.Full
			r.grant.contentHint = " The content adds an embed with SQL of its own; use {{SELECT * FROM blocks WHERE id='<block id>'}} instead."
		default:
			r.require(one.target, location, audit.Read)
			r.grant.contentHint = " The content adds a ref or an embed, which needs R on the block that it points at."
		}
	}
	return nil
}

// alreadyHeld is false for a document that the caller cannot read, or the answer would tell what it holds.
func (r *resolution) alreadyHeld(ctx context.Context, one link, host string, held heldLinks) (bool, error) {
	location := r.grant.locations[host]
	if !r.grant.CanRead(location.Notebook) {
		return false, nil
	}
	documentID := location.DocumentID()
	if held[documentID] == nil {
		stored, err := r.guard.config.Kernel.Kramdown(ctx, documentID)
		if err != nil {
			return false, err
		}
		held[documentID] = linkSet(stored)
	}
	return held[documentID][one], nil
}

// VetLinks is the last look at the links of text that is about to be stored in a document, or in a new one if documentID is empty.
// The decision saw the content as it was sent. Dropping its ids or aligning it must not have made a further link.
func (g *Grant) VetLinks(ctx context.Context, found kramdown.Links, documentID string) error {
	var held map[link]bool
	for _, one := range linksIn(found) {
		if g.permitted[one] || (one.kind <= dynamicRef && g.CanRead(g.locations[one.target].Notebook)) {
			continue
		}
		if held == nil && documentID != "" {
			var err error
			if held, err = g.guard.provenLinks(ctx, documentID); err != nil {
				return err
			}
		}
		if !held[one] {
			return problem.New(problem.NotOffered,
				"as it would be stored, the content makes a ref, an embed or a database that the document does not hold and that you may not add; put such text in a code span")
		}
	}
	return nil
}

// provenLinks takes embeds and databases from the index, since a paragraph that only looks like one prints the same.
func (g *Guard) provenLinks(ctx context.Context, documentID string) (map[link]bool, error) {
	kernel := g.config.Kernel
	stored, err := kernel.Kramdown(ctx, documentID)
	if err != nil {
		return nil, err
	}
	held := linkSet(stored)
	claimed := len(held)
	if maps.DeleteFunc(held, func(one link, _ bool) bool { return one.kind >= embed }); len(held) == claimed {
		return held, nil
	}
	if err := kernel.Flush(ctx); err != nil {
		return nil, err
	}
	rows, err := upstream.Query[struct {
		Markdown string `json:"markdown"`
	}](ctx, kernel, "SELECT markdown FROM blocks WHERE root_id IN ("+upstream.IDList([]string{documentID})+") AND type IN ('query_embed', 'av') LIMIT 100000")
	for _, row := range rows {
		// Kramdown prints a line break in an embed's SQL as a space.
		maps.Copy(held, linkSet(strings.ReplaceAll(row.Markdown, "\n", " ")))
	}
	return held, err
}
