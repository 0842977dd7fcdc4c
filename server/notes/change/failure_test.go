package change_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

const threeStepsContent = "the first line, amended\n\n# kept\n\n> new\n\n# also kept"

// threeSteps makes a document and an overwrite that takes an update, an insert and a delete.
func threeSteps(w *world, path string) (id string, overwrite args) {
	id = w.Owner.CreateDoc(w.Work, path, "the first line\n\n# kept\n\n# also kept\n\n```\ncode\n```")
	return id, args{"document_id": id, "content": threeStepsContent, "idempotency_key": path}
}

// onlyFirstOperation passes on just the start of a transaction, as when the kernel skips what it cannot do.
func onlyFirstOperation(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
	text := peek(r)
	text = text[:strings.Index(text, `,{"action"`)] + text[strings.LastIndex(text, "]}]"):]
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	kernel.ServeHTTP(reply, r)
}

func TestAFailureHalfwayPutsTheDocumentBack(t *testing.T) {
	w := servertest.NewWorld(t)
	for name, fail := range map[string]servertest.Interceptor{
		"skipped": func(reply http.ResponseWriter, _ *http.Request, _ http.Handler) {
			io.WriteString(reply, `{"code":0,"msg":"","data":null}`)
		},
		"cut off": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
		"in part": onlyFirstOperation,
		"error 500": func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			onlyFirstOperation(httptest.NewRecorder(), r, kernel)
			reply.WriteHeader(http.StatusInternalServerError)
		},
	} {
		id, overwrite := threeSteps(w, "/"+name)
		original := withIDs(w, id)
		interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			if number == 1 {
				fail(reply, r, kernel)
				return
			}
			kernel.ServeHTTP(reply, r)
		})
		w.Tool("update_document", overwrite).Want(http.StatusBadGateway, "as it was").Lacks("operation_id", "may have been applied")
		equal(t, name, withIDs(w, id), original)
		call(t, w.Client, "update_document", overwrite)
		equal(t, name+", retried", body(w, id), overwrite["content"].(string))
	}
}

func TestAnEditWhoseReplyIsLostIsConfirmedByReading(t *testing.T) {
	w := servertest.NewWorld(t)
	id := w.Owner.CreateDoc(w.Work, "/plan", "one")
	interceptWrites(w, func(_ int, _ http.ResponseWriter, r *http.Request, kernel http.Handler) {
		kernel.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
	call(t, w.Client, "update_block", args{"block_id": paragraph(t, w, id, "one"), "content": "two"})
	equal(t, "body", body(w, id), "two")

	call(t, w.Client, "append_to_document", args{"document_id": id, "content": "three"})
	equal(t, "body", body(w, id), "two\n\nthree")
}

func TestWhatCannotBePutBackIsNamedAndCanBeUndoneLater(t *testing.T) {
	w := servertest.NewWorld(t)
	breakHalfway := func(path string) (id, original string, failure result) {
		id, overwrite := threeSteps(w, path)
		original = withIDs(w, id)
		interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			if number > 1 {
				refuse(reply)
				return
			}
			onlyFirstOperation(reply, r, kernel)
		})
		reply := w.Tool("update_document", overwrite).Want(http.StatusBadGateway, "may have been applied")
		w.Tap.Intercept(nil)
		w.Restart()
		return id, original, result{OperationID: reply.Problem().OperationID}
	}

	id, original, failure := breakHalfway("/left alone")
	undo(t, w.Client, failure).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)

	id, _, _ = breakHalfway("/retried")
	call(t, w.Client, "update_document", args{"document_id": id, "content": threeStepsContent, "idempotency_key": "/retried"})
	equal(t, "body", body(w, id), threeStepsContent)

	id, _, failure = breakHalfway("/edited since")
	w.Owner.UpdateBlock(paragraph(t, w, id, "the first"), "the owner's words")
	undo(t, w.Client, failure).Want(http.StatusConflict)
	equal(t, "whether the owner's edit stands", strings.HasPrefix(body(w, id), "the owner's words"), true)
}

func TestAnEditThatTimesOutIsNotPutBackBlindly(t *testing.T) {
	t.Parallel()
	kernel := kerneltest.Open(t)
	w := &world{Owner: kernel, Tap: servertest.NewTap(t, kernel.URL), Work: kernel.CreateNotebook("Work")}
	w.Gateway = servertest.Start(t, servertest.Options{KernelURL: w.Tap.URL, KernelToken: kernel.Token, Config: `{"notebooks": [], "gateway": {"writeTimeoutSeconds": 1}}`})
	w.Allow(w.Work, audit.Full)
	id, overwrite := threeSteps(w, "/plan")
	original, answered := withIDs(w, id), make(chan struct{})
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if number != 1 {
			kernel.ServeHTTP(reply, r)
			return
		}
		kernel.ServeHTTP(httptest.NewRecorder(), r)
		<-answered
	})
	reply := w.Tool("update_document", overwrite)
	close(answered)
	reply.Want(http.StatusGatewayTimeout, "may have been applied")
	undo(t, w.Client, result{OperationID: reply.Problem().OperationID}).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)
}

func TestAMoveThatStopsHalfwayIsPutBack(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Allow(w.Reference, audit.Full)
	a, b := w.Owner.CreateDoc(w.Work, "/p/a", ""), w.Owner.CreateDoc(w.Work, "/b", "")
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if number > 1 {
			kernel.ServeHTTP(reply, r)
			return
		}
		ownerMoves(w, a, w.Reference)
		refuse(reply)
	})
	w.Tool("move_documents", args{"from_ids": []string{a, b}, "to_notebook_root": w.Reference}).Want(http.StatusBadGateway, "as it was")
	equal(t, "places", whereIs(w, a)+whereIs(w, b), w.Work+"/p/a"+w.Work+"/b")
}

func TestAStoppingKernelGetsNoSecondParent(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Owner.CreateDoc(w.Work, "/Projects/a", "")
	w.Tap.Intercept(func(reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if r.URL.Path == "/api/filetree/getIDsByHPath" {
			reply.Write([]byte(`{"code": 0, "msg": "", "data": []}`))
			return
		}
		kernel.ServeHTTP(reply, r)
	})
	equal(t, "writes", len(writesDuring(w, func() {
		w.Tool("create_document", args{"notebook_id": w.Work, "path": "/Projects/b", "content": "x"}).Want(http.StatusServiceUnavailable, "stopping")
	})), 0)
}
