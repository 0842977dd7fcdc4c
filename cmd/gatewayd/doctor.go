package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	"gatewayd/server/doctor"
	"gatewayd/upstream"
)

type doctorCommand struct{ jsonFlag }

func (c *doctorCommand) Help() string {
	return "Checks the config, the tokens, file modes, and SiYuan: its version, lock, API token, snapshot key and SQL. " +
		"It goes by this shell's flags and variables; the console's Status view shows the same for the running gateway. " +
		"The exit status is 1 if a check fails, and 0 if there are only warnings."
}

var levelMarks = map[doctor.Level]string{doctor.OK: "ok", doctor.Warning: "WARN", doctor.Failure: "FAIL", doctor.Skipped: "skip"}

func (c *doctorCommand) Run(in invocation) error {
	address, err := in.address()
	if err = cmp.Or(err, in.checkConfigChoice()); err != nil {
		return err
	}
	subject := doctor.Subject{Version: buildVersion(), ConfigPath: in.Config, StateDir: in.StateDir, Address: address}
	snapshot, target, err := in.inspect()
	if subject.ConfigErr = err; err == nil {
		subject.Rules, subject.Notices, subject.Kernel = snapshot.Rules, snapshot.Notices, upstream.New(upstream.Config{Target: target})
		defer subject.Kernel.Close()
	}
	// Opening the tokens would create a state folder that is not there yet.
	if _, err := os.Stat(in.StateDir); !errors.Is(err, fs.ErrNotExist) {
		_, subject.TokensErr = in.openTokens()
	}
	if gateway, err := in.findDaemon(); err == nil {
		subject.Running, subject.AuditFailing = true, gateway.auditFailing(in)
	}

	report := doctor.Examine(in, subject, doctor.English)
	err = c.print(in.stdout, report, func() {
		for _, finding := range report.Findings {
			fmt.Fprintf(in.stdout, "%-6s%s\n", levelMarks[finding.Level], plain(finding.Summary))
			if finding.Detail != "" {
				fmt.Fprintf(in.stdout, "      %s\n", plain(finding.Detail))
			}
			if finding.Fix != "" {
				fmt.Fprintf(in.stdout, "      Fix: %s\n", plain(finding.Fix))
			}
		}
	})
	if err == nil && report.Failed() {
		err = errors.New("the set-up needs mending")
	}
	return err
}

// auditFailing asks the metrics, since only the daemon knows and they need no token.
func (d daemon) auditFailing(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, promptTimeout)
	defer cancel()
	_, metrics, _ := d.send(ctx, http.MethodGet, "/metrics", nil)
	return bytes.Contains(metrics, []byte("\ngatewayd_audit_log_failing 1\n"))
}
