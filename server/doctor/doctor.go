// Package doctor examines a gateway's set-up and gives each finding with its fix.
// It changes neither the config nor any note.
package doctor

import (
	"context"
	"fmt"
	"net"
	"slices"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/upstream"
)

// Subject is a set-up, as the daemon or a command sees it.
type Subject struct {
	Version              string
	ConfigPath, StateDir string
	// Address is where the gateway listens, and Running whether it answers there.
	Address *net.TCPAddr
	Running bool
	Rules   audit.Rules
	// Notices are the slips in the config that did not widen access.
	Notices []policy.Notice
	// Kernel is nil when no valid config says which one to call.
	Kernel *upstream.Client
	// ConfigErr and TokensErr say why those files cannot be used.
	ConfigErr, TokensErr error
	AuditFailing         bool
}

// Level says how much a finding matters.
type Level string

const (
	OK Level = "ok"
	// Warning is something that works, but not fully or not safely.
	Warning Level = "warning"
	Failure Level = "failure"
	// Skipped is a check that an earlier failure prevents.
	Skipped Level = "skipped"
)

// Finding is the result of one check.
type Finding struct {
	// Check is a stable name.
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Summary string `json:"summary"`
	// Detail is an error's own text, which is not translated.
	Detail string `json:"detail,omitzero"`
	// Fix comes with every warning and failure.
	Fix string `json:"fix,omitzero"`
}

// Report is all findings, in the order in which to mend them.
type Report struct {
	Version  string    `json:"version"`
	Findings []Finding `json:"findings"`
}

// Failed reports whether any finding is a Failure.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(finding Finding) bool { return finding.Level == Failure })
}

// Locale is the language of a report. Anything but Chinese gives English.
type Locale string

const (
	English Locale = "en"
	Chinese Locale = "zh"
)

type examination struct {
	Subject
	locale Locale
}

// Examine runs every check.
func Examine(ctx context.Context, subject Subject, locale Locale) Report {
	e := examination{subject, locale}
	findings := []Finding{
		e.config().of("config"), e.slips().of("config_slips"),
		e.tokens().of("tokens"), e.fileModes().of("file_modes"), e.gateway().of("gateway"),
	}
	return Report{Version: subject.Version, Findings: append(findings, e.kernelFindings(ctx)...)}
}

func (f Finding) of(check string) Finding {
	f.Check = check
	return f
}

// say picks one of two formats for the same values.
func (e examination) say(english, chinese string, values ...any) string {
	format := english
	if e.locale == Chinese {
		format = chinese
	}
	return fmt.Sprintf(format, values...)
}

func (e examination) gateway() Finding {
	switch {
	case !e.Running:
		return Finding{Level: Warning,
			Summary: e.say("No gateway answers at %s.", "%s 上没有网关应答。", e.Address),
			Fix:     e.say("Start it with `gatewayd`, or name its address with --listen.", "运行 `gatewayd` 启动，或用 --listen 指定它的地址。")}
	case e.AuditFailing:
		return Finding{Level: Failure,
			Summary: e.say("The audit log cannot be written, so every call is refused.", "审计日志无法写入，所有调用都会被拒绝。"),
			Fix:     e.say("Free some disk space, and check that the gateway may write in %s.", "释放磁盘空间，并确认网关可以写入 %s。", e.StateDir)}
	}
	return Finding{Level: OK, Summary: e.say("The gateway answers at %s.", "网关正在 %s 上运行。", e.Address)}
}
