package upstream

import (
	"context"
	"net/http"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json"

	"gatewayd/upstream/document"
)

// Tree gives the stored document at a location. It fails if the document is no longer there.
func (c *Client) Tree(ctx context.Context, at Location) (root *ast.Node, err error) {
	request := Request{Path: "/api/file/getFile"}
	if request.Body, err = json.Marshal(struct {
		Path string `json:"path"`
	}{"/data/" + at.Notebook + at.Path}); err != nil {
		return nil, err
	}
	err = c.Send(ctx, request, func(response *Response) (err error) {
		if response.Status == http.StatusAccepted { // how getFile sends its errors
			if _, err = Open[Ignored](request, response.Body); err != nil {
				return err
			}
		}
		if root, err = document.Load(response.Body); err != nil {
			return &Error{Failure: BadReply, Path: request.Path, Detail: err.Error()}
		}
		return nil
	})
	if Failed(err, Refused) {
		return c.treeFromDOM(ctx, at)
	}
	return root, err
}

// treeFromDOM serves encrypted notebooks, whose files the kernel does not hand out.
func (c *Client) treeFromDOM(ctx context.Context, at Location) (*ast.Node, error) {
	const path = "/api/block/getBlockDOM"
	id := at.DocumentID()
	block, err := Read[struct {
		DOM string `json:"dom"`
	}](ctx, c, path, IDArgument{id})
	if err != nil {
		return nil, err
	}
	attrs, err := Read[map[string]string](ctx, c, "/api/attr/getBlockAttrs", IDArgument{id})
	if err != nil {
		return nil, err
	}
	// These calls go by the id alone, and the caller's permission is for the location.
	now, err := c.pathByID(ctx, id)
	if err != nil {
		return nil, err
	}
	if now != at || block.DOM == "" {
		return nil, NothingHappened(path, "gave no text for "+id+", which may have just been moved or removed")
	}
	root, err := document.LoadDOM(block.DOM)
	if err != nil {
		return nil, &Error{Failure: BadReply, Path: path, Detail: "its blocks cannot be read"}
	}
	for name, value := range attrs {
		root.SetIALAttr(name, value)
	}
	document.SetID(root, id)
	return root, nil
}
