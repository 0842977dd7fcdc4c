package main

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"gatewayd/deploy/compat"
)

const (
	routerPath = "kernel/api/router.go"
	blockPath  = "kernel/api/block.go"
	block      = "package api\n"
	router     = `package api

func serve(r *Engine) {
	r.Handle("POST", "/api/block/get", auth, get)
	r.Any("/api/echo", echo)
	r.GET("/assets/*path", assets)
	// r.POST("/api/retired", retired)
}
`
)

var record = compat.Record{
	Release: "1.2.3",
	Files:   map[string]string{routerPath: digest([]byte(router)), blockPath: digest([]byte(block))},
	Routes:  []string{"ANY /api/echo", "POST /api/block/get"},
}

// checkout writes the recorded source with edits applied. An empty text leaves the file out.
func checkout(t *testing.T, edits map[string]string) string {
	texts := map[string]string{routerPath: router, blockPath: block}
	maps.Copy(texts, edits)
	files := fstest.MapFS{}
	for path, text := range texts {
		if text != "" {
			files[path] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestReport(t *testing.T) {
	const unchanged = "No difference in these. Other files were not compared, and no test was run.\n"
	renamed := strings.Replace(router, "block/get", "block/fetch", 1)
	elsewhere := func(call string) map[string]string {
		return map[string]string{"kernel/plugin/web.go": "package plugin\nfunc f() { " + call + " }"}
	}
	const oneNew = "\nNew routes, which the gateway refuses (1):\n  "
	for name, c := range map[string]struct {
		edits  map[string]string
		status int
		report string
	}{
		"same source":     {nil, 0, unchanged},
		"CRLF line ends":  {map[string]string{routerPath: strings.ReplaceAll(router, "\n", "\r\n")}, 0, unchanged},
		"route in a test": {map[string]string{"kernel/api/a_test.go": renamed}, 0, unchanged},
		"missing file":    {map[string]string{blockPath: ""}, 1, "\nMissing files (1):\n  " + blockPath + "\n"},
		"renamed route": {map[string]string{routerPath: renamed}, 1,
			"\nChanged files, with their new digests (1):\n  " + routerPath + " " + digest([]byte(renamed)) + "\n" +
				oneNew + "POST /api/block/fetch\n" +
				"\nRemoved routes (1):\n  POST /api/block/get\n"},
		"route in an unrecorded file": {elsewhere(`r.PUT("/api/new", h)`), 1, oneNew + "PUT /api/new\n"},
		"method as a constant":        {elsewhere(`r.Handle(http.MethodPut, "/api/new", h)`), 1, oneNew + "ANY /api/new\n"},
		"control character":           {elsewhere(`r.GET("/api/\x1b[2J", h)`), 1, oneNew + `GET /api/\x1b[2J` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			status := run(record, []string{checkout(t, c.edits)}, &stdout, &stderr)
			if _, report, _ := strings.Cut(stdout.String(), "\n"); status != c.status || report != c.report {
				t.Errorf("status %d, report:\n%s%s\nwant %d:\n%s", status, report, &stderr, c.status, c.report)
			}
		})
	}
}

func TestUnreadableSourceIsAnErrorAndNoReport(t *testing.T) {
	for cause, args := range map[string][]string{
		"usage":                   nil,
		"folder that holds":       {t.TempDir()},
		"kernel/api/block.go:1:1": {checkout(t, map[string]string{blockPath: "<<<<<<< HEAD"})},
	} {
		var stdout, stderr strings.Builder
		if status := run(record, args, &stdout, &stderr); status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), cause) {
			t.Errorf("want 2 and %q, got %d, %q and %q", cause, status, &stdout, &stderr)
		}
	}
}
