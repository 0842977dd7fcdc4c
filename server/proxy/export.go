package proxy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/88250/lute/ast"

	"gatewayd/upstream/document"
)

type markdownStyle struct {
	FillCSSVar         bool  `json:"fillCSSVar,omitzero"`
	AdjustHeadingLevel bool  `json:"adjustHeadingLevel,omitzero"`
	ImageTags          bool  `json:"imgTag,omitzero"`
	HeadingNumbers     *bool `json:"headingNumber,omitzero"`
	KeepTaskMarkers    bool  `json:"preserveTaskMarkers,omitzero"`
}

type markdownCopy struct {
	readsBlock
	markdownStyle
	UnderscoreAssets bool `json:"assetsDestSpace2Underscore,omitzero"`
}

type markdownExport struct {
	readsBlock
	markdownStyle
	RefMode     *int  `json:"refMode,omitzero"`
	EmbedMode   *int  `json:"embedMode,omitzero"`
	FrontMatter *bool `json:"yfm,omitzero"`
	AddTitle    *bool `json:"addTitle,omitzero"`
}

// The values of refMode that expand nothing.
const (
	refAsLink = 2
	refAsText = 3
)

// exportMarkdown renders the document as the tools do. The kernel's export would pull in embeds, refs and databases.
func exportMarkdown(x *exchange, export *markdownExport) error {
	titlePath, err := x.kernel.TitlePath(x.ctx, x.grant.Location(export.ID).DocumentID())
	if err != nil {
		return err
	}
	return x.withShown([]string{export.ID}, func(block *ast.Node) error {
		root := document.RootOf(block)
		if export.RefMode != nil && (*export.RefMode == refAsLink || *export.RefMode == refAsText) {
			flattenRefs(root, *export.RefMode)
		}
		var content strings.Builder
		if export.FrontMatter == nil || *export.FrontMatter {
			writeFrontMatter(&content, root, x.kernel.Now(x.ctx).Location())
		}
		if export.AddTitle == nil || *export.AddTitle {
			content.WriteString("# " + root.IALAttr("title") + "\n\n")
		}
		content.WriteString(strings.TrimRight(document.Markdown(false, document.Section(block)...), "\n") + "\n")
		return x.answer(struct {
			Content   string `json:"content"`
			TitlePath string `json:"hPath"`
		}{content.String(), titlePath})
	})
}

func flattenRefs(root *ast.Node, mode int) {
	for node := range document.Nodes(root) {
		if !node.IsTextMarkType("block-ref") {
			continue
		}
		if mode == refAsText && node.TextMarkType == "block-ref" {
			node.Tokens = []byte(document.Text(node))
			node.Type, node.TextMarkType = ast.NodeText, ""
			continue
		}
		markType := "text"
		if mode == refAsLink && !node.IsTextMarkType("a") {
			markType, node.TextMarkAHref = "a", "siyuan://blocks/"+node.TextMarkBlockRefID
		}
		node.TextMarkType = strings.Replace(node.TextMarkType, "block-ref", markType, 1)
		node.TextMarkBlockRefID, node.TextMarkBlockRefSubtype = "", ""
	}
}

func writeFrontMatter(out *strings.Builder, root *ast.Node, zone *time.Location) {
	moment := func(stamp string) string {
		at, _ := time.ParseInLocation("20060102150405", stamp, zone)
		return at.Format(time.RFC3339)
	}
	created, _, _ := strings.Cut(root.ID, "-")
	fmt.Fprintf(out, "---\ntitle: %s\ndate: %s\nlastmod: %s\n", root.IALAttr("title"), moment(created), moment(cmp.Or(root.IALAttr("updated"), created)))
	if tags := root.IALAttr("tags"); tags != "" {
		out.WriteString("tags:\n")
		for tag := range strings.SplitSeq(tags, ",") {
			fmt.Fprintf(out, "  - '%s'\n", strings.ReplaceAll(tag, "'", "''"))
		}
	}
	out.WriteString("---\n\n")
}
