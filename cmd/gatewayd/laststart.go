package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server"
)

// lastStart is what a daemon leaves in its state folder for the commands.
type lastStart struct {
	Version int    `json:"version"`
	Config  string `json:"config"`
	// ConfigOnly says that no variable replaced the config's address or token of SiYuan.
	ConfigOnly bool `json:"config_only,omitzero"`
}

const lastStartVersion = 1

func lastStartPath(stateDir string) string { return filepath.Join(stateDir, "last-start.json") }

func recordStart(config server.Config) error {
	started := lastStart{lastStartVersion, config.ConfigPath, config.Overrides.KernelURL+config.Overrides.KernelToken == ""}
	text, err := json.Marshal(started, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return os.WriteFile(lastStartPath(config.StateDir), text, 0o600)
}

func (o *options) readLastStart() (last lastStart, known bool) {
	text, _ := os.ReadFile(lastStartPath(o.StateDir))
	known = json.Unmarshal(text, &last) == nil && last.Version == lastStartVersion
	return last, known
}

// checkConfigChoice catches a forgotten --config, with which a command would work on a file that no gateway reads.
func (o *options) checkConfigChoice() error {
	last, known := o.readLastStart()
	if o.configGiven || !known || last.Config == o.Config {
		return nil
	}
	return fmt.Errorf("the gateway last started with the config %s, not the default one; say which you mean with --config", last.Config)
}
