package integration

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

func forwardTo(t *testing.T, kernel *kerneltest.Kernel) http.Handler {
	target, err := url.Parse(kernel.URL)
	must(t, err)
	return httputil.NewSingleHostReverseProxy(target)
}

func TestGatewayStartsBeforeSiYuanAndOutlivesItsRestart(t *testing.T) {
	kernel := kerneltest.Open(t)
	notebook := kernel.CreateNotebook("Work")
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, reserved.Close())
	g := servertest.Start(t, servertest.Options{KernelURL: "http://" + reserved.Addr().String(), KernelToken: kernel.Token})

	for range 2 {
		g.Get("/healthz").Want(http.StatusOK)
		g.Get("/readyz").Want(http.StatusServiceUnavailable, "not reachable")
		g.Get("/metrics").Want(http.StatusOK, "gatewayd_kernel_up 0")
		g.Tool("get_document_content", args{"document_id": unknownID}).Want(http.StatusServiceUnavailable, "not reachable")
		g.Tool("siyuan_discover", nil).Want(http.StatusOK, `"connected":false`, "not reachable")

		listener, err := net.Listen("tcp", reserved.Addr().String())
		must(t, err)
		running := &httptest.Server{Listener: listener, Config: &http.Server{Handler: forwardTo(t, kernel)}}
		running.Start()
		g.Tool("list_notebooks", nil).Want(http.StatusOK, notebook)
		kernel.Eventually("the gateway is ready", func() bool { return g.Get("/readyz").Status == http.StatusOK })
		running.Close()
	}
}

func TestKernelFaultsAreNamedAndLetNothingThrough(t *testing.T) {
	w := servertest.NewWorld(t)
	id, private := w.Owner.CreateDoc(w.Work, "/Open", "words"), w.Owner.CreateDoc(w.Private, "/Diary", marker)
	answer := func(status int, body string) servertest.Interceptor {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(status)
			io.WriteString(w, body)
		}
	}
	for name, test := range map[string]struct {
		fault  servertest.Interceptor
		status int
		cause  string
	}{
		"index closed": {answer(200, `{"code":1,"msg":"sql: database is closed"}`), 503, "shutting down"},
		"HTML":         {answer(200, "<html>"+marker), 502, "is this address really SiYuan"},
		"other JSON":   {answer(200, `{"hello":1}`), 502, "is this address really SiYuan"},
		"empty 200":    {answer(200, ""), 502, "it is empty"},
		"error page":   {answer(500, marker), 502, "HTTP 500"},
		"redirect":     {answer(302, ""), 502, "HTTP 302"},
		"half a body": {func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Length", "500")
			io.WriteString(w, `{"code":0,"msg":"","data":{`)
		}, 502, "closed the connection"},
	} {
		t.Run(name, func(t *testing.T) {
			client := w.For(t)
			w.Tap.Intercept(test.fault)
			client.Tool("list_notebooks", nil).Want(test.status, test.cause).Lacks(marker, w.Owner.Token)
			client.OverMCP().Tool("get_document_content", args{"document_id": private}).Want(test.status, test.cause).Lacks(marker)
			client.Post("/api/notebook/getNotebookConf", args{"notebook": w.Work}).Want(test.status, test.cause).Lacks(marker)
			w.Tap.Intercept(nil)
			client.Tool("get_document_content", args{"document_id": id}).Want(http.StatusOK, "words")
		})
	}

	w.Tap.Intercept(answer(200, `{"code":0,"msg":"","data":null}`))
	w.Tool("list_notebooks", nil).Want(http.StatusBadGateway, "listed nothing")
	w.Tool("get_document_content", args{"document_id": id}).Want(http.StatusForbidden)
}

