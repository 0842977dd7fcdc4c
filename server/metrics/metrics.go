// Package metrics holds the collectors. No label takes a value that a caller can invent.
package metrics

import (
	"net/http"
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Unknown is the label value for a notebook or operation that is not a known one.
const Unknown = "unknown"

var latencyBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30}

// Metrics is one registry and its collectors.
type Metrics struct {
	registry *prometheus.Registry

	Denials            *prometheus.CounterVec
	Decisions          *prometheus.CounterVec
	Rejections         *prometheus.CounterVec
	RequestSeconds     *prometheus.HistogramVec
	KernelSeconds      *prometheus.HistogramVec
	KernelUp           prometheus.Gauge
	AuditWriteFailures prometheus.Counter
	ConfigReloads      prometheus.Counter
	ConfigErrors       prometheus.Counter
	CatalogFetches     *prometheus.CounterVec
}

// New registers every collector that does not read another component's state.
func New(version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "gatewayd", Name: name, Help: help}
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Namespace: "gatewayd", Name: name, Help: help, Buckets: latencyBuckets}, labels)
	}
	m := &Metrics{
		registry: registry,
		Denials: with.NewCounterVec(counter("audit_denials_total", "Denied calls, once for each notebook that fell short."),
			[]string{"operation", "notebook", "missing", "client"}),
		Decisions: with.NewCounterVec(counter("audit_decisions_total", "Decisions, once for each call."),
			[]string{"operation", "surface", "decision", "client"}),
		Rejections: with.NewCounterVec(counter("rejections_total", "Requests turned away for their token, Host, Origin or rate."),
			[]string{"reason", "client"}),
		RequestSeconds:     histogram("request_duration_seconds", "Time to answer a request.", "route", "status"),
		KernelSeconds:      histogram("kernel_request_duration_seconds", "Time that SiYuan took to answer.", "endpoint"),
		KernelUp:           with.NewGauge(prometheus.GaugeOpts(counter("kernel_up", "1 when SiYuan is reachable and booted."))),
		AuditWriteFailures: with.NewCounter(counter("audit_write_failures_total", "Audit records that could not be written.")),
		ConfigReloads:      with.NewCounter(counter("config_reloads_total", "Changes of config.json that were applied.")),
		ConfigErrors:       with.NewCounter(counter("config_errors_total", "Times that config.json or the agents file could not be read or saved.")),
		CatalogFetches:     with.NewCounterVec(counter("catalog_fetches_total", "Fetches of the plugin catalog."), []string{"outcome"}),
	}
	m.Gauge("build_info", "Always 1; the labels name the build.", prometheus.Labels{"version": version, "go_version": runtime.Version()},
		func() float64 { return 1 })
	return m
}

// Gauge registers a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, labels prometheus.Labels, read func() float64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "gatewayd", Name: name, Help: help, ConstLabels: labels}, read))
}

// Flag registers a gauge that is 1 while holds is true.
func (m *Metrics) Flag(name, help string, labels prometheus.Labels, holds func() bool) {
	m.Gauge(name, help, labels, func() float64 {
		if holds() {
			return 1
		}
		return 0
	})
}

// Handler serves the registry.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}
