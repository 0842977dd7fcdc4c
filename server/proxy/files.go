package proxy

import (
	"bytes"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

type workspacePath struct {
	Path string `json:"path" validate:"required,max=4096" target:"file-path R"`
	ignoredFields
}

// declare leaves the path as it was judged. The handlers decide on the page that the file belongs to.
func (p *workspacePath) declare(request *guard.Request) error {
	p.Path = path.Clean("/" + p.Path)
	request.Targets[0].Somewhere = true
	return nil
}

// splitFilePath finds the notebook whose folder holds a file, and the file's path within it.
func splitFilePath(workspacePath string) (notebookID, within string, err error) {
	below, inData := strings.CutPrefix(path.Clean("/"+workspacePath), "/data/")
	notebookID, within, _ = strings.Cut(below, "/")
	// Windows reads a backslash as a slash and a colon as a stream's name, and drops a name's last spaces and dots.
	ambiguous := strings.ContainsAny(within, "\\:\x00") ||
		slices.ContainsFunc(strings.Split(within, "/"), func(name string) bool { return strings.TrimRight(name, ". ") != name })
	if !inData || !policy.IsNotebookID(notebookID) || ambiguous {
		return "", "", notOffered("only plain paths under /data/<notebook id>/ are offered, because other files hold SiYuan's token or the text of every notebook")
	}
	return notebookID, "/" + within, nil
}

func getFile(x *exchange, file *workspacePath) error {
	notebookID, within, _ := splitFilePath(file.Path)
	everything, err := x.grant.ReadsEverything(x.ctx)
	hasPages := x.grant.Access().HasPages()
	switch {
	case err != nil:
		return err
	case everything:
		return x.download(file, x.stream)
	case isDocumentPath(within):
		if at := (upstream.Location{Notebook: notebookID, Path: within}); hasPages {
			// Asked by its id, a hidden page is denied just as one that is not there.
			page := guard.Target{Kind: guard.Block, ID: at.DocumentID(), Needs: audit.Read, Claimed: at}
			if err := x.grant.Require(x.ctx, guard.Request{Targets: []guard.Target{page}}); err != nil {
				return err
			}
		}
		return x.download(file, x.sendDocumentFile)
	case within == "/.siyuan/conf.json":
		if err := x.grant.Require(x.ctx, guard.Request{Targets: []guard.Target{{Kind: guard.Notebook, ID: notebookID, Needs: audit.Read}}}); err != nil {
			return err
		}
		return x.download(file, x.stream)
	case hasPages:
		return notOffered("under rules on pages, only a notebook's documents and its conf.json are offered as files; use get_asset for an asset")
	case within == "/.siyuan/sort.json", isAsset(within):
		return x.download(file, x.stream)
	}
	return notOffered("such a file may hold text borrowed from other notebooks; a notebook's documents, settings and assets are offered")
}

func isAsset(within string) bool {
	above, _, found := strings.Cut(within, "/assets/")
	return found && isFolder(above)
}

// download hands the file to use while it is still on the connection. The kernel reports an error with HTTP 202.
func (x *exchange) download(file *workspacePath, use func(*upstream.Response) error) error {
	request, err := x.kernelRequest(file)
	if err != nil {
		return err
	}
	request.Streams = true
	return x.kernel.Send(x.ctx, request, func(response *upstream.Response) (err error) {
		if response.Status == http.StatusOK {
			return use(response)
		}
		if response.Body, err = x.readAll(response); err != nil {
			return err
		}
		if err := checkEnvelope(request, response); err != nil {
			return err
		}
		return x.nothingHappened("gave no file")
	})
}

// maxDocumentFileBytes bounds a file that must be held in memory to be cleaned.
const maxDocumentFileBytes = 64 << 20

func (x *exchange) readAll(response *upstream.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Stream, maxDocumentFileBytes+1))
	switch {
	case err != nil:
		return nil, &upstream.Error{Failure: upstream.Interrupted, Path: x.endpoint.Path}
	case len(body) > maxDocumentFileBytes:
		return nil, &upstream.Error{Failure: upstream.ReplyTooLarge, Path: x.endpoint.Path, Detail: strconv.Itoa(maxDocumentFileBytes>>20) + " MiB"}
	}
	return body, nil
}

func (x *exchange) stream(response *upstream.Response) error {
	if withheld := x.grant.Finish(nil); withheld != nil {
		return withheld
	}
	x.w.Header().Set("Content-Type", response.ContentType)
	if response.Length >= 0 {
		x.w.Header().Set("Content-Length", strconv.Itoa(response.Length))
	}
	x.w.WriteHeader(http.StatusOK)
	if _, err := io.Copy(x.w, response.Stream); err != nil {
		panic(http.ErrAbortHandler) // or half a file would look whole
	}
	return nil
}

func (x *exchange) sendDocumentFile(response *upstream.Response) error {
	stored, err := x.readAll(response)
	if err != nil {
		return err
	}
	root, err := document.Load(stored)
	if err != nil {
		return notOffered("this file is not a document in SiYuan's format, so borrowed text in it cannot be hidden")
	}
	if err := x.notes.Content.Show(x.ctx, x.grant, root); err != nil {
		return err
	}
	shown := document.Store(root)
	response.Stream, response.Length = bytes.NewReader(shown), len(shown)
	return x.stream(response)
}
