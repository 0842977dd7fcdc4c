package doctor

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/deploy/compat"
	"gatewayd/upstream"
	"gatewayd/upstream/kerneltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, kernelURL, token string) *upstream.Client {
	address, err := upstream.ParseAddress(kernelURL)
	must(t, err)
	client := upstream.New(upstream.Config{Target: upstream.Target{Address: address, Token: token, ReadTimeout: time.Minute}})
	t.Cleanup(client.Close)
	return client
}

// patient is a sound set-up that a test then harms.
type patient struct {
	Subject
	t     *testing.T
	owner *kerneltest.Kernel
}

func soundPatient(t *testing.T) *patient {
	owner, dir := kerneltest.Open(t), filepath.Join(t.TempDir(), "it's mine")
	var version string
	if owner.Call("/api/system/version", nil, &version); !compat.Tested(version) {
		t.Skipf("no set-up with SiYuan %s is sound: doctor warns of an untested version", version)
	}
	owner.EnsureRepoKey()
	p := &patient{t: t, owner: owner, Subject: Subject{
		ConfigPath: filepath.Join(dir, "config.json"), StateDir: dir, Kernel: connect(t, owner.URL, owner.Token),
		Address: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}, Running: true,
		Rules: audit.NewRules([]audit.Rule{{ID: owner.CreateNotebook("Work")}}),
	}}
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(p.ConfigPath, []byte("{}"), 0o600))
	return p
}

// behind puts a proxy before the kernel. It passes on the requests that intercept gives no reply to.
func (p *patient) behind(intercept func(*http.Request) string) {
	target, err := url.Parse(p.owner.URL)
	must(p.t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply := intercept(r); reply != "" {
			w.Header().Set("Content-Type", "application/json")
			io.WriteString(w, reply)
		} else {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}
	}))
	p.t.Cleanup(proxy.Close)
	p.Kernel = connect(p.t, proxy.URL, p.owner.Token)
}

func answering(path, reply string) func(*patient) {
	return func(p *patient) {
		p.behind(func(r *http.Request) string { return map[string]string{path: reply}[r.URL.Path] })
	}
}

func TestSoundSetUpPassesEveryCheck(t *testing.T) {
	report := Examine(t.Context(), soundPatient(t).Subject, English)
	for _, finding := range report.Findings {
		if finding.Level != OK {
			t.Errorf("%+v", finding)
		}
	}
	if len(report.Findings) != 13 || report.Failed() {
		t.Errorf("the report is %+v", report)
	}
}

func TestEachFaultIsFoundAloneWithItsFix(t *testing.T) {
	for name, fault := range map[string]struct {
		check   string
		level   Level
		fix     string
		skipped int
		harm    func(*patient)
	}{
		"broken config":    {"config", Failure, "Mend", 8, func(p *patient) { p.ConfigErr, p.Kernel = errors.New("line 3"), nil }},
		"no config":        {"config", Warning, "gatewayd setup", 0, func(p *patient) { must(p.t, os.Remove(p.ConfigPath)) }},
		"read-only config": {"config", Warning, "write", 0, func(p *patient) { must(p.t, os.Chmod(p.ConfigPath, 0o400)) }},
		"broken tokens":    {"tokens", Failure, "Mend", 0, func(p *patient) { p.TokensErr = errors.New("agents.json") }},
		"open folder":      {"file_modes", Warning, "chmod", 0, func(p *patient) { must(p.t, os.Chmod(p.StateDir, 0o755)) }},
		"not running":      {"gateway", Warning, "--listen", 0, func(p *patient) { p.Running = false }},
		"full disk":        {"gateway", Failure, "disk", 0, func(p *patient) { p.AuditFailing = true }},
		"kernel is itself": {"kernel", Failure, "SIYUAN_API_URL", 7, func(p *patient) { p.Kernel = connect(p.t, "http://"+p.Address.String(), "") }},
		"kernel booting":   {"kernel", Failure, "Let it finish", 7, answering("/api/system/bootProgress", `{"code":0,"data":{"progress":30}}`)},
		"old kernel":       {"kernel", Failure, "3.7.0", 7, answering("/api/system/version", `{"code":0,"data":"3.6.5"}`)},
		"half failing":     {"kernel_lookups", Failure, "SiYuan's log", 3, answering("/api/query/sql", `{"code":-1,"msg":"disk I/O error"}`)},
		"untested kernel":  {"kernel_version", Warning, "Use SiYuan", 0, answering("/api/system/version", `{"code":0,"data":"9.0.0"}`)},
		"wrong token":      {"kernel_token", Failure, "API token", 4, func(p *patient) { p.Kernel = connect(p.t, p.owner.URL, "wrong") }},
		"no snapshot key":  {"snapshots", Warning, "Data repo key", 0, answering("/api/repo/getRepoSnapshots", `{"code":-1,"msg":"no key"}`)},
		"SQL runs amiss":   {"sql", Warning, "use SiYuan", 0, answering("/api/query/sql", `{"code":0,"data":[]}`)},
		"no lock": {"kernel_lock", Failure, "Lock screen password", 0, func(p *patient) {
			p.behind(func(r *http.Request) string {
				r.Header.Set("Authorization", "Token "+p.owner.Token)
				return ""
			})
		}},
		"deleted page": {"notebooks", Warning, "--remove", 0, func(p *patient) {
			p.Rules = audit.NewRules([]audit.Rule{{ID: "20200101000000-deleted", Document: true}})
		}},
		"slip": {"config_slips", Warning, "Reload", 0, func(p *patient) { p.Notices = []policy.Notice{{Kind: policy.OlderFile}} }},
		"deleted notebook": {"notebooks", Warning, "--remove", 0, func(p *patient) {
			p.Rules = audit.NewRules([]audit.Rule{{ID: "20200101000000-deleted"}})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := soundPatient(t)
			fault.harm(p)
			report, skipped := Examine(t.Context(), p.Subject, English), 0
			for _, finding := range report.Findings {
				switch {
				case finding.Check == fault.check && (finding.Level != fault.level || !strings.Contains(finding.Fix, fault.fix)):
					t.Errorf("got %+v, want a %s with %q in its fix", finding, fault.level, fault.fix)
				case finding.Level == Skipped:
					skipped++
				case finding.Check != fault.check && finding.Level != OK:
					t.Errorf("also found %+v", finding)
				}
			}
			if skipped != fault.skipped || report.Failed() != (fault.level == Failure) {
				t.Errorf("%d checks were skipped, and Failed is %v", skipped, report.Failed())
			}
			for _, finding := range Examine(t.Context(), p.Subject, Chinese).Findings {
				if text := finding.Summary + finding.Fix; strings.Contains(text, "%!") || !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
					t.Errorf("in Chinese: %+v", finding)
				}
			}
		})
	}
}

func TestFixForFileModesWorksAsPasted(t *testing.T) {
	p := soundPatient(t)
	must(t, errors.Join(os.Chmod(p.StateDir, 0o755), os.Chmod(p.ConfigPath, 0o644)))
	e := examination{p.Subject, English}
	must(t, exec.Command("sh", "-c", strings.Split(e.fileModes().Fix, "`")[1]).Run())
	if finding := e.fileModes(); finding.Level != OK {
		t.Errorf("after the fix: %+v", finding)
	}
}
