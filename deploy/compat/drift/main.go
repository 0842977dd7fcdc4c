// Command drift reports how a checkout of SiYuan's source differs from the compatibility record.
// It only reads: it builds nothing and never edits the record.
//
// The exit status is 0 when it finds no difference, 1 when it finds one, and 2 when it cannot compare.
package main

import (
	"fmt"
	"io"
	"os"

	"gatewayd/deploy/compat"
)

func main() {
	os.Exit(run(compat.Pinned(), os.Args[1:], os.Stdout, os.Stderr))
}

func run(record compat.Record, args []string, stdout, stderr io.Writer) (status int) {
	if len(args) != 1 {
		fmt.Fprintln(stderr, "usage: drift SIYUAN_CHECKOUT")
		return 2
	}
	found, err := compare(record, os.DirFS(args[0]))
	if err != nil {
		fmt.Fprintf(stderr, "drift: cannot read %s as SiYuan's source, the folder that holds kernel/: %v\n", args[0], err)
		return 2
	}

	fmt.Fprintf(stdout, "Compared with SiYuan %s (%s): %d files, %d routes.\n", record.Release, record.Commit, len(record.Files), len(record.Routes))
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Changed files, with their new digests", found.changedFiles},
		{"Missing files", found.missingFiles},
		{"New routes, which the gateway refuses", found.newRoutes},
		{"Removed routes", found.removedRoutes},
	} {
		if len(section.lines) > 0 {
			status = 1
			fmt.Fprintf(stdout, "\n%s (%d):\n", section.title, len(section.lines))
		}
		for _, line := range section.lines {
			fmt.Fprintln(stdout, " ", line)
		}
	}
	if status == 0 {
		fmt.Fprintln(stdout, "No difference in these. Other files were not compared, and no test was run.")
	}
	return status
}
