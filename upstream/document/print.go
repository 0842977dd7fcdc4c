package document

import (
	"strings"

	"github.com/88250/lute/ast"
)

// Markdown prints blocks, or a document's body, so that ParseMarkdown reads the same text back.
func Markdown(withIDs bool, blocks ...*ast.Node) string {
	dom, _ := DOM(blocks...)
	if withIDs {
		return strings.TrimSpace(NewEngine().BlockDOM2Md(dom))
	}
	return strings.TrimSpace(NewEngine().BlockDOM2StdMd(dom))
}
