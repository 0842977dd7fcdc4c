package upstream

import (
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
)

// Asset gives a file such as assets/a.png that the document at a location links to, or nil if there is none.
// It looks in the shared folder, beside the document and at the top of its notebook.
func (c *Client) Asset(ctx context.Context, at Location, asset string, maxBytes int) (file []byte, err error) {
	for _, folder := range slices.Compact([]string{"/data", path.Join("/data", at.Notebook, path.Dir(at.Path)), path.Join("/data", at.Notebook)}) {
		request := Request{Path: "/api/file/getFile", Streams: true}
		if request.Body, err = json.Marshal(pathArgument{folder + "/" + asset}); err != nil {
			return nil, err
		}
		err = c.Send(ctx, request, func(response *Response) (err error) {
			if response.Status != http.StatusOK { // how getFile says that there is no such file
				return nil
			}
			if file, err = io.ReadAll(io.LimitReader(response.Stream, int64(maxBytes)+1)); err != nil {
				return &Error{Failure: Interrupted, Path: request.Path}
			}
			if len(file) > maxBytes {
				return &Error{Failure: ReplyTooLarge, Path: request.Path, Detail: strconv.Itoa(maxBytes>>20) + " MiB"}
			}
			return nil
		})
		if file != nil || err != nil {
			break
		}
	}
	return file, err
}
