package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"gatewayd/deploy/compat"
)

// version is stamped by the release command.
var version string

// buildVersion falls back on what the Go tool recorded: the module's version, or one made from the commit.
func buildVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}

type versionCommand struct{ jsonFlag }

func (c *versionCommand) Run(in invocation) error {
	build := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
		SiYuan   string `json:"tested_siyuan"`
	}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, compat.Release()}
	return c.print(in.stdout, build, func() {
		fmt.Fprintf(in.stdout, "gatewayd %s (%s, %s), tested with SiYuan %s\n", build.Version, build.Go, build.Platform, build.SiYuan)
	})
}
