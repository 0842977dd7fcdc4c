package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lastStart is what a daemon leaves in its state folder for the commands.
type lastStart struct {
	Version int    `json:"version"`
	Config  string `json:"config"`
}

const lastStartVersion = 1

func (o *options) lastStartPath() string { return filepath.Join(o.StateDir, "last-start.json") }

func (o *options) recordStart() error {
	text, err := json.Marshal(lastStart{lastStartVersion, o.Config}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return os.WriteFile(o.lastStartPath(), text, 0o600)
}

func (o *options) readLastStart() (last lastStart, known bool) {
	text, _ := os.ReadFile(o.lastStartPath())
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