func TestAKernelThatCannotBeUsedIsNamedEverywhere(t *testing.T) {
	const refusal = `{"code":-1,"msg":"只读","data":{"closeTimeout":5000}}`
	type reply struct {
		status int
		body   string
	}
	for name, test := range map[string]struct {
		replies map[string]reply
		status  int
		cause   string
	}{
		"too old":        {map[string]reply{"/api/system/version": {200, `{"code":0,"msg":"","data":"3.6.5"}`}}, 503, "too old"},
		"token rejected": {map[string]reply{"/api/template/renderSprig": {401, ""}}, 502, "rejected the gateway's API token"},
		"locked out":     {map[string]reply{"/api/template/renderSprig": {429, ""}}, 503, "locked this machine out"},
		"half failing":   {map[string]reply{"/api/query/sql": {500, ""}}, 502, "HTTP 500"},
		"read-only": {map[string]reply{
			"/api/template/renderSprig": {200, refusal}, "/api/query/sql": {200, refusal},
			"/api/system/getConf": {200, `{"code":0,"msg":"","data":{"conf":{"readonly":true}}}`},
		}, 503, "--readonly"},
	} {
		t.Run(name, func(t *testing.T) {
			kernel := kerneltest.OpenSample(t)
			id, tap := kernel.CreateDoc(kernel.CreateNotebook("Work"), "/Open", "words"), servertest.NewTap(t, kernel.URL)
			tap.Intercept(func(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
				if faulty, found := test.replies[r.URL.Path]; found {
					w.WriteHeader(faulty.status)
					io.WriteString(w, faulty.body)
					return
				}
				kernel.ServeHTTP(w, r)
			})
			g := servertest.Start(t, servertest.Options{KernelURL: tap.URL, KernelToken: kernel.Token})
			g.Get("/readyz").Want(http.StatusServiceUnavailable, test.cause)
			g.Tool("get_document_content", args{"document_id": id}).Want(test.status, test.cause)
		})
	}
}

func TestBootingKernelIsA503(t *testing.T) {
	kernel := kerneltest.OpenSample(t)
	tap := servertest.NewTap(t, kernel.URL)
	tap.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		io.WriteString(w, `{"code":0,"msg":"","data":{"progress":40}}`)
	})
	g := servertest.Start(t, servertest.Options{KernelURL: tap.URL, KernelToken: kernel.Token})
	g.Tool("list_notebooks", nil).Want(http.StatusServiceUnavailable, "still booting")
	tap.Intercept(nil)
	g.Tool("list_notebooks", nil).Want(http.StatusOK)
}

func TestSlowKernelIsA504AndDelaysNothingElse(t *testing.T) {
	kernel := kerneltest.OpenSample(t)
	notebook, tap := kernel.CreateNotebook("Work"), servertest.NewTap(t, kernel.URL)
	g := servertest.Start(t, servertest.Options{KernelURL: tap.URL, KernelToken: kernel.Token, Config: `{"notebooks": [], "gateway": {"readTimeoutSeconds": 1}}`})
	release := make(chan struct{})
	defer close(release)
	tap.Intercept(func(w http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if r.URL.Path == "/api/query/sql" {
			<-release
		}
		kernel.ServeHTTP(w, r)
	})
	g.Tool("list_all_tags", nil).Want(http.StatusGatewayTimeout, "within 1s")
	g.Tool("list_notebooks", nil).Want(http.StatusOK, notebook)
}

func TestBaseURLMayHaveAPrefixAndATrailingSlash(t *testing.T) {
	kernel := kerneltest.Open(t)
	notebook := kernel.CreateNotebook("Work")
	prefixed := httptest.NewServer(http.StripPrefix("/my notes", forwardTo(t, kernel)))
	t.Cleanup(prefixed.Close)
	for _, address := range []string{kernel.URL + "/", prefixed.URL + "/my%20notes", prefixed.URL + "/my%20notes/"} {
		servertest.Start(t, servertest.Options{KernelURL: address, KernelToken: kernel.Token}).Tool("list_notebooks", nil).Want(http.StatusOK, notebook)
	}
	wrong := servertest.Start(t, servertest.Options{KernelURL: prefixed.URL, KernelToken: kernel.Token})
	wrong.Tool("list_notebooks", nil).Want(http.StatusBadGateway, "HTTP 404")
}

func TestUntrustedCertificateIsNamedAndGetsNoToken(t *testing.T) {
	secure := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	t.Cleanup(secure.Close)
	servertest.Start(t, servertest.Options{KernelURL: secure.URL}).Tool("list_notebooks", nil).Want(http.StatusServiceUnavailable, "certificate")
}

func TestCallersHeadersAndQueryStayWithTheGateway(t *testing.T) {
	w := servertest.NewWorld(t)
	w.Tap.Intercept(func(rw http.ResponseWriter, r *http.Request, kernel http.Handler) {
		if sent := fmt.Sprint(r.URL, r.Header); strings.Contains(sent, marker) || strings.Contains(sent, w.Token) || strings.Contains(sent, "gzip") {
			t.Errorf("the kernel got %s", sent)
		}
		kernel.ServeHTTP(rw, r)
	})
	w.Post("/api/notebook/getNotebookConf?token="+marker, args{"notebook": w.Work}, "Cookie", marker, "X-Forwarded-For", marker).Data(nil)
}
