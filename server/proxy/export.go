package proxy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatewayd/upstream/kramdown"
)

type markdownStyle struct {
	FillCSSVar         bool `json:"fillCSSVar,omitzero"`
	AdjustHeadingLevel bool `json:"adjustHeadingLevel,omitzero"`
	ImageTags          bool `json:"imgTag,omitzero"`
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

var (
	refSpan = regexp.MustCompile(`<span data-type="block-ref" data-subtype="[sd]" data-id="([^"]*)">([^<]*)</span>`)
	// refModes has those that expand nothing: a link, and the anchor alone.
	refModes = map[int]string{2: `<span data-type="a" data-href="siyuan://blocks/$1">$2</span>`, 3: "$2"}
)

// exportMarkdown renders the document as the tools do. The kernel's export would pull in embeds, refs and databases.
func exportMarkdown(x *exchange, export *markdownExport) error {
	documentID := x.grant.Location(export.ID).DocumentID()
	document, err := x.notes.Read(x.ctx, x.grant, documentID)
	if err != nil {
		return err
	}
	titlePath, err := x.kernel.TitlePath(x.ctx, documentID)
	if err != nil {
		return err
	}
	body := document.Shown
	if export.RefMode != nil && refModes[*export.RefMode] != "" {
		body = kramdown.Parse(refSpan.ReplaceAllString(body.Kramdown(), refModes[*export.RefMode]))
	}
	if export.ID != documentID {
		body.Blocks = sectionOf(export.ID, body.Blocks)
	}
	var content strings.Builder
	if export.FrontMatter == nil || *export.FrontMatter {
		writeFrontMatter(&content, document.Shown)
	}
	if export.AddTitle == nil || *export.AddTitle {
		content.WriteString("# " + document.Shown.Title + "\n\n")
	}
	content.WriteString(strings.TrimRight(body.Markdown(false), "\n") + "\n")
	return x.answer(struct {
		Content   string `json:"content"`
		TitlePath string `json:"hPath"`
	}{content.String(), titlePath})
}

// sectionOf gives a block and, for a heading, the blocks under it.
func sectionOf(id string, blocks []kramdown.Block) []kramdown.Block {
	for i, block := range blocks {
		if block.ID != id {
			if inside := sectionOf(id, block.Children); inside != nil {
				return inside
			}
			continue
		}
		length := slices.IndexFunc(blocks[i+1:], func(next kramdown.Block) bool {
			return block.Type != kramdown.TypeHeading || (next.Type == kramdown.TypeHeading && next.Subtype <= block.Subtype)
		})
		if length < 0 {
			return blocks[i:]
		}
		return blocks[i : i+1+length]
	}
	return nil
}

func writeFrontMatter(out *strings.Builder, document kramdown.Document) {
	moment := func(stamp string) string {
		at, _ := time.ParseInLocation("20060102150405", stamp, time.Local)
		return at.Format(time.RFC3339)
	}
	created, _, _ := strings.Cut(document.ID, "-")
	fmt.Fprintf(out, "---\ntitle: %s\ndate: %s\nlastmod: %s\n", document.Title, moment(created), moment(cmp.Or(document.Attrs.Get("updated"), created)))
	if tags := document.Attrs.Get("tags"); tags != "" {
		out.WriteString("tags:\n")
		for tag := range strings.SplitSeq(tags, ",") {
			fmt.Fprintf(out, "  - '%s'\n", strings.ReplaceAll(tag, "'", "''"))
		}
	}
	out.WriteString("---\n\n")
}
