package upstream

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/document"
)

type pathArgument struct {
	Path string `json:"path"`
}

// StoredChildren names the documents directly under parent, from the kernel's files, which unlike its index are never behind.
// It costs a tenth of ChildDocuments, and gives no titles. The path "/" is the notebook's root.
func (c *Client) StoredChildren(ctx context.Context, parent Location) (ids []string, err error) {
	entries, err := Read[[]struct {
		Name string `json:"name"`
	}](ctx, c, "/api/file/readDir", pathArgument{"/data/" + parent.Notebook + strings.TrimSuffix(parent.Path, ".sy")})
	for _, entry := range entries {
		if id, isDocument := strings.CutSuffix(entry.Name, ".sy"); isDocument && document.IsID(id) && id != parent.Notebook {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// CustomOrder gives the places that the owner has given to a notebook's documents, by id. It is empty when there are none.
func (c *Client) CustomOrder(ctx context.Context, notebookID string) (places map[string]int, err error) {
	err = c.readFile(ctx, "/data/"+notebookID+"/.siyuan/sort.json", func(content []byte) {
		// The kernel itself takes a file that it cannot read for no order at all.
		if json.Unmarshal(content, &places, trusting) != nil {
			places = nil
		}
	})
	return places, err
}

// readFile hands a workspace file to use, if it exists.
func (c *Client) readFile(ctx context.Context, path string, use func(content []byte)) error {
	body, err := json.Marshal(pathArgument{path})
	if err != nil {
		return err
	}
	return c.Send(ctx, Request{Path: "/api/file/getFile", Body: body}, func(response *Response) error {
		if response.Status == http.StatusOK {
			use(response.Body)
		}
		return nil
	})
}
