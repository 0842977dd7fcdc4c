package server

import (
	"github.com/prometheus/client_golang/prometheus"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/resolve"
)

// catalog is a cache and its resolver, under one version of the settings.
type catalog struct {
	settings catalogcache.Settings
	cache    *catalogcache.Cache
	resolver *resolve.Resolver
}

func (s *Server) resolver() *resolve.Resolver { return s.catalog.Load().resolver }

// useCatalog replaces the catalog if its settings changed. The new one starts from the last good copy on disk.
func (s *Server) useCatalog(settings catalogcache.Settings) error {
	old := s.catalog.Load()
	if old != nil && old.settings == settings {
		return nil
	}
	cache, err := catalogcache.New(catalogcache.Config{
		Settings: settings, StateDir: s.config.StateDir, File: s.config.CatalogFile, Transport: s.config.CatalogTransport, Logger: s.logger,
		OnFetch: func(outcome string) { s.metrics.CatalogFetches.WithLabelValues(outcome).Inc() },
	})
	if err != nil {
		return err
	}
	s.catalog.Store(&catalog{settings, cache, resolve.New(cache, settings)})
	if old != nil {
		old.cache.Close()
	}
	return nil
}

func (s *Server) measureCatalog() {
	status := func() catalogcache.Status { return s.catalog.Load().cache.Status() }
	for _, state := range []catalogcache.State{catalogcache.StateIdle, catalogcache.StateFresh, catalogcache.StateStale, catalogcache.StateUnavailable} {
		s.metrics.Flag("catalog_state", "1 for the state that the plugin catalog is in.", prometheus.Labels{"state": string(state)},
			func() bool { return status().State == state })
	}
	s.metrics.Flag("catalog_fetch_failing", "1 when the latest fetch of the catalog failed.", nil, func() bool { return status().LastError != "" })
	s.metrics.Gauge("catalog_age_seconds", "Time since the last good fetch.", nil, func() float64 { return status().Age.Seconds() })
	s.metrics.Gauge("catalog_entries", "Valid entries in the catalog.", nil, func() float64 { return float64(status().Entries) })
	s.metrics.Gauge("catalog_invalid_entries", "Entries that were skipped.", nil, func() float64 { return float64(status().InvalidEntries) })
}
