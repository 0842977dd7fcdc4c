package upstream

import (
	"bytes"
	"context"
	"mime/multipart"
)

// UploadAsset stores a file where a document's assets go, and gives the path by which notes link to it.
// A name that ends in an id replaces the asset of that name.
func (c *Client) UploadAsset(ctx context.Context, documentID, name string, content []byte) (stored string, err error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // Writes to memory cannot fail.
	form.WriteField("id", documentID)
	file, _ := form.CreateFormFile("file[]", name)
	file.Write(content)
	form.Close()

	request := Request{Path: "/api/asset/upload", Body: body.Bytes(), ContentType: form.FormDataContentType(), Writes: true}
	err = c.Send(ctx, request, func(response *Response) error {
		reply, err := Open[struct {
			Stored map[string]string `json:"succMap"`
		}](request, response.Body)
		if stored = reply.Stored[name]; err == nil && stored == "" {
			err = NothingHappened(request.Path, "stored no file")
		}
		return err
	})
	return stored, err
}

// Snapshot is a saved state of the whole workspace.
type Snapshot struct {
	ID   string `json:"id"`
	Memo string `json:"memo"`
	// Created is in Unix milliseconds.
	Created int64 `json:"created"`
	Size    int64 `json:"size"`
}

// SnapshotPage is a page of snapshots, newest first.
type SnapshotPage struct {
	Snapshots  []Snapshot `json:"snapshots"`
	PageCount  int        `json:"pageCount"`
	TotalCount int        `json:"totalCount"`
}

// Snapshots lists one page, counted from 1. The kernel refuses when it has no data repo key.
func (c *Client) Snapshots(ctx context.Context, number int) (SnapshotPage, error) {
	const path = "/api/repo/getRepoSnapshots"
	page, err := Read[*SnapshotPage](ctx, c, path, struct {
		Page int `json:"page"`
	}{number})
	if err != nil {
		return SnapshotPage{}, err
	}
	if page == nil {
		return SnapshotPage{}, NothingHappened(path, "listed nothing")
	}
	return *page, nil
}

// CreateSnapshot adds none when nothing has changed since the last.
func (c *Client) CreateSnapshot(ctx context.Context, memo string) error {
	_, err := Write[Ignored](ctx, c, "/api/repo/createSnapshot", struct {
		Memo string `json:"memo"`
	}{memo})
	return err
}

// StartRollback answers at once, and alike for an id that names no snapshot.
func (c *Client) StartRollback(ctx context.Context, snapshotID string) error {
	// Without sessionID, even an empty one, SiYuan 3.7.0 reports a failure and rolls back all the same.
	_, err := Write[Ignored](ctx, c, "/api/repo/checkoutRepo", struct {
		ID        string `json:"id"`
		SessionID string `json:"sessionID"`
	}{ID: snapshotID})
	return err
}
