package monitoring_test

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/server/servertest"
)

// prometheus is a real server that runs the shipped config and rules, only faster.
type prometheus struct {
	url string
	// patience is shared by all waits, so that many failing queries do not add up.
	patience context.Context
}

func startPrometheus(t *testing.T, target string) prometheus {
	binary, dir := program(t, "prometheus"), t.TempDir()
	rules, err := filepath.Abs("rules.yml")
	must(t, err)
	config := strings.NewReplacer("15s", "500ms", "127.0.0.1:6807", target, "rules.yml", rules).Replace(read(t, "prometheus.yml"))
	must(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	free.Close()
	server := exec.CommandContext(t.Context(), binary, "--log.level=warn", "--web.listen-address="+free.Addr().String(),
		"--config.file=prometheus.yml", "--storage.tsdb.path=data")
	server.Dir, server.Stderr = dir, t.Output()
	must(t, server.Start())
	patience, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(func() {
		cancel()
		server.Wait()
	})
	return prometheus{"http://" + free.Addr().String(), patience}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// await repeats a query until it gives a series.
func (p prometheus) await(t *testing.T, query string) {
	t.Helper()
	for {
		var reply struct {
			ErrorType string `json:"errorType"`
			Error     string `json:"error"`
			Data      struct {
				Result []struct{} `json:"result"`
			} `json:"data"`
		}
		response, err := http.PostForm(p.url+"/api/v1/query", url.Values{"query": {query}})
		if err == nil {
			err = json.UnmarshalRead(response.Body, &reply)
			response.Body.Close()
		}
		if len(reply.Data.Result) > 0 {
			return
		}
		if reply.ErrorType == "bad_data" || p.patience.Err() != nil {
			t.Fatalf("no series for %s: %s (%v)", query, reply.Error, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func TestPrometheusScrapesTheGateway(t *testing.T) {
	w := servertest.NewWorld(t)
	instance := strings.TrimPrefix(w.URL, "http://")
	p := startPrometheus(t, instance)
	p.await(t, `up{job="gatewayd"} == 1`)
	for range 10 {
		exercise(w)
	}

	t.Run("bursts fire their alerts", func(t *testing.T) {
		p.await(t, `gatewayd_audit_denials_total{operation="get_document_tree", missing="R", notebook="`+w.Private+`"} == 10`)
		p.await(t, `ALERTS{alertname="GatewaydDenialBurst", alertstate="firing", client="default"}`)
		p.await(t, `ALERTS{alertname="GatewaydRejectionBurst", alertstate="firing"}`)
	})

	t.Run("every query of the dashboard gives data", func(t *testing.T) {
		var dashboard struct {
			Panels []struct {
				Title   string `json:"title"`
				Targets []struct {
					Expr string `json:"expr"`
				} `json:"targets"`
			} `json:"panels"`
		}
		must(t, json.Unmarshal([]byte(read(t, "dashboard.json")), &dashboard))
		if len(dashboard.Panels) == 0 {
			t.Error("the dashboard has no panel")
		}
		variables := strings.NewReplacer("$instance", instance, "$__rate_interval", "1m")
		for _, panel := range dashboard.Panels {
			if len(panel.Targets) == 0 {
				t.Errorf("the panel %q has no query", panel.Title)
			}
			for _, target := range panel.Targets {
				p.await(t, variables.Replace(target.Expr))
			}
		}
	})

	t.Run("faults start their alerts", func(t *testing.T) {
		must(t, os.WriteFile(w.ConfigPath, []byte("{"), 0o600))
		w.Tap.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
		for _, alert := range []string{"GatewaydCatalogStale", "GatewaydConfigInvalid", "GatewaydKernelDown"} {
			p.await(t, `ALERTS{alertname="`+alert+`"}`)
		}
		w.Stop()
		p.await(t, `ALERTS{alertname="GatewaydDown"}`)
	})
}
