package server

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"
	"github.com/go-json-experiment/json"

	"gatewayd"
	"gatewayd/catalogcache/resolve"
	"gatewayd/server/guard"
	"gatewayd/server/mcp"
	"gatewayd/server/problem"
	"gatewayd/server/proxy"
	"gatewayd/server/strict"
	"gatewayd/server/tools"
)

func (s *Server) routes() *chi.Mux {
	router := chi.NewRouter()
	router.Use(s.observe, s.checkHostAndOrigin)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		problem.Write(w, r, problem.New(problem.NotFound, "there is no such route; /openapi.yaml lists them"))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if router.Match(chi.NewRouteContext(), method, r.URL.Path) {
				w.Header().Add("Allow", method)
			}
		}
		problem.Write(w, r, problem.New(problem.MethodNotAllowed, "this route takes only %v", w.Header().Values("Allow")))
	})

	router.Get("/healthz", s.serveHealth)
	router.Get("/readyz", s.serveReadiness)
	router.Method(http.MethodGet, "/metrics", s.metrics.Handler())
	router.Get("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		w.Write(gatewayd.OpenAPI)
	})

	agent := router.With(s.authenticate(false), s.limitBody)
	agent.With(guard.Decoding(s.decodeTool), s.guard.Middleware).Post("/v1/tools/{name}", runTool)
	agent.With(guard.Decoding(s.decodeDiscover), s.guard.Middleware).Get("/v1/tools", runTool)
	agent.Get("/v1/catalog", s.serveCatalog)
	agent.Method(http.MethodPost, "/mcp", mcp.NewHandler(mcp.Config{Tools: s.tools, Guard: s.guard, Version: s.config.Version, Logger: s.logger}))
	api := proxy.New(s.guard, s.notes, s.tools.Changes())
	guarded := agent.With(guard.Decoding(api.Decode), s.guard.Middleware)
	guarded.Post("/api/*", api.Serve)
	guarded.Get("/api/*", api.Serve)
	s.mountConsole(router)
	return router
}

func (s *Server) decodeTool(r *http.Request) (*tools.Call, error) {
	body, err := strict.ReadBody(r)
	if err != nil {
		return nil, err
	}
	return s.tools.DecodeCall(r.Context(), guard.CallerOf(r.Context()), chi.URLParam(r, "name"), body, r.Header.Get("Idempotency-Key"))
}

func (s *Server) decodeDiscover(r *http.Request) (*tools.Call, error) {
	arguments, err := json.Marshal(map[string]string{"query": r.URL.Query().Get("query")})
	if err != nil {
		return nil, problem.Invalid("the query is not valid UTF-8")
	}
	return s.tools.Decode(guard.CallerOf(r.Context()), tools.DiscoverName, arguments, "")
}

func runTool(w http.ResponseWriter, r *http.Request) {
	call, grant := guard.Admitted[*tools.Call](r)
	result, err := call.Run(r.Context(), grant)
	guard.Reply(w, r, grant, result, err)
}

func (s *Server) serveCatalog(w http.ResponseWriter, r *http.Request) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "0"))
	if err != nil {
		problem.Write(w, r, problem.Invalid("limit must be a whole number up to %d", resolve.MaxPageSize))
		return
	}
	page, err := guard.Do(r.Context(), s.guard, guard.CallerOf(r.Context()), guard.Request{Operation: "list_catalog", Open: true},
		func(ctx context.Context, _ *guard.Grant) (resolve.Page, error) {
			page, err := s.resolver().List(ctx, r.URL.Query().Get("cursor"), limit)
			return page, tools.CatalogError(err)
		})
	if err != nil {
		problem.Write(w, r, err)
		return
	}
	problem.WriteJSON(w, http.StatusOK, page)
}
