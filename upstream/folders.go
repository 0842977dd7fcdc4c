package upstream

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/kramdown"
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
		if id, isDocument := strings.CutSuffix(entry.Name, ".sy"); isDocument && kramdown.IsID(id) && id != parent.Notebook {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// CustomOrder gives the places that the owner has given to a notebook's documents, by id. It is empty when there are none.
func (c *Client) CustomOrder(ctx context.Context, notebookID string) (places map[string]int, err error) {
	body, err := json.Marshal(pathArgument{"/data/" + notebookID + "/.siyuan/sort.json"})
	if err != nil {
		return nil, err
	}
	err = c.Send(ctx, Request{Path: "/api/file/getFile", Body: body}, func(response *Response) error {
		// The kernel itself takes a file that it cannot read for no order at all.
		if response.Status != http.StatusOK || json.Unmarshal(response.Body, &places, trusting) != nil {
			places = nil
		}
		return nil
	})
	return places, err
}
