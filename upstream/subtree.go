package upstream

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// Descendants gives every document below parent, from the kernel's files, which unlike its index are never behind
// and are there for a closed notebook too. It costs one call for each document that has children.
func (c *Client) Descendants(ctx context.Context, parent Location) ([]Location, error) {
	var found []Location
	for folders := []string{strings.TrimSuffix(strings.TrimSuffix(parent.Path, ".sy"), "/")}; len(folders) > 0; folders = folders[1:] {
		entries, err := Read[[]struct {
			Name  string `json:"name"`
			IsDir bool   `json:"isDir"`
		}](ctx, c, "/api/file/readDir", pathArgument{"/data/" + parent.Notebook + folders[0]})
		// A document without children has no folder.
		if refusal, _ := errors.AsType[*Error](err); err != nil && (refusal == nil || refusal.Code != http.StatusNotFound) {
			return nil, err
		}
		for _, entry := range entries {
			switch path := folders[0] + "/" + entry.Name; {
			case strings.HasPrefix(entry.Name, "."):
			case entry.IsDir:
				folders = append(folders, path)
			case strings.HasSuffix(path, ".sy"):
				found = append(found, Location{parent.Notebook, path})
			}
		}
	}
	return found, nil
}
