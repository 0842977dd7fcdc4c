package integration

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"

	"gatewayd"
	"gatewayd/audit"
	"gatewayd/catalogcache"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

const kernelPath = "/api/{group}/{endpoint}"

func loadDescription(t *testing.T) *openapi3.T {
	t.Helper()
	description, err := openapi3.NewLoader().LoadFromData(gatewayd.OpenAPI)
	must(t, err)
	must(t, description.Validate(t.Context()))
	return description
}

func TestAPIDescriptionHasExactlyTheRoutes(t *testing.T) {
	description, w := loadDescription(t), servertest.NewWorld(t)
	routed := map[string]bool{}
	must(t, chi.Walk(w.Server.Routes(), func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(pattern, "/api/") {
			// Every method is routed there, so that each is refused in SiYuan's envelope.
			if pattern = kernelPath; method != http.MethodGet {
				method = http.MethodPost
			}
		}
		routed[method+" "+pattern] = true
		return nil
	}))
	for _, tool := range w.Server.Tools().All() {
		routed["POST /v1/tools/"+tool.Name] = true
	}
	for path, item := range description.Paths.Map() {
		for method := range item.Operations() {
			if !routed[method+" "+path] {
				t.Errorf("%s %s is described but not routed", method, path)
			}
			delete(routed, method+" "+path)
		}
	}
	for route := range routed {
		t.Errorf("%s is routed but not described", route)
	}
}

// conformance holds real replies to the description, and notes which operations have succeeded.
type conformance struct {
	t           *testing.T
	description *openapi3.T
	succeeded   map[string]bool
}

// check takes the path as the description spells it.
func (c *conformance) check(method, path string, reply servertest.Reply) servertest.Reply {
	c.t.Helper()
	item := c.description.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		c.t.Fatalf("%s %s is not described", method, path)
	}
	if err := openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: httptest.NewRequest(method, "/", nil),
			Route:   &routers.Route{Spec: c.description, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		},
		Status: reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}); err != nil {
		c.t.Errorf("%s %s: %.1500v", method, path, err)
	}
	if reply.Status/100 == 2 {
		c.succeeded[method+" "+path] = true
	}
	return reply
}

func TestRealRepliesFitTheAPIDescription(t *testing.T) {
	owner := kerneltest.Open(t)
	catalog := filepath.Join(t.TempDir(), "plugins.json")
	must(t, os.WriteFile(catalog, catalogcache.SampleCatalog(), 0o600))
	g := servertest.Start(t, servertest.Options{KernelURL: owner.URL, KernelToken: owner.Token, CatalogFile: catalog})
	work := owner.CreateNotebook("Work")
	g.Tool("list_notebooks", nil).Want(http.StatusOK)
	c := &conformance{t, loadDescription(t), map[string]bool{}}

	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/openapi.yaml", "/v1/catalog", "/v1/tools"} {
		c.check(http.MethodGet, path, g.Get(path))
	}
	c.check(http.MethodGet, "/v1/tools", g.Get("/v1/tools?query=search"))
	c.check(http.MethodGet, "/v1/catalog", g.As("").Get("/v1/catalog").Want(http.StatusUnauthorized))
	c.check(http.MethodGet, kernelPath, g.Get("/api/system/version"))
	c.check(http.MethodPost, kernelPath, g.Post("/api/notebook/lsNotebooks", nil))
	c.check(http.MethodPost, kernelPath, g.Post("/api/notebook/removeNotebook", args{"notebook": work}).Want(http.StatusForbidden))
	c.check(http.MethodPost, "/mcp", rpc(g.Client, "/mcp", "2025-06-18", "tools/list", "{}"))
	c.check(http.MethodPost, "/v1/tools/{name}", g.Tool("siyuan_call", args{"name": "list_notebooks"}))
	c.check(http.MethodPost, "/v1/tools/{name}", g.Tool("no_such_tool", nil).Want(http.StatusNotFound))
	c.check(http.MethodPost, "/v1/tools/{name}", g.Tool("create_document", args{"notebook_id": work, "path": "/a", "content": "b"}).Want(http.StatusForbidden))

	for _, notebook := range owner.Notebooks() {
		g.Allow(notebook.ID, audit.Full)
	}
	c.checkTools(g, owner, work)
	c.checkAdmin(g, work)

	for path, item := range c.description.Paths.Map() {
		for method := range item.Operations() {
			if !c.succeeded[method+" "+path] {
				t.Errorf("no successful reply of %s %s was checked", method, path)
			}
		}
	}
}
