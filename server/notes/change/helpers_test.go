package change_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/88250/lute/ast"

	"gatewayd/server/servertest"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

type (
	args  = servertest.Args
	world = servertest.World
)

const marker = "zanzibarmarker"

// result has the fields of all writing tools.
type result struct {
	DocumentID       string   `json:"document_id"`
	BlockIDs         []string `json:"block_ids"`
	Version          string   `json:"version"`
	Content          string   `json:"content"`
	Title            string   `json:"title"`
	NextCursor       string   `json:"next_cursor"`
	MovedCount       int      `json:"moved_count"`
	ChangedDocuments int      `json:"changed_documents"`
	SnapshotID       string   `json:"snapshot_id"`
	Created          bool     `json:"created"`
	Path             string   `json:"path"`
	Markdown         string   `json:"markdown"`
	OperationID      string   `json:"operation_id"`
	Undoable         bool     `json:"undoable"`
	UndoNote         string   `json:"undo_note"`
	DryRun           bool     `json:"dry_run"`
	Diff             string   `json:"diff"`
}

func call(t testing.TB, c servertest.Client, tool string, arguments args) (r result) {
	t.Helper()
	c.For(t).Tool(tool, arguments).Into(&r)
	return r
}

func undo(t testing.TB, c servertest.Client, write result) servertest.Reply {
	t.Helper()
	return c.For(t).Tool("undo_operation", args{"operation_id": write.OperationID})
}

func with(arguments args, name string, value any) args {
	extended := args{name: value}
	for name, value := range arguments {
		extended[name] = value
	}
	return extended
}

// stored reads a document or a block straight from the kernel's file.
func stored(w *world, id string) *ast.Node {
	var at upstream.Location
	w.Owner.Call("/api/filetree/getPathByID", args{"id": id}, &at)
	root, err := document.Load(w.Owner.Raw("/api/file/getFile", args{"path": "/data/" + at.Notebook + at.Path}).Body)
	if err != nil {
		panic(err)
	}
	return document.Find(root, id)
}

func body(w *world, id string) string { return document.Markdown(false, stored(w, id)) }

// withIDs is the body with the id of every block, and its fingerprint, which covers the attributes too.
func withIDs(w *world, id string) string {
	root := stored(w, id)
	return document.Markdown(true, root) + document.Fingerprint(root)
}

func blockWith(t testing.TB, w *world, documentID, blockType, text string) string {
	t.Helper()
	for block := range document.Blocks(stored(w, documentID)) {
		if document.Type(block) == blockType && strings.HasPrefix(strings.TrimSpace(document.Text(block)), text) {
			return block.ID
		}
	}
	t.Fatalf("no %s block starts with %q in:\n%s", blockType, text, body(w, documentID))
	return ""
}

func paragraph(t testing.TB, w *world, documentID, text string) string {
	t.Helper()
	return blockWith(t, w, documentID, document.TypeParagraph, text)
}

// whereIs gives a document's notebook and path of titles, or "" if it is gone.
func whereIs(w *world, id string) string {
	if w.Owner.Raw("/api/filetree/getPathByID", args{"id": id}).Code != 0 {
		return ""
	}
	var location struct {
		Notebook string `json:"notebook"`
	}
	var titlePath string
	w.Owner.Call("/api/filetree/getPathByID", args{"id": id}, &location)
	w.Owner.Call("/api/filetree/getHPathByID", args{"id": id}, &titlePath)
	return location.Notebook + titlePath
}

func idsAt(w *world, notebook, path string) (ids []string) {
	w.Owner.Call("/api/filetree/getIDsByHPath", args{"notebook": notebook, "path": path}, &ids)
	return ids
}

func ownerAppends(w *world, documentID, markdown string) {
	w.Owner.Call("/api/block/appendBlock", args{"parentID": documentID, "dataType": "markdown", "data": markdown}, nil)
}

func ownerMoves(w *world, documentID, toID string) {
	w.Owner.Call("/api/filetree/moveDocsByID", args{"fromIDs": []string{documentID}, "toID": toID}, nil)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\ngot  %.3000s\nwant %.3000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func atOnce(count int, act func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { act(i) })
	}
	group.Wait()
}

// isWrite tells the kernel's calls that change something.
func isWrite(path string) bool {
	name := path[strings.LastIndex(path, "/")+1:]
	return !slices.ContainsFunc([]string{"get", "ls", "list", "check", "sql", "flush", "boot", "version", "read", "render", "push"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) }) || name == "checkoutRepo"
}

func writesDuring(w *world, act func()) []string {
	return slices.DeleteFunc(w.Tap.During(act), func(path string) bool { return !isWrite(path) })
}

// interceptWrites hands the writes, numbered from 1, to intercept.
func interceptWrites(w *world, intercept func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler)) {
	var lock sync.Mutex
	count := 0
	w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if !isWrite(r.URL.Path) {
			kernel.ServeHTTP(reply, r)
			return
		}
		lock.Lock()
		count++
		number := count
		lock.Unlock()
		intercept(number, reply, r, kernel)
	})
}

// holdFirstWrite keeps the next write from the kernel. arrived is closed when it is being held.
func holdFirstWrite(w *world) (arrived <-chan struct{}, release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if number == 1 {
			close(held)
			<-released
		}
		kernel.ServeHTTP(reply, r)
	})
	return held, sync.OnceFunc(func() { close(released) })
}

func peek(r *http.Request) string {
	text, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(text))
	return string(text)
}

func refuse(reply http.ResponseWriter) {
	io.WriteString(reply, `{"code":-1,"msg":"the test refuses","data":null}`)
}
