package tools

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/server/tools/picture"
)

const (
	// maxAssetBytes is 4 MiB in Base64, which is under the 5 MB that models take for an image.
	maxAssetBytes = 3 << 20
	// maxPictureBytes bounds a picture that is read in order to be scaled down.
	maxPictureBytes = 24 << 20
)

type assetArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Path       string `json:"path" validate:"required,max=4096" doc:"As the document links to it: assets/…"`
}

// Asset is a file. Over MCP, an image's Content goes as image content instead.
type Asset struct {
	MediaType string `json:"media_type"`
	Content   []byte `json:"content,omitzero" doc:"In Base64."`
	Note      string `json:"note,omitzero"`
}

// IsImage reports whether models can look at the file.
func (a Asset) IsImage() bool {
	return len(a.Content) > 0 && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, a.MediaType)
}

func (t *Table) getAsset() *Tool {
	return define(About{
		Name: "get_asset", Somewhere: audit.Read,
		Summary:  "Look at an image, or get another file, that a document links to.",
		Details:  "Up to 3 MiB; a larger PNG or JPEG is scaled down.",
		Keywords: "view an image in a note, see picture, download attachment, read asset, 查看笔记图片, 读取附件",
	}, func(arguments *assetArguments, _ guard.Caller) (guard.Request, error) {
		if arguments.Path = content.AssetPath(arguments.Path); arguments.Path == "" {
			return guard.Request{}, problem.Invalid(`argument "path" must be an asset's, such as assets/photo-20260101120000-abc1234.png`)
		}
		return on(guard.Block, arguments.DocumentID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *assetArguments) (Asset, error) {
		shown, err := t.notes.Content.Read(ctx, grant, grant.Location(arguments.DocumentID))
		if err != nil {
			return Asset{}, err
		}
		if !content.Assets(shown)[arguments.Path] {
			return Asset{}, problem.New(problem.NotOffered, "this document does not link to %.200q; give the path as get_document_content shows it", arguments.Path)
		}
		limit := maxAssetBytes
		if extension := strings.ToLower(path.Ext(arguments.Path)); extension == ".png" || extension == ".jpg" || extension == ".jpeg" {
			limit = maxPictureBytes
		}
		file, err := t.kernel.Asset(ctx, grant.Location(arguments.DocumentID), arguments.Path, limit)
		if err != nil {
			return Asset{}, err
		}
		if file == nil {
			return Asset{}, problem.New(problem.NotFound, "the document links to %.200q, but SiYuan has no such file", arguments.Path)
		}
		if len(file) <= maxAssetBytes {
			return Asset{MediaType: mediaTypeOf(arguments.Path, file), Content: file}, nil
		}
		if file, err = picture.Shrink(ctx, file); err != nil || len(file) > maxAssetBytes {
			return Asset{}, problem.New(problem.TooLarge, "the file is larger than 3 MiB, and is not a PNG or JPEG of up to %d megapixels that could be scaled down",
				picture.MaxPixels/1_000_000)
		}
		return Asset{MediaType: "image/jpeg", Content: file, Note: "The stored image is larger than 3 MiB; this copy is scaled down."}, nil
	})
}

// mediaTypeOf goes by the content, since a model's API rejects an image whose type is not true.
func mediaTypeOf(name string, file []byte) string {
	mediaType, _, _ := strings.Cut(http.DetectContentType(file), ";")
	if strings.EqualFold(path.Ext(name), ".svg") && strings.HasPrefix(mediaType, "text/") {
		return "image/svg+xml"
	}
	return mediaType
}
