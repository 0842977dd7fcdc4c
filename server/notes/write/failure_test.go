package write_test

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

// threeSteps makes a document and an overwrite that takes an update, an insert and a delete.
func threeSteps(w *world, path string) (id string, overwrite args) {
	id = w.Owner.CreateDoc(w.Work, path, "the first line\n\n# kept\n\n# also kept\n\n```\ncode\n```")
	return id, args{"document_id": id, "content": "the first line, amended\n\n# kept\n\n> new\n\n# also kept", "idempotency_key": path}
}

func TestAFailureHalfwayPutsTheDocumentBack(t *testing.T) {
	w := servertest.NewWorld(t)
	for name, fail := range map[string]func(http.ResponseWriter){
		"refused":   refuse,
		"skipped":   func(reply http.ResponseWriter) { io.WriteString(reply, `{"code":0,"msg":"","data":null}`) },
		"cut off":   func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"error 500": func(reply http.ResponseWriter) { reply.WriteHeader(http.StatusInternalServerError) },
	} {
		for failing, outcome := range map[int]string{1: "as it was", 2: "put back as it was", 3: "put back as it was"} {
			id, overwrite := threeSteps(w, "/"+name+string(rune('0'+failing)))
			original := withIDs(w, id)
			interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
				if number == failing {
					fail(reply)
					return
				}
				kernel.ServeHTTP(reply, r)
			})
			w.Tool("update_document", overwrite).Want(http.StatusBadGateway, outcome).Lacks("operation_id", "may have been applied")
			equal(t, name, withIDs(w, id), original)
			call(t, w.Client, "update_document", overwrite)
		}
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

	added := args{"document_id": id, "content": "three", "idempotency_key": "k"}
	w.Tool("append_to_document", added).Want(http.StatusBadGateway, "may have been applied", "operation_id")
	w.Tap.Intercept(nil)
	w.Tool("append_to_document", added).Want(http.StatusConflict, "interrupted")
	equal(t, "body", body(w, id), "two\n\nthree")
}

func TestWhatCannotBePutBackIsNamedAndCanBeUndoneLater(t *testing.T) {
	w := servertest.NewWorld(t)
	breakHalfway := func(path string) (id, original string, failure result) {
		id, overwrite := threeSteps(w, path)
		original, amended := withIDs(w, id), paragraph(t, w, id, "the first")
		interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
			if number > 1 {
				refuse(reply)
				return
			}
			kernel.ServeHTTP(reply, r)
		})
		reply := w.Tool("update_document", overwrite).Want(http.StatusBadGateway, "3 steps, 1 were applied (update "+amended+")")
		w.Tap.Intercept(nil)
		w.Restart()
		w.Tool("update_document", overwrite).Want(http.StatusConflict, "interrupted")
		return id, original, result{OperationID: reply.Problem().OperationID}
	}

	id, original, failure := breakHalfway("/left alone")
	undo(t, w.Client, failure).Want(http.StatusOK)
	equal(t, "body", withIDs(w, id), original)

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
		if number != 2 {
			kernel.ServeHTTP(reply, r)
			return
		}
		kernel.ServeHTTP(httptest.NewRecorder(), r)
		<-answered
	})
	reply := w.Tool("update_document", overwrite)
	close(answered)
	reply.Want(http.StatusGatewayTimeout, "may have been applied", "1 were accepted")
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
	w.Tool("move_documents", args{"from_ids": []string{a, b}, "to_notebook_root": w.Reference}).Want(http.StatusBadGateway, "put back")
	equal(t, "places", whereIs(w, a)+whereIs(w, b), w.Work+"/p/a"+w.Work+"/b")
}
