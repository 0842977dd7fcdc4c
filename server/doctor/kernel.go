package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gatewayd/deploy/compat"
	"gatewayd/server/console/roster"
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
)

const checkTimeout = 10 * time.Second

// kernelFindings skips what a failure makes pointless.
func (e examination) kernelFindings(ctx context.Context) []Finding {
	version, reachable := e.reach(ctx)
	findings := []Finding{reachable.of("kernel")}
	blocked := reachable.Level != OK
	for _, check := range []struct {
		name, subject string
		run           func(context.Context) Finding
		// gates marks a check that the later ones need to pass.
		gates bool
	}{
		{"kernel_version", e.say("SiYuan's version", "思源的版本"), func(context.Context) Finding { return e.tested(version) }, false},
		{"kernel_lock", e.say("whether SiYuan demands a token", "思源是否要求令牌"), e.lock, false},
		{"kernel_token", e.say("SiYuan's API token", "思源的 API token"), e.token, true},
		{"kernel_lookups", e.say("whether SiYuan answers lookups", "思源是否应答查询"), e.lookups, true},
		{"notebooks", e.say("the config's notebooks", "配置中的笔记本"), e.notebooks, false},
		{"snapshots", e.say("the snapshot key", "快照密钥"), e.snapshots, false},
		{"sql", e.say("the SQL self-test", "SQL 自检"), e.sql, false},
	} {
		finding := Finding{Level: Skipped, Summary: e.say("Not checked: %s.", "未检查：%s。", check.subject)}
		if !blocked {
			bounded, cancel := context.WithTimeout(ctx, checkTimeout)
			finding = check.run(bounded)
			cancel()
			blocked = check.gates && finding.Level != OK
		}
		findings = append(findings, finding.of(check.name))
	}
	return findings
}

func (e examination) reach(ctx context.Context) (version string, _ Finding) {
	if e.Kernel == nil {
		return "", Finding{Level: Skipped, Summary: e.say("Not checked: SiYuan, whose address is in the config.", "未检查：思源，它的地址写在配置里。")}
	}
	address := e.Kernel.Address()
	if address.Reaches(e.Address) {
		return "", Finding{Level: Failure,
			Summary: e.say("SiYuan's address %s is the gateway itself.", "思源的地址 %s 指向了网关自己。", address),
			Fix: e.say("Set SIYUAN_API_URL, or apiUrl in the config, to SiYuan's address, normally %s.",
				"把 SIYUAN_API_URL 或配置中的 apiUrl 设为思源的地址，通常是 %s。", upstream.DefaultURL)}
	}
	version, err := e.Kernel.Version(ctx)
	switch {
	case upstream.Failed(err, upstream.TooOld):
		return "", Finding{Level: Failure,
			Summary: e.say("SiYuan %.40q is too old, so every call is refused. It cannot run SQL read-only or confirm a write.",
				"思源 %.40q 版本过旧，所有调用都会被拒绝。它无法以只读方式执行 SQL，也无法确认写入。", version),
			Fix: e.say("Update SiYuan to %s or later.", "请把思源升级到 %s 或更高版本。", upstream.OldestVersion)}
	case upstream.Failed(err, upstream.Booting):
		return "", Finding{Level: Failure,
			Summary: e.say("SiYuan is still booting at %s.", "思源仍在 %s 上启动。", address),
			Fix:     e.say("Let it finish. The gateway needs no restart.", "等它加载完成即可，网关无需重启。")}
	case upstream.Failed(err, upstream.LockedOut):
		return "", e.lockedOut()
	case err != nil:
		return "", Finding{Level: Failure, Detail: err.Error(),
			Summary: e.say("SiYuan does not answer at %s.", "思源在 %s 上没有应答。", address),
			Fix: e.say("Start SiYuan and let it finish booting. If it runs elsewhere, set SIYUAN_API_URL, or apiUrl in the config.",
				"启动思源并等它加载完成。如果它在别的地址，请设置 SIYUAN_API_URL 或配置中的 apiUrl。")}
	}
	return version, Finding{Level: OK, Summary: e.say("SiYuan answers at %s.", "思源在 %s 上正常应答。", address)}
}

