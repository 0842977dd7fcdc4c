// Package monitoring_test holds the Prometheus and Grafana files to the metrics that the gateway exports.
package monitoring_test

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatewayd/server/servertest"
)

// program finds a program of Prometheus's. Only CI insists on it.
func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// exercise makes each metric with labels appear: a denial, a rejection and a failed fetch of the catalog.
func exercise(w *servertest.World) {
	w.Tool("get_document_tree", servertest.Args{"id": w.Private}).Want(http.StatusForbidden)
	w.As("wrong").Tool("list_notebooks", nil).Want(http.StatusUnauthorized)
	w.Get("/v1/catalog")
}

func exposition(t *testing.T) string {
	w := servertest.NewWorld(t)
	exercise(w)
	return string(w.Get("/metrics").Want(http.StatusOK).Body)
}

func TestPromtoolAccepts(t *testing.T) {
	promtool := program(t, "promtool")
	for _, args := range []string{"check config prometheus.yml", "test rules rules_test.yml"} {
		if output, err := exec.Command(promtool, strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}

func TestEveryMetricThatIsNamedIsExported(t *testing.T) {
	exported := exposition(t)
	for _, path := range []string{"rules.yml", "dashboard.json"} {
		names := regexp.MustCompile(`\b(gatewayd|process|go_memstats)_[a-z_]+\b`).FindAllString(read(t, path), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", path)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(exported) {
				t.Errorf("%s names %s, which is not exported", path, name)
			}
		}
	}
}

func TestEveryMetricAndAlertIsDocumented(t *testing.T) {
	found := func(pattern, text string) (names []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}
	existing := append(found(`# TYPE (gatewayd_\w+)`, exposition(t)), found(`alert: (\w+)`, read(t, "rules.yml"))...)
	documented := found("(?m)^\\| `([Gg]atewayd\\w+)`", read(t, "../../docs/operations.md"))
	for _, name := range slices.Concat(existing, documented) {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/operations.md has no row for %s", name)
		} else if !slices.Contains(existing, name) {
			t.Errorf("docs/operations.md has a row for %s, which does not exist", name)
		}
	}
}
