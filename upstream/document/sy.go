package document

import (
	"errors"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// syOptions keep an empty ListData, as the kernel does: it cannot index a list that has none.
var syOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	json.OmitZeroStructFields(true), jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true))

// Load reads a .sy file, or one block as Store wrote it.
func Load(data []byte) (*ast.Node, error) {
	root := &ast.Node{}
	if err := json.Unmarshal(data, root, syOptions); err != nil || root.TypeStr == "" {
		return nil, errors.New("it is not a document in SiYuan's .sy format") // the decoder's message may quote note text
	}
	linkLoaded(root)
	return root, nil
}

// linkLoaded moves the fields that lute has only for JSON into those that it works with.
func linkLoaded(n *ast.Node) {
	if n.Type = ast.Str2NodeType(n.TypeStr); n.Type != Unknown {
		n.TypeStr = ""
	}
	if n.Data != "" {
		n.Tokens = []byte(n.Data)
	}
	if len(n.Properties) > 0 {
		n.KramdownIAL = parse.Map2IAL(n.Properties)
		sortAttrs(n.KramdownIAL)
	}
	if n.ListData == nil && (n.Type == ast.NodeList || n.Type == ast.NodeListItem) {
		n.ListData = &ast.ListData{}
	}
	for _, child := range n.Children {
		if child != nil {
			linkLoaded(child)
			n.AppendChild(child)
		}
	}
	n.Data, n.Properties, n.Children = "", nil, nil
}

// Store writes a document or a block in the format of a .sy file.
func Store(n *ast.Node) []byte {
	data, _ := json.Marshal(storable(n), syOptions) // strings, numbers and a tree of them always encode
	return data
}

func storable(n *ast.Node) *ast.Node {
	stored := *n
	stored.Data, stored.Properties = string(n.Tokens), parse.IAL2MapUnEsc(n.KramdownIAL)
	if n.Type != Unknown {
		stored.TypeStr = n.Type.String()
	}
	for child := n.FirstChild; child != nil; child = child.Next {
		if child.Type != ast.NodeKramdownBlockIAL {
			stored.Children = append(stored.Children, storable(child))
		}
	}
	return &stored
}

// Stored is a document or a block as a field of a JSON record. The zero value is null.
type Stored struct{ *ast.Node }

func (s Stored) MarshalJSON() ([]byte, error) {
	if s.Node == nil {
		return []byte("null"), nil
	}
	return Store(s.Node), nil
}

func (s *Stored) UnmarshalJSON(data []byte) (err error) {
	if s.Node = nil; string(data) != "null" {
		s.Node, err = Load(data)
	}
	return err
}