func (e examination) tested(version string) Finding {
	if compat.Tested(version) {
		return Finding{Level: OK, Summary: e.say("gatewayd was tested with this SiYuan, %s.", "gatewayd 已在当前的思源 %s 上测试过。", version)}
	}
	return Finding{Level: Warning,
		Summary: e.say("gatewayd was not tested with SiYuan %.40q.", "gatewayd 未在思源 %.40q 上测试过。", version),
		Fix: e.say("Use SiYuan %s, or a gatewayd that was tested with yours. Endpoints that gatewayd does not know stay refused.",
			"请使用思源 %s，或换用在当前版本上测试过的 gatewayd。gatewayd 不认识的接口一律拒绝。", compat.Release())}
}

// lock calls the kernel as an agent could: with no token at all.
func (e examination) lock(ctx context.Context) Finding {
	stranger := upstream.New(upstream.Config{Target: upstream.Target{Address: e.Kernel.Address(), ReadTimeout: checkTimeout}})
	defer stranger.Close()
	switch err := stranger.CheckToken(ctx); {
	case upstream.Failed(err, upstream.TokenRejected):
		return Finding{Level: OK, Summary: e.say("SiYuan turns away callers that have no token.", "思源会拒绝没有令牌的调用。")}
	case err != nil:
		return e.undecided(err, e.say("Could not tell whether SiYuan demands a token.", "无法判断思源是否要求令牌。"))
	}
	return Finding{Level: Failure,
		Summary: e.say("SiYuan answers with no token at all, so agents can go around the gateway.", "思源不需要任何令牌就会应答，智能体可以绕过网关。"),
		Fix: e.say("In SiYuan, set Settings > Authentication > Lock screen password (for a server, --accessAuthCode). Then give the gateway SiYuan's API token.",
			"在思源的“设置 > 鉴权 > 锁屏密码”中设置密码（服务器版用 --accessAuthCode），然后把思源的 API token 交给网关。")}
}

func (e examination) token(ctx context.Context) Finding {
	switch err := e.Kernel.CheckToken(ctx); {
	case upstream.Failed(err, upstream.TokenRejected):
		return Finding{Level: Failure,
			Summary: e.say("SiYuan rejects the gateway's API token.", "思源拒绝了网关使用的 API token。"),
			Fix: e.say(`Copy it from SiYuan's Settings > Authentication > API token to "token" in %s. SIYUAN_TOKEN, if set, wins over that.`,
				`从思源的“设置 > 鉴权 > API token”复制到 %s 的 "token" 中。如果设置了 SIYUAN_TOKEN，则以它为准。`, e.ConfigPath)}
	case upstream.Failed(err, upstream.LockedOut):
		return e.lockedOut()
	case err != nil:
		return e.failing(err)
	}
	return Finding{Level: OK, Summary: e.say("SiYuan accepts the gateway's token.", "思源接受网关的令牌。")}
}

func (e examination) lockedOut() Finding {
	return Finding{Level: Failure,
		Summary: e.say("SiYuan has locked this machine out after too many wrong tokens.", "错误的令牌过多，思源已暂时锁定本机。"),
		Fix: e.say("Stop the program that sends a wrong token, since each call extends the lock. The gateway tries again when the lock ends.",
			"请停止发送错误令牌的程序，每次调用都会延长锁定。锁定结束后网关会自动重试。")}
}

func (e examination) lookups(ctx context.Context) Finding {
	switch err := e.Kernel.CheckLookups(ctx); {
	case upstream.Failed(err, upstream.ReadOnly):
		return Finding{Level: Failure,
			Summary: e.say("SiYuan runs in read-only mode, in which it refuses the SQL that the gateway needs, even for reading.",
				"思源以只读模式运行，会拒绝网关所需的 SQL，连读取也无法进行。"),
			Fix: e.say("Start SiYuan without --readonly. To keep agents from writing, give them only R.", "启动思源时去掉 --readonly。若不想让智能体写入，只授予 R 即可。")}
	case err != nil:
		return e.failing(err)
	}
	return Finding{Level: OK, Summary: e.say("SiYuan lists its notebooks and finds blocks.", "思源能列出笔记本并查找块。")}
}

