package document

import "github.com/88250/lute/ast"

func isFolded(n *ast.Node) bool { return n.Type == ast.NodeHeading && n.IALAttr("fold") == "1" }

// foldedAway gives the ids of the folded headings and of all blocks in their sections.
func foldedAway(root *ast.Node) map[string]bool {
	ids := map[string]bool{}
	for heading := range Blocks(root) {
		if !isFolded(heading) || ids[heading.ID] {
			continue
		}
		for _, member := range Section(heading) {
			for block := range Blocks(member) {
				ids[block.ID] = true
			}
		}
	}
	return ids
}

// revealUnfolded clears the marks of the blocks that were folded away and no longer have a folded heading above them.
// SiYuan marks each such block, and its editor would go on hiding it with no heading to unfold.
func revealUnfolded(root *ast.Node, before map[string]bool) {
	if len(before) == 0 {
		return
	}
	covered := map[*ast.Node]bool{}
	for block := range Blocks(root) {
		if covered[block] || covered[block.Parent] {
			covered[block] = true
			continue
		}
		// A heading that became a paragraph cannot be unfolded either.
		if before[block.ID] && (block.IALAttr("heading-fold") != "" || block.Type != ast.NodeHeading && block.Type != ast.NodeListItem) {
			block.RemoveIALAttr("heading-fold")
			block.RemoveIALAttr("fold")
		}
		if isFolded(block) {
			for _, member := range Section(block)[1:] {
				covered[member] = true
			}
		}
	}
}
