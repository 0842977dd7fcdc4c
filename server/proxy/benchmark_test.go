package proxy_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

// BenchmarkPlainCall is one checked and audited call, from the router to a kernel that gives a fixed 1 KB.
// Its figures include that kernel's HTTP server.
func BenchmarkPlainCall(b *testing.B) {
	const notebook = "20260101120000-abc1234"
	fixed := []byte(`{"code":0,"msg":"","data":{"notebooks":[],"text":"` + strings.Repeat("x", 970) + `"}}`)
	kernel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Write(fixed) }))
	defer kernel.Close()
	gateway := servertest.Start(b, servertest.Options{KernelURL: kernel.URL, Config: `{"notebooks": [{"id": "` + notebook + `", "permissions": ["R"]}]}`})
	router, arguments, body := gateway.Server.Routes().(http.Handler), []byte(`{"notebook":"`+notebook+`"}`), bytes.NewReader(nil)
	request := httptest.NewRequest(http.MethodPost, gateway.URL+"/api/notebook/getNotebookConf", nil)
	request.Header.Set("Authorization", "Token "+gateway.Token)
	request.Body, request.ContentLength = io.NopCloser(body), int64(len(arguments))
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(arguments)
		reply := &httptest.ResponseRecorder{}
		if router.ServeHTTP(reply, request); reply.Code != http.StatusOK {
			b.Fatalf("status %d", reply.Code)
		}
	}
}