func (e examination) failing(err error) Finding {
	return Finding{Level: Failure, Detail: err.Error(),
		Summary: e.say("SiYuan gives its version, but fails the calls that agents need.", "思源能返回版本号，但智能体所需的调用都失败了。"),
		Fix:     e.say("Look at SiYuan's log and at any proxy in front of it, or restart SiYuan.", "请查看思源的日志和它前面的代理，或重启思源。")}
}

func (e examination) notebooks(ctx context.Context) Finding {
	listed := roster.Read(ctx, e.Rules, e.Kernel)
	if listed.KernelProblem != "" {
		return e.undecided(errors.New(listed.KernelProblem), e.say("SiYuan did not list its notebooks.", "思源没有列出笔记本。"))
	}
	var gone []string
	for _, notebook := range listed.Notebooks {
		if notebook.Gone {
			gone = append(gone, fmt.Sprintf("%s %q", notebook.ID, notebook.Name))
		}
	}
	for _, page := range listed.Pages(ctx) {
		if page.Gone {
			gone = append(gone, fmt.Sprintf("%s %q", page.ID, page.Name))
		}
	}
	if len(gone) > 0 {
		return Finding{Level: Warning, Detail: strings.Join(gone, ", "),
			Summary: e.say("The config lists notebooks or pages that SiYuan does not have. Their rules are kept, and count where a call is workspace-wide.",
				"配置里有思源中不存在的笔记本或页面。它们的规则会保留，作用于整个工作空间的调用仍会把它们算在内。"),
			Fix: e.say("Check the ids in %s for typing slips. `gatewayd grant ID --remove` deletes a rule.",
				"检查 %s 中的 id 是否写错。`gatewayd grant ID --remove` 可以删除规则。", e.ConfigPath)}
	}
	return Finding{Level: OK, Summary: e.say("Every notebook in the config exists in SiYuan.", "配置中的笔记本在思源里都存在。")}
}

func (e examination) snapshots(ctx context.Context) Finding {
	switch _, err := upstream.Read[upstream.Ignored](ctx, e.Kernel, "/api/repo/getRepoSnapshots", map[string]int{"page": 1}); {
	case upstream.Failed(err, upstream.Refused):
		return Finding{Level: Warning, Detail: err.Error(),
			Summary: e.say("Snapshots are not set up, so the snapshot tools fail.", "快照尚未启用，快照相关的工具无法使用。"),
			Fix:     e.say("In SiYuan, set Settings > Account & Sync > Data repo key.", "在思源的“设置 > 账号与同步 > 数据仓库密钥”中初始化密钥。")}
	case err != nil:
		return e.undecided(err, e.say("Could not tell whether snapshots are set up.", "无法判断快照是否已启用。"))
	}
	return Finding{Level: OK, Summary: e.say("The snapshot key is set up.", "快照密钥已设置。")}
}

func (e examination) sql(ctx context.Context) Finding {
	if err := query.SelfTest(ctx, e.Kernel); err != nil {
		return Finding{Level: Warning, Detail: err.Error(),
			Summary: e.say("The SQL self-test failed, so agents that cannot read every notebook are refused SQL.", "SQL 自检未通过，无法读取全部笔记本的智能体不能使用 SQL。"),
			Fix:     e.say("Check again when SiYuan is idle. If it still fails, use SiYuan %s.", "等思源空闲时再检查一次。如果仍未通过，请使用思源 %s。", compat.Release())}
	}
	return Finding{Level: OK, Summary: e.say("The self-test passed: SQL stays within an agent's notebooks.", "SQL 自检通过：查询不会超出智能体可读的笔记本。")}
}

func (e examination) undecided(err error, summary string) Finding {
	return Finding{Level: Warning, Summary: summary, Detail: err.Error(),
		Fix: e.say("Check again when SiYuan is idle, and look at any proxy in front of it.", "等思源空闲时再检查一次，并检查它前面的代理。")}
}
