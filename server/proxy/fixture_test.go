package proxy_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
)

type args = servertest.Args

const (
	secret    = "okapi lullaby"
	unknownID = "20200101000000-nowhere"
)

// world has a document in each notebook. The one in Work borrows from the one in Private.
type world struct {
	*servertest.World
	t                                      *testing.T
	privateDoc, privateBlock, referenceDoc string
	workDoc, heading, borrowing, plain     string
}

func newWorld(t *testing.T) *world {
	w := &world{World: servertest.NewWorld(t), t: t}
	w.privateDoc = w.Owner.CreateDoc(w.Private, "/Diary", "first\n\nown #shared# #hush#")
	w.privateBlock = w.Owner.Children(w.privateDoc)[0].ID
	w.Owner.UpdateBlock(w.privateBlock, secret)
	w.referenceDoc = w.Owner.CreateDoc(w.Reference, "/Handbook", "a handbook on tides #shared#")
	w.workDoc = w.Owner.CreateDoc(w.Work, "/Plan", fmt.Sprintf("# Goals\n\nsee ((%s '%s')) there\n\nplain words on tides #shared#", w.privateBlock, secret))
	children := w.Owner.Children(w.workDoc)
	w.heading, w.borrowing, w.plain = children[0].ID, children[1].ID, children[2].ID
	w.Owner.Flush()
	return w
}

func (w *world) api(path string, arguments any) servertest.Reply {
	w.t.Helper()
	return w.Post("/api/"+path, arguments)
}

// ok wants code 0.
func (w *world) ok(path string, arguments any) servertest.Reply {
	w.t.Helper()
	reply := w.api(path, arguments)
	reply.Data(nil)
	return reply
}

// kernelWrites are the endpoints by which plans change notes.
var kernelWrites = regexp.MustCompile(`^/api/(transactions|attr/set|file/put|filetree/(create|move|remove|rename))`)

// refused wants an error that holds the texts, and that the kernel saw neither the call nor any write.
func (w *world) refused(status int, path string, arguments any, texts ...string) servertest.Reply {
	w.t.Helper()
	var reply servertest.Reply
	for _, seen := range w.Tap.During(func() { reply = w.api(path, arguments) }) {
		if seen == "/api/"+path || kernelWrites.MatchString(seen) {
			w.t.Fatalf("the kernel saw %s: %s", seen, reply.Body)
		}
	}
	return reply.Want(status, append(texts, fmt.Sprintf(`"code":%d`, status))...).Lacks(secret)
}

// allowEverywhere sets every notebook's permissions, the user guides' too.
func (w *world) allowEverywhere(permissions audit.Permissions) {
	for _, notebook := range w.Owner.Notebooks() {
		w.Allow(notebook.ID, permissions)
	}
}

// pretend makes the kernel answer a path with body, and do nothing.
func (w *world) pretend(path, body string) {
	w.Tap.Intercept(func(out http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if r.URL.Path != "/api/"+path {
			kernel.ServeHTTP(out, r)
			return
		}
		fmt.Fprint(out, body)
	})
}

func (w *world) stored(id, text string) bool { return strings.Contains(w.Owner.Kramdown(id), text) }

func (w *world) hasUserGuides() bool { return len(w.Owner.Notebooks()) > 3 }

func (w *world) needsRealKernel() {
	if !w.Owner.Real {
		w.t.Skip("the sample workspace lacks these endpoints")
	}
}

func storagePath(id string) string { return "/" + id + ".sy" }

func markdown(text string, more args) args {
	more["dataType"], more["data"] = "markdown", text
	return more
}
