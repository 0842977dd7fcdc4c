package kerneltest

import (
	"bytes"
	"mime/multipart"

	"github.com/go-json-experiment/json"
)

// Upload stores a file in the shared assets folder, and gives the path that links to it.
func (k *Kernel) Upload(name string, content []byte) string {
	k.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file[]", name)
	file.Write(content)
	form.Close()
	var envelope struct {
		Data struct {
			Stored map[string]string `json:"succMap"`
		} `json:"data"`
	}
	reply := k.Post("/api/asset/upload", form.FormDataContentType(), &body)
	if json.Unmarshal(reply.Body, &envelope) != nil || envelope.Data.Stored[name] == "" {
		k.t.Fatalf("uploading %s: %s", name, reply.Body)
	}
	return envelope.Data.Stored[name]
}
