package change

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Upload is the step that stores a file for a document. It reports path, and markdown that links to it.
type Upload struct {
	At       upstream.Location `json:"at"`
	Filename string            `json:"filename"`
	Size     int               `json:"size"`
	// Content is stored only while the upload is held.
	Content []byte `json:"content,omitzero"`
	irreversible

	content []byte
}

// Asset is where an upload was stored.
type Asset struct {
	Path     string `json:"path,omitzero"`
	Markdown string `json:"markdown,omitzero" doc:"A link to the file, to write into the document."`
}

// Upload plans to store a file for the document at a place. The result must embed Asset.
func (op *Operation) Upload(at upstream.Location, filename string, content []byte) (Plan, error) {
	step := &Upload{At: at, Filename: filename, Size: len(content), content: content}
	if op.Grant.Held() {
		step.Content = content
	}
	return Plan{Steps: Steps{step}, Final: "any note may link to an asset once it is stored; the owner can clear unused assets in SiYuan"},
		op.Notes.Content.CheckUpload(op.Grant, filename)
}

func (u *Upload) Needs() []Need { return []Need{{At: u.At, Permissions: audit.Write, Use: Appends}} }

var (
	linkText   = strings.NewReplacer("[", "", "]", "")
	imageTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg", ".ico"}
)

func (u *Upload) Send(ctx context.Context, op *Operation) error {
	if u.content == nil {
		u.content = u.Content
	}
	// With a fresh id in its name, the file can neither replace an asset nor show that another notebook has the same one.
	extension := path.Ext(u.Filename)
	name := strings.TrimSuffix(u.Filename, extension) + "-" + document.NewID(op.Kernel.Now(ctx)) + extension
	stored, err := op.Kernel.UploadAsset(ctx, u.At.DocumentID(), name, u.content)
	link := "[" + linkText.Replace(u.Filename) + "](" + strings.ReplaceAll(stored, " ", "%20") + ")"
	if slices.Contains(imageTypes, strings.ToLower(extension)) {
		link = "!" + link
	}
	if err == nil {
		op.Notes.Content.NoteUpload(stored)
		op.Report(Asset{stored, link})
	}
	return err
}

func (u *Upload) Diff(ctx context.Context, viewer Viewer) (string, error) {
	return Section("upload for "+viewer.Name(ctx, u.At), nil, []string{fmt.Sprintf("%s (%d bytes)", u.Filename, u.Size)}), nil
}
