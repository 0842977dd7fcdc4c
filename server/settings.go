package server

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit/policy"
	"gatewayd/catalogcache"
	"gatewayd/server/notes/content/inert"
	"gatewayd/server/strict"
	"gatewayd/upstream"
)

// Settings is the "gateway" key of config.json.
type Settings struct {
	// AllowedHosts and AllowedOrigins add to the loopback names and the gateway's own origin.
	AllowedHosts   []string `json:"allowedHosts"`
	AllowedOrigins []string `json:"allowedOrigins"`
	// RemoteHosts are the hosts from which content that agents write may load images and frames.
	RemoteHosts []string `json:"remoteHosts"`

	MaxBodyBytes        int64 `json:"maxBodyBytes"`
	MaxUploadBytes      int64 `json:"maxUploadBytes"`
	ReadTimeoutSeconds  int64 `json:"readTimeoutSeconds"`
	WriteTimeoutSeconds int64 `json:"writeTimeoutSeconds"`

	Audit   AuditSettings         `json:"audit"`
	Undo    UndoSettings          `json:"undo"`
	Catalog catalogcache.Settings `json:"catalog"`
}

// AuditSettings bounds the audit log.
type AuditSettings struct {
	MaxFileBytes int64 `json:"maxFileBytes"`
	MaxFiles     int64 `json:"maxFiles"`
}

// UndoSettings bounds the undo store.
type UndoSettings struct {
	MaxAgeHours int64 `json:"maxAgeHours"`
	MaxBytes    int64 `json:"maxBytes"`
}

// DefaultSettings apply where config.json is silent.
func DefaultSettings() Settings {
	return Settings{
		MaxBodyBytes: 8 << 20, MaxUploadBytes: 256 << 20, ReadTimeoutSeconds: 30, WriteTimeoutSeconds: 120,
		Audit:   AuditSettings{MaxFileBytes: 32 << 20, MaxFiles: 16},
		Undo:    UndoSettings{MaxAgeHours: 7 * 24, MaxBytes: 256 << 20},
		Catalog: catalogcache.DefaultSettings(),
	}
}

// SettingsOf decodes and checks the settings of one version of the config. An error names the line.
func SettingsOf(snapshot *policy.Snapshot) (Settings, error) {
	settings := DefaultSettings()
	if err := json.Unmarshal(snapshot.Gateway, &settings, json.RejectUnknownMembers(true)); err != nil {
		semantic, ok := errors.AsType[*json.SemanticError](err)
		if !ok {
			return settings, snapshot.GatewayError("", err)
		}
		complaint := "is not a setting"
		if !errors.Is(err, json.ErrUnknownName) {
			complaint = "must be " + strict.Describe(semantic.GoType)
		}
		return settings, snapshot.GatewayError(semantic.JSONPointer, fmt.Errorf("%q %s", "gateway"+semantic.JSONPointer, complaint))
	}
	for _, bound := range []struct {
		pointer            jsontext.Pointer
		value, least, most int64
	}{
		{"/maxBodyBytes", settings.MaxBodyBytes, 1 << 10, 256 << 20},
		{"/maxUploadBytes", settings.MaxUploadBytes, 1 << 10, 64 << 30},
		{"/readTimeoutSeconds", settings.ReadTimeoutSeconds, 1, 600},
		{"/writeTimeoutSeconds", settings.WriteTimeoutSeconds, 1, 600},
		{"/audit/maxFileBytes", settings.Audit.MaxFileBytes, 64 << 10, 4 << 30},
		{"/audit/maxFiles", settings.Audit.MaxFiles, 2, 1000},
		{"/undo/maxAgeHours", settings.Undo.MaxAgeHours, 1, 365 * 24},
		{"/undo/maxBytes", settings.Undo.MaxBytes, 16 << 20, 64 << 30},
	} {
		if bound.value < bound.least || bound.value > bound.most {
			return settings, snapshot.GatewayError(bound.pointer, fmt.Errorf("%q must be from %d to %d", "gateway"+bound.pointer, bound.least, bound.most))
		}
	}
	for _, host := range settings.RemoteHosts {
		if !inert.IsHost(host) {
			return settings, snapshot.GatewayError("/remoteHosts", fmt.Errorf(`"gateway/remoteHosts" has %q, which is not a host name such as "example.com"`, host))
		}
	}
	if err := settings.Catalog.Validate(); err != nil {
		return settings, snapshot.GatewayError("/catalog", err)
	}
	return settings, nil
}

// Overrides are the values from the environment. Each that is not empty wins over the config, and none is saved.
type Overrides struct {
	KernelURL, KernelToken string
	AgentToken, AdminToken string
}

// KernelTarget says which kernel to call under one version of the config.
func KernelTarget(snapshot *policy.Snapshot, settings Settings, overrides Overrides) (upstream.Target, error) {
	address, err := upstream.ParseAddress(cmp.Or(overrides.KernelURL, snapshot.APIURL))
	if err != nil && overrides.KernelURL != "" {
		err = fmt.Errorf("SIYUAN_API_URL: %w", err)
	}
	return upstream.Target{
		Address: address, Token: cmp.Or(overrides.KernelToken, snapshot.Token),
		ReadTimeout:  time.Duration(settings.ReadTimeoutSeconds) * time.Second,
		WriteTimeout: time.Duration(settings.WriteTimeoutSeconds) * time.Second,
	}, err
}

// Target judges one version of the config for a command, and says which kernel it names.
func (o Overrides) Target(snapshot *policy.Snapshot) (upstream.Target, error) {
	settings, err := SettingsOf(snapshot)
	if err != nil {
		return upstream.Target{}, err
	}
	return KernelTarget(snapshot, settings, o)
}
