package content

import (
	"context"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

type anchorTarget struct{ Text string }

func (t anchorTarget) Vouches(text string) bool {
	return strings.HasPrefix(t.Text, strings.TrimSuffix(text, "..."))
}

func (f *Filter) anchorTargets(ctx context.Context, grant *guard.Grant, anchors []ref) (map[string]anchorTarget, error) {
	var ids []string
	for _, anchor := range anchors {
		ids = append(ids, anchor.target)
	}
	locations, err := f.config.Kernel.Confirm(ctx, ids)
	targets, trees := map[string]anchorTarget{}, map[upstream.Location]*ast.Node{}
	for id, at := range locations {
		if err == nil && grant.Reads(at) && trees[at] == nil {
			trees[at], err = f.config.Kernel.Tree(ctx, at)
		}
		if trees[at] != nil {
			if block := document.Find(trees[at], id); block != nil {
				targets[id] = anchorTarget{ownOpening(block)}
			}
		}
	}
	return targets, err
}

func ownOpening(block *ast.Node) (text string) {
	if text = block.IALAttr("name"); text != "" || block.Type == ast.NodeDocument {
		return text + strings.Repeat(block.IALAttr("title"), 1-min(1, len(text)))
	}
	for len(document.Children(block)) > 0 {
		block = document.Children(block)[0]
	}
	for node := block.FirstChild; node != nil; node = node.Next {
		if found, _ := refOf(node); found.dynamic {
			break
		}
		text += document.Text(node)
	}
	runes := []rune(strings.TrimSpace(text))
	return string(runes[:min(len(runes), 96)])
}

func showsAttribute(name string) bool {
	return name != "av-names" && (!strings.HasPrefix(name, "custom-sy-") ||
		slices.Contains([]string{"custom-sy-readonly", "custom-sy-fullwidth", "custom-sy-title-empty", "custom-sy-av-view"}, name))
}
