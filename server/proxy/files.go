package proxy

import (
	"bytes"
	"html"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/audit/policy"
	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

type workspacePath struct {
	Path string `json:"path" validate:"required,max=4096" target:"file-path R"`
	ignoredFields
}

// declare leaves the path as it was judged.
func (p *workspacePath) declare(*guard.Request) error {
	p.Path = path.Clean("/" + p.Path)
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
	_, within, _ := splitFilePath(file.Path)
	everything, err := x.grant.ReadsEverything(x.ctx)
	switch {
	case err != nil:
		return err
	case everything, within == "/.siyuan/conf.json", within == "/.siyuan/sort.json", isAsset(within):
		return x.download(file, x.stream)
	case isDocumentPath(within):
		return x.download(file, x.sendDocumentFile)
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
	if withheld := x.finish(nil); withheld != nil {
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

// storedNode is a node of a document's file.
type storedNode struct {
	Type       string            `json:"Type,omitzero"`
	Data       string            `json:"Data,omitzero"`
	Properties map[string]string `json:"Properties,omitzero"`
	MarkType   string            `json:"TextMarkType,omitzero"`
	RefID      string            `json:"TextMarkBlockRefID,omitzero"`
	RefSubtype string            `json:"TextMarkBlockRefSubtype,omitzero"`
	Text       string            `json:"TextMarkTextContent,omitzero"`
	Rest       jsonObject        `json:",embed"`
	Children   []*storedNode     `json:"Children,omitzero"`
}

func (n *storedNode) walk(visit func(*storedNode)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.walk(visit)
	}
}

func (x *exchange) sendDocumentFile(response *upstream.Response) error {
	stored, err := x.readAll(response)
	if err != nil {
		return err
	}
	var root storedNode
	if json.Unmarshal(stored, &root, kernelJSON) != nil {
		return notOffered("this file is not a document in SiYuan's format, so borrowed text in it cannot be hidden")
	}
	var anchors []kramdown.Ref
	var refs []*storedNode
	root.walk(func(node *storedNode) {
		delete(node.Properties, databaseNames)
		switch {
		case node.Type == "NodeBlockRefDynamicText": // an old format, which names the target elsewhere
			node.Data = kramdown.Placeholder
		// The kernel empties the id of a ref whose target is gone, and later calls it static. Its anchor stays.
		case strings.Contains(node.MarkType, "block-ref") && (node.RefID == "" || node.RefSubtype != "s"):
			refs, anchors = append(refs, node), append(anchors, kramdown.Ref{ID: node.RefID, Anchor: html.UnescapeString(node.Text), Dynamic: true})
		}
	})
	hidden, err := x.notes.Judge(x.ctx, x.grant, anchors)
	if err != nil {
		return err
	}
	for i, anchor := range anchors {
		if hidden(anchor) {
			refs[i].Text = kramdown.Placeholder
		}
	}
	// A callout's title keeps its refs as text.
	shown, err := x.hideIn(root, kramdown.Markdown)
	if err != nil {
		return err
	}
	response.Stream, response.Length = bytes.NewReader(shown), len(shown)
	return x.stream(response)
}
