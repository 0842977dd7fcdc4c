package upstream

import (
	"context"
	"strings"
)

// SearchIgnore gives the owner's conditions on what a search may find: SQL on a row of blocks, one for each line of a file.
func (c *Client) SearchIgnore(ctx context.Context) (conditions []string, err error) {
	err = c.readFile(ctx, "/data/.siyuan/searchignore", func(content []byte) {
		for line := range strings.Lines(string(content)) {
			if line = strings.TrimSpace(line); line != "" {
				conditions = append(conditions, line)
			}
		}
	})
	return conditions, err
}

// IgnoresDocuments reports whether the owner has told SiYuan to keep some documents out of its index.
func (c *Client) IgnoresDocuments(ctx context.Context) (ignores bool, err error) {
	err = c.readFile(ctx, "/data/.siyuan/indexignore", func(content []byte) { ignores = strings.TrimSpace(string(content)) != "" })
	return ignores, err
}
