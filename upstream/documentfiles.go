package upstream

import (
	"bytes"
	"context"
	"mime/multipart"
	"strings"
)

// Child is where a document with this id stands directly under l.
func (l Location) Child(id string) Location {
	return Location{l.Notebook, strings.TrimSuffix(strings.TrimSuffix(l.Path, ".sy"), "/") + "/" + id + ".sy"}
}

// DocumentFile gives a document's .sy file. It is nil if there is none, or if the kernel does not hand it out, as in an encrypted notebook.
func (c *Client) DocumentFile(ctx context.Context, at Location) (file []byte, err error) {
	err = c.readFile(ctx, "/data/"+at.Notebook+at.Path, func(content []byte) { file = bytes.Clone(content) })
	return file, err
}

// PutDocumentFile stores a .sy file. The kernel knows nothing of it until IndexDocuments.
func (c *Client) PutDocumentFile(ctx context.Context, at Location, file []byte) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // Writes to memory cannot fail.
	form.WriteField("path", "/data/"+at.Notebook+at.Path)
	part, _ := form.CreateFormFile("file", at.DocumentID()+".sy")
	part.Write(file)
	form.Close()
	request := Request{Path: "/api/file/putFile", Body: body.Bytes(), ContentType: form.FormDataContentType(), Writes: true}
	return c.Send(ctx, request, func(response *Response) error {
		_, err := Open[Ignored](request, response.Body)
		return err
	})
}

type pathsArgument struct {
	Notebook string   `json:"notebook,omitzero"`
	Paths    []string `json:"paths"`
}

// IndexDocuments makes the kernel take in the files at these places, and show them in its window.
func (c *Client) IndexDocuments(ctx context.Context, places []Location) error {
	var arguments pathsArgument
	for _, at := range places {
		arguments.Paths = append(arguments.Paths, at.Notebook+at.Path)
	}
	if _, err := Write[Ignored](ctx, c, "/api/filetree/upsertIndexes", arguments); err != nil {
		return err
	}
	_, err := Write[Ignored](ctx, c, "/api/ui/reloadFiletree", noArguments{})
	return err
}

// SortDocuments sets the custom order of the documents directly under parent. Those that ids leaves out come last.
func (c *Client) SortDocuments(ctx context.Context, parent Location, ids []string) error {
	arguments := pathsArgument{Notebook: parent.Notebook}
	for _, id := range ids {
		arguments.Paths = append(arguments.Paths, parent.Child(id).Path)
	}
	_, err := Write[Ignored](ctx, c, "/api/filetree/changeSort", arguments)
	return err
}

// CreateEmptyDocument makes a document that holds one empty paragraph. Its parent must exist, and its id must be free.
func (c *Client) CreateEmptyDocument(ctx context.Context, at Location, title string) error {
	_, err := Write[Ignored](ctx, c, "/api/filetree/createDoc", struct {
		Location
		Title    string `json:"title"`
		Markdown string `json:"md"`
	}{Location: at, Title: title})
	return err
}

// DailyNotePath gives the path of titles at which a notebook keeps today's note. It is empty if the notebook has no such setting.
func (c *Client) DailyNotePath(ctx context.Context, notebookID string) (string, error) {
	notebook, err := Read[struct {
		Conf struct {
			Template string `json:"dailyNoteSavePath"`
		} `json:"conf"`
	}](ctx, c, "/api/notebook/getNotebookConf", struct {
		Notebook string `json:"notebook"`
	}{notebookID})
	if err != nil || strings.Trim(notebook.Conf.Template, "/") == "" {
		return "", err
	}
	return Read[string](ctx, c, "/api/template/renderSprig", struct {
		Template string `json:"template"`
	}{notebook.Conf.Template})
}
