package console_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatewayd/audit/trail"
	"gatewayd/catalogcache"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

// startWithCatalog serves the sample catalog, with pairs of old and new text replaced in it.
func startWithCatalog(t *testing.T, replacements ...string) *servertest.Gateway {
	file := filepath.Join(t.TempDir(), "plugins.json")
	must(t, os.WriteFile(file, []byte(strings.NewReplacer(replacements...).Replace(string(catalogcache.SampleCatalog()))), 0o600))
	kernel := kerneltest.OpenSample(t)
	kernel.CreateNotebook("Work")
	return servertest.Start(t, servertest.Options{KernelURL: kernel.URL, KernelToken: kernel.Token, CatalogFile: file})
}

func TestOnlyTheOwnersResolutionHasTheCatalogsText(t *testing.T) {
	g, need := startWithCatalog(t), args{"task": "transcribe audio recordings"}
	g.Admin().Post("/admin/v1/capabilities/resolve", need).Want(http.StatusOK, "consider-plugin", "Transcribes audio", "matchedTerms")
	g.Tool("capability_resolve", need).Want(http.StatusOK, "consider-plugin").Lacks("Transcribes audio")
	g.Admin().Post("/admin/v1/capabilities/resolve", args{"task": " "}).Want(http.StatusBadRequest, "task")

	log, err := os.ReadFile(filepath.Join(g.StateDir, trail.FileName))
	must(t, err)
	if !bytes.Contains(log, []byte(`"surface":"admin"`)) || bytes.Contains(log, []byte("recordings")) || strings.Contains(g.Log(), "recordings") {
		t.Errorf("the call must be on record without the need: %s", log)
	}
}
