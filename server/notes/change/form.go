package change

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"gatewayd/upstream"
)

// FormUpload is the step that stores the files of a multipart form as assets. It cannot be undone.
type FormUpload struct {
	ContentType string `json:"content_type"`
	// Form is kept only by a plan that waits for approval. Any other sends Stream as it arrives.
	Form   []byte    `json:"form,omitzero"`
	Stream io.Reader `json:"-"`
	// Names has the caller's name for each name in the form. It is complete once the form has been read.
	Names map[string]string `json:"names"`

	// stored has the path of each asset by its name in the form, once the step is sent.
	stored map[string]string
}

func (u *FormUpload) Needs() []Need                           { return nil }
func (u *FormUpload) Check(context.Context, *Operation) error { return nil }
func (u *FormUpload) Inverse() []Step                         { return nil }

func (u *FormUpload) Send(ctx context.Context, op *Operation) error {
	request := upstream.Request{Path: "/api/asset/upload", Upload: u.Stream, ContentType: u.ContentType, Writes: true}
	if u.Stream == nil {
		request.Upload = bytes.NewReader(u.Form)
	}
	return op.Kernel.Send(ctx, request, func(response *upstream.Response) error {
		reply, err := upstream.Open[struct {
			Stored map[string]string `json:"succMap"`
		}](request, response.Body)
		u.stored = reply.Stored
		return err
	})
}

func (u *FormUpload) Confirm(_ context.Context, op *Operation) error {
	paths := map[string]string{}
	for name, path := range u.stored {
		op.Notes.Content.NoteUpload(path)
		paths[cmp.Or(u.Names[name], name)] = path
	}
	op.ReportData(struct {
		Failed *[]string         `json:"errFiles"`
		Paths  map[string]string `json:"succMap"`
	}{Paths: paths})
	if len(u.stored) != len(u.Names) {
		return upstream.NothingHappened("the upload", "did not store every file")
	}
	return nil
}

func (u *FormUpload) Diff(context.Context, Viewer) (string, error) {
	return Section("upload to the assets folder", nil, slices.Sorted(maps.Keys(u.Names))), nil
}
