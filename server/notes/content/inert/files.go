package inert

import (
	"path"
	"slices"
	"strings"
)

// fileTypes are the extensions of files that neither a browser nor the system runs. The kernel serves an asset
// from its own origin by its extension, and guesses the type from the content if it does not know the extension.
var fileTypes = strings.Fields(`png jpg jpeg gif webp avif bmp ico tif tiff heic
	mp3 wav ogg oga opus m4a aac flac mp4 m4v mov webm mkv avi
	pdf txt md csv tsv json log docx xlsx pptx odt ods odp epub zip gz tgz tar 7z`)

// FileTypes lists the extensions that may be uploaded.
func FileTypes() []string { return slices.Clone(fileTypes) }

// IsInertFile reports whether a file of that name may be uploaded or shown in a frame.
func IsInertFile(name string) bool {
	name = strings.ToLower(name)
	// On macOS the kernel unpacks this kind of archive into the assets folder.
	return slices.Contains(fileTypes, strings.TrimPrefix(path.Ext(name), ".")) && !strings.HasSuffix(name, ".rtfd.zip")
}
