package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream"
)

type generateCommand struct {
	Documents int    `default:"1700" help:"How many documents to make, of about 63 blocks each."`
	Seed      uint64 `default:"1" help:"Another seed gives other text and another tree."`
}

// node is SiYuan's stored form of a document. Files are put directly, since createDocWithMd makes three a second.
type node struct {
	ID           string            `json:"ID,omitzero"`
	Spec         string            `json:"Spec,omitzero"`
	Type         string            `json:"Type"`
	Data         string            `json:"Data,omitzero"`
	HeadingLevel int               `json:"HeadingLevel,omitzero"`
	ListData     *struct{}         `json:"ListData,omitzero"`
	MarkType     string            `json:"TextMarkType,omitzero"`
	RefID        string            `json:"TextMarkBlockRefID,omitzero"`
	RefSubtype   string            `json:"TextMarkBlockRefSubtype,omitzero"`
	MarkText     string            `json:"TextMarkTextContent,omitzero"`
	Properties   map[string]string `json:"Properties,omitzero"`
	Children     []node            `json:"Children,omitzero"`
}

type generator struct {
	prose
	blocks int
	// targets are the titles and headings so far, of all notebooks, which later paragraphs refer to.
	targets []node
}

func (c *generateCommand) Run(s setting) error {
	kernel := s.kernel()
	g := &generator{prose: newProse(c.Seed)}
	tree := newTreeShape(g.prose, createNotebooks(kernel))
	var files []string
	for range c.Documents {
		document := g.document()
		_, path := tree.place(document.ID)
		files = append(files, path+".sy")
		kernel.postFile("/api/file/putFile", map[string]string{"path": "/data/" + path + ".sy"}, "file", "document", must(json.Marshal(document)))
	}
	kernel.post("/api/filetree/upsertIndexes", args{"paths": files})
	for indexed, deadline := 0, time.Now().Add(time.Hour); indexed < g.blocks; time.Sleep(2 * time.Second) {
		if kernel.flush(); time.Now().After(deadline) {
			return fmt.Errorf("the kernel has indexed only %d of %d blocks", indexed, g.blocks)
		}
		indexed = kernel.countBlocks()
	}
	openWorkspace(s)
	return nil
}

// createNotebooks gives the ids of Work, Reference and Private.
func createNotebooks(kernel *service) (ids []string) {
	if len(notebooksOf(kernel)) > 0 {
		check(errors.New("this kernel has notebooks; the benchmark needs an empty scratch workspace"))
	}
	for _, name := range []string{"Work", "Reference", "Private"} {
		ids = append(ids, data[struct {
			Notebook upstream.Notebook `json:"notebook"`
		}](kernel.post("/api/notebook/createNotebook", args{"name": namePrefix + name})).Notebook.ID)
	}
	// A new notebook is indexed in the background, and would index files that it meets a second time.
	time.Sleep(5 * time.Second)
	return ids
}

// treeShape spreads documents over the notebooks, a fifth in the last, and over up to four levels.
type treeShape struct {
	random    prose
	notebooks []string
	parents   map[string][]string
}

func newTreeShape(random prose, notebooks []string) treeShape {
	return treeShape{random, notebooks, map[string][]string{}}
}

// place gives a path that starts with the notebook's id and ends with name.
func (t treeShape) place(name string) (notebook, path string) {
	notebook = t.notebooks[[]int{0, 0, 1, 1, 2}[t.random.IntN(5)]]
	parent := notebook
	if known := t.parents[notebook]; len(known) > 0 && t.random.IntN(50) > 0 {
		parent = known[t.random.IntN(len(known))]
	}
	path = parent + "/" + name
	if depth := strings.Count(parent, "/"); depth == 0 || (depth < 3 && t.random.IntN(8) == 0) {
		t.parents[notebook] = append(t.parents[notebook], path)
	}
	return notebook, path
}

func (g *generator) block(nodeType string, children ...node) node {
	g.blocks++
	stamp := time.Date(2025, 1, 1, 0, 0, g.IntN(365*24*3600), 0, time.UTC).Format("20060102150405")
	id := stamp + "-" + strconv.FormatInt(2176782336+g.Int64N(76187381760), 36) // always seven digits
	return node{ID: id, Type: nodeType, Properties: map[string]string{"id": id, "updated": stamp}, Children: children}
}

func text(words string) node { return node{Type: "NodeText", Data: words} }

func (g *generator) linkTo(id, anchor string) {
	g.targets = append(g.targets, node{Type: "NodeTextMark", MarkType: "block-ref", RefID: id, RefSubtype: "d", MarkText: anchor})
}

func (g *generator) document() node {
	document, title := g.block("NodeDocument"), g.words(2, 5)
	document.Spec, document.Properties["type"], document.Properties["title"] = "2", "doc", title
	if g.IntN(4) == 0 {
		document.Properties["tags"] = tagLabel(g.IntN(tagCount))
	}
	for end := g.blocks + 30 + g.IntN(61); g.blocks < end; {
		switch g.IntN(12) {
		case 0:
			heading := g.block("NodeHeading", text(g.words(2, 6)))
			heading.HeadingLevel = 2
			if document.Children = append(document.Children, heading); g.IntN(4) == 0 {
				g.linkTo(heading.ID, heading.Children[0].Data)
			}
		case 1:
			list := g.block("NodeList")
			for range 2 + g.IntN(3) {
				item := g.block("NodeListItem", g.paragraph(12))
				item.ListData = &struct{}{}
				list.ListData, list.Children = item.ListData, append(list.Children, item)
			}
			document.Children = append(document.Children, list)
		default:
			document.Children = append(document.Children, g.paragraph(30))
		}
	}
	g.linkTo(document.ID, title)
	return document
}

func (g *generator) paragraph(mostWords int) node {
	paragraph := g.block("NodeParagraph", text(g.words(4, mostWords)+" "))
	switch luck := g.IntN(100); {
	case luck < 4:
		paragraph.Children = append(paragraph.Children, node{Type: "NodeTextMark", MarkType: "tag", MarkText: tagLabel(g.IntN(tagCount))})
	case luck < 7 && len(g.targets) > 0:
		paragraph.Children = append(paragraph.Children, g.targets[g.IntN(len(g.targets))])
	case luck < 25:
		paragraph.Children = append(paragraph.Children, node{Type: "NodeTextMark", MarkType: "strong", MarkText: g.words(1, 3)})
	}
	return paragraph
}
