package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/alecthomas/kong"

	"gatewayd/server"
	"gatewayd/server/console/roster"
)

const defaultListen = "127.0.0.1:6807"

// options are the flags that every command shares.
type options struct {
	Config   string `env:"GATEWAYD_CONFIG" placeholder:"FILE" help:"The permissions and settings. Default: ${config}."`
	StateDir string `env:"GATEWAYD_STATE_DIR" placeholder:"DIR" help:"The folder for tokens, the audit log and undo data. Default: ${state}."`
	Listen   string `env:"GATEWAYD_LISTEN" placeholder:"HOST:PORT" help:"The gateway's address. Default: ${listen}."`

	configGiven, listenGiven bool
	knownPlaces              *roster.Roster
}

func defaultPaths() kong.Vars {
	home, _ := os.UserHomeDir()
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state"))
	switch runtime.GOOS {
	case "darwin":
		state = filepath.Join(home, "Library", "Application Support")
	case "windows":
		state = os.Getenv("LocalAppData")
	}
	return kong.Vars{
		"config": filepath.Join(home, ".pi", "agent", "extensions", "pi-siyuan", "config.json"),
		"state":  filepath.Join(state, "gatewayd"),
		"listen": defaultListen,
	}
}

// fillDefaults stands in for kong's own defaults, which a variable that is set but empty would override.
func (o *options) fillDefaults() {
	o.configGiven, o.listenGiven = o.Config != "", o.Listen != ""
	defaults := defaultPaths()
	o.Config, o.StateDir = kong.ExpandPath(cmp.Or(o.Config, defaults["config"])), kong.ExpandPath(cmp.Or(o.StateDir, defaults["state"]))
	o.Listen = cmp.Or(o.Listen, defaultListen)
}

// givenFlags repeats the flags that differ from the defaults, for a command line to be pasted.
func (o *options) givenFlags() (flags []string) {
	var defaults options
	defaults.fillDefaults()
	for _, flag := range [][3]string{{"--config", o.Config, defaults.Config}, {"--state-dir", o.StateDir, defaults.StateDir}, {"--listen", o.Listen, defaults.Listen}} {
		if flag[1] != flag[2] {
			flags = append(flags, flag[0], flag[1])
		}
	}
	return flags
}

// overrides reads the secrets from the environment: as flags they would show in the process list.
func overrides() server.Overrides {
	get := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	return server.Overrides{
		KernelURL: get("SIYUAN_API_URL"), KernelToken: get("SIYUAN_TOKEN"),
		AgentToken: get("GATEWAYD_TOKEN"), AdminToken: get("GATEWAYD_ADMIN_TOKEN"),
	}
}
