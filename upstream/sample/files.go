package sample

import (
	"cmp"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const maxUploadBytes = 64 << 20

type pathArgs struct {
	Path string `json:"path"`
}

// files maps each path from the workspace root to what is stored there.
func (w *Workspace) files() map[string]any {
	files := map[string]any{}
	for _, n := range w.Notebooks {
		files["/data/"+string(n.ID)+"/.siyuan/conf.json"] = n.Conf
	}
	for _, doc := range w.Docs {
		files["/data/"+string(doc.Box)+doc.Path] = doc.Root
	}
	for name, content := range w.Assets {
		files[name] = fileBytes(content)
	}
	return files
}

// journal lists the index work that is pending.
func (w *Workspace) journal() (lines fileBytes) {
	for _, doc := range w.stale {
		action := "upsert"
		if doc.claimed == nil {
			action = "delete"
		} else if doc.indexedBox != "" && doc.indexedPlace != string(doc.Box)+doc.Path+w.hpath(doc) {
			action = "move"
		}
		lines = append(lines, `{"action":"`+action+`","id":"`+doc.Root.ID+`"}`+"\n"...)
	}
	return lines
}

func (w *Workspace) getFile(args pathArgs) (any, error) {
	if args.Path == "/temp/queue/index.queue" {
		return w.journal(), nil
	}
	switch file := w.files()[path.Clean("/"+args.Path)].(type) {
	case nil:
		return nil, &failure{status: http.StatusAccepted, code: http.StatusNotFound, msg: "file does not exist"}
	case fileBytes:
		return file, nil
	default:
		encoded, err := json.Marshal(file, lenient)
		return fileBytes(encoded), err
	}
}

func (w *Workspace) readDir(args pathArgs) (any, error) {
	type entry struct {
		Name      string `json:"name"`
		IsDir     bool   `json:"isDir"`
		IsSymlink bool   `json:"isSymlink"`
	}
	dir := strings.TrimSuffix(path.Clean("/"+args.Path), "/") + "/"
	entries := map[string]entry{}
	for file := range w.files() {
		if rest, inside := strings.CutPrefix(file, dir); inside {
			name, _, isDir := strings.Cut(rest, "/")
			entries[name] = entry{Name: name, IsDir: isDir}
		}
	}
	if len(entries) == 0 && dir != "/data/assets/" {
		return nil, &failure{code: http.StatusNotFound, msg: "path does not exist"}
	}
	list := slices.AppendSeq([]entry{}, maps.Values(entries))
	slices.SortFunc(list, func(a, b entry) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

// upload follows assetsDirPath anywhere, and lets a name that ends in an id replace that asset.
func (w *Workspace) upload(r *http.Request) (any, error) {
	r.Body = http.MaxBytesReader(nil, r.Body, maxUploadBytes)
	if err := r.ParseMultipartForm(maxUploadBytes); err != nil {
		return nil, err
	}
	dir := path.Join("/data", cmp.Or(r.PostFormValue("assetsDirPath"), "assets"))
	stored := map[string]string{}
	for _, header := range r.MultipartForm.File["file[]"] {
		content, err := readUpload(header)
		if err != nil {
			return nil, err
		}
		extension := path.Ext(header.Filename)
		stem := strings.TrimSuffix(header.Filename, extension)
		if !nodeID(stem[max(0, len(stem)-idLength):]).wellFormed() {
			stem += "-" + string(newID())
		}
		name := path.Join(dir, stem+extension)
		w.mu.Lock()
		w.Assets[name] = content
		w.mu.Unlock()
		stored[header.Filename] = strings.TrimPrefix(name, "/data/")
	}
	return struct {
		Failed []string          `json:"errFiles"`
		Stored map[string]string `json:"succMap"`
	}{Stored: stored}, nil
}

func readUpload(header *multipart.FileHeader) ([]byte, error) {
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
