package console

import (
	"cmp"
	"embed"
	"net/http"
	"path"

	"github.com/go-chi/chi/v5"

	"gatewayd/server/problem"
)

//go:embed page
var page embed.FS

// With no Trusted Types policy allowed, the browser refuses to parse any string as markup or script.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes does not rely on the system's table, which on Windows often calls scripts plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".txt":  "text/plain; charset=utf-8",
	".svg":  "image/svg+xml",
}

func (c *console) servePage(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(chi.URLParam(r, "file"), "index.html")
	content, err := page.ReadFile("page/" + name)
	if name == "command.txt" {
		content = []byte(c.SignInCommand)
	} else if err != nil {
		problem.Write(w, r, problem.New(problem.NotFound, "the console has no such file"))
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Write(content)
}
