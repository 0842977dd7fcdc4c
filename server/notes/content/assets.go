package content

import (
	"context"
	"html"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"golang.org/x/text/unicode/norm"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

var (
	assetInHTML = regexp.MustCompile(`(?:src|href)="(assets/[^"]*)"`)
	// Windows reads a backslash as a slash, a colon as a stream's name and ~1 as a short name, and drops a name's last spaces and dots.
	ambiguousPath = regexp.MustCompile(`[\\:\x00]|~\d|[. ](?:/|$)`)
	asciiEnding   = regexp.MustCompile(`[a-z0-9._-]*$`)
)

// AssetPath gives the file that an address names, such as assets/a b.png, or nothing if it names no asset.
func AssetPath(address string) string {
	address, _, _ = strings.Cut(html.UnescapeString(strings.TrimSpace(address)), "?")
	address, _, _ = strings.Cut(strings.TrimPrefix(address, "/"), "#")
	if decoded, err := url.PathUnescape(address); err == nil {
		address = decoded
	}
	if address = path.Clean(address); !strings.HasPrefix(address, "assets/") || ambiguousPath.MatchString(address) {
		return ""
	}
	return address
}

// Assets gives the files that the blocks of a document link to or show.
func Assets(root *ast.Node) map[string]bool {
	assets := map[string]bool{}
	add := func(address string) {
		if strings.Contains(address, "assets") {
			assets[AssetPath(address)] = true
		}
	}
	for node := range document.Nodes(root) {
		switch node.Type {
		case ast.NodeLinkDest:
			add(string(node.Tokens))
		case ast.NodeTextMark:
			add(node.TextMarkAHref)
			add(path.Dir(node.TextMarkFileAnnotationRefID))
		case ast.NodeHTMLBlock, ast.NodeIFrame, ast.NodeVideo, ast.NodeAudio:
			for _, match := range assetInHTML.FindAllSubmatch(node.Tokens, -1) {
				add(string(match[1]))
			}
		}
	}
	delete(assets, "")
	return assets
}

// fileKey is the same for all spellings that some file system takes for one name.
func fileKey(asset string) string {
	return strings.ToLower(strings.ToUpper(norm.NFKC.String(path.Base(asset))))
}

// NoteUpload hears of an asset that an agent has uploaded.
func (f *Filter) NoteUpload(address string) { f.uploads.set(AssetPath(address), true) }

type assetUse struct {
	Path     string `json:"path"`
	Notebook string `json:"box"`
	Document string `json:"docpath"`
}

// requireAssets refuses a new link to an asset that only hidden notes use. A link is what entitles get_asset to the file.
func (f *Filter) requireAssets(ctx context.Context, grant *guard.Grant, before, after *ast.Node) error {
	added := Assets(after)
	if len(added) == 0 {
		return nil
	}
	held := Assets(before)
	maps.DeleteFunc(added, func(asset string, _ bool) bool { return held[asset] || f.uploads.has(asset) })
	if len(added) == 0 {
		return nil
	}
	if everything, err := grant.ReadsEverything(ctx); everything || err != nil {
		return err
	}
	notebooks, err := f.config.Kernel.Notebooks(ctx)
	if err != nil {
		return err
	}
	// The index has nothing of a closed notebook.
	unindexed := slices.ContainsFunc(notebooks, func(notebook upstream.Notebook) bool {
		return notebook.Closed && (grant.Access().HasPages() || !grant.Reads(upstream.Location{Notebook: notebook.ID, Path: "/"}))
	})
	index := f.config.Index.Unscoped()
	if err := index.CatchUp(ctx); err != nil {
		return err
	}
	assetsOf := map[upstream.Location]map[string]bool{}
	for _, asset := range slices.Sorted(maps.Keys(added)) {
		// The row of a cover may lack its notebook, so the place is the document's.
		uses, err := query.Scan[assetUse](ctx, index, "SELECT DISTINCT a.path, d.box, d.path AS docpath FROM assets a "+
			"LEFT JOIN blocks d ON d.id = a.root_id WHERE instr(lower(a.path), "+sqlscope.Literal(asciiEnding.FindString(fileKey(asset)))+")")
		if err != nil {
			return err
		}
		hidden, shown := unindexed, false
		for _, use := range uses {
			at := upstream.Location{Notebook: use.Notebook, Path: use.Document}
			switch {
			case shown || fileKey(AssetPath(use.Path)) != fileKey(asset):
			case !grant.Reads(at):
				hidden = true
			default:
				// The index also counts a cover, which anyone may set. So the document itself is the evidence.
				if assetsOf[at] == nil {
					root, err := f.config.Kernel.Tree(ctx, at)
					if err != nil {
						return err
					}
					assetsOf[at] = Assets(root)
				}
				shown = assetsOf[at][asset]
			}
		}
		if hidden && !shown {
			grant.Blame(audit.Reason{Kind: audit.ContentLink})
			return problem.New(problem.NotOffered, "the content links to %.200q, which no note that you can read uses and which may belong to another; "+
				"use the path that upload_asset gives", asset)
		}
	}
	return nil
}
