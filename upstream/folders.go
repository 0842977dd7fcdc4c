package upstream

import (
	"bytes"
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

// StoredFile is a document's file.
type StoredFile struct {
	Location
	// Updated is when it was last written, in Unix seconds.
	Updated int64 `json:"updated"`
}

// StoredFiles lists all documents of a notebook, also of a closed one.
func (c *Client) StoredFiles(ctx context.Context, notebookID string) (files []StoredFile, _ error) {
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		entries, err := Read[[]struct {
			Name    string `json:"name"`
			IsDir   bool   `json:"isDir"`
			Updated int64  `json:"updated"`
		}](ctx, c, "/api/file/readDir", pathArgument{"/data/" + notebookID + folders[0]})
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if path := folders[0] + "/" + entry.Name; entry.IsDir && document.IsID(entry.Name) {
				folders = append(folders, path)
			} else if strings.HasSuffix(path, ".sy") {
				files = append(files, StoredFile{Location{notebookID, path}, entry.Updated})
			}
		}
	}
	return files, nil
}

// maxSearchedFiles bounds the time of FindInFiles to a few seconds.
const maxSearchedFiles = 5000

// FindInFiles gives the documents of a notebook whose files hold text. It serves a closed notebook, which has no index.
// complete is false if the notebook was too large to search, or could not be read.
func (c *Client) FindInFiles(ctx context.Context, notebookID, text string) (found []Location, complete bool) {
	files, err := c.StoredFiles(ctx, notebookID)
	if len(files) > maxSearchedFiles {
		return nil, false
	}
	for i := 0; err == nil && i < len(files); i++ {
		err = c.readFile(ctx, "/data/"+notebookID+files[i].Path, func(content []byte) {
			if bytes.Contains(content, []byte(text)) {
				found = append(found, files[i].Location)
			}
		})
	}
	return found, err == nil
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
