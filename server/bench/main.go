// Command bench times gatewayd beside its peers, in one interleaved run, and prints the ratios.
// It writes to the kernel that it is given, so give it a scratch one.
package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"
)

type setting struct {
	Kernel   string `env:"GATEWAYD_TEST_KERNEL_URL" help:"A scratch SiYuan's address."`
	Token    string `env:"GATEWAYD_TEST_KERNEL_TOKEN" help:"Its API token."`
	Gatewayd string `type:"existingfile" help:"The binary to measure. By default it is built from this checkout."`
}

type commands struct {
	setting

	Generate  generateCommand  `cmd:"" help:"Fill an empty kernel with invented words."`
	Load      loadCommand      `cmd:"" help:"Fill an empty kernel from folders of Markdown files."`
	Tools     toolsCommand     `cmd:"" help:"Time nine reads beside siyuan-mcp, and a question beside the kernel."`
	Appends   appendsCommand   `cmd:"" help:"Time appends beside the kernel and siyuan-mcp."`
	Questions questionsCommand `cmd:"" help:"Measure how often a search finds the paragraph that answers a question."`
	Pages     pagesCommand     `cmd:"" help:"Time reads with and without page rules."`
	Hop       hopCommand       `cmd:"" help:"Count checked, audited calls a second beside plain proxies."`
	Width     widthCommand     `cmd:"" help:"Time every tool, every class of endpoint and the commands."`
	Everyday  everydayCommand  `cmd:"" help:"Time the tools for everyday work, and approval, on small and large inputs."`
	SQL       sqlCommand       `cmd:"" help:"Time confined SQL beside the kernel's own."`
	Catalog   catalogCommand   `cmd:"" help:"Time a resolve beside /healthz."`
	Footprint footprintCommand `cmd:"" help:"Measure start-up, memory, a large upload and a soak. Linux only."`
}

func main() {
	var line commands
	parsed := kong.Parse(&line, kong.Name("bench"), kong.ShortUsageOnError())
	defer func() {
		if cause := recover(); cause != nil {
			failed, expected := cause.(failure)
			if !expected {
				panic(cause)
			}
			fmt.Fprintln(os.Stderr, "bench:", failed.error)
			os.Exit(1)
		}
	}()
	check(parsed.Run(line.setting))
}

// failure unwinds the run, so that the deferred calls stop what it started. A wrong reply must never become a figure.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
