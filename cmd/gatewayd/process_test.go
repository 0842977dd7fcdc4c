//go:build unix

package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/kerneltest"
)

// asProgram makes the test binary act as gatewayd, also when a printed line calls it.
const asProgram = "GATEWAYD_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// user has a home folder and an environment of their own, and nothing of whoever runs the tests.
type user struct {
	t    *testing.T
	home string
	env  []string

	kernel      *kerneltest.Kernel
	work, diary string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{t: t, home: filepath.Join(t.TempDir(), "Ann's home"), kernel: kerneltest.OpenSample(t)}
	must(t, os.Mkdir(u.home, 0o700))
	u.diary, u.work = u.kernel.CreateNotebook("日记"), u.kernel.CreateNotebook("Work")
	u.env = []string{
		asProgram + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + u.home, "TMPDIR=" + u.home, "GORACE=atexit_sleep_ms=0",
		"GATEWAYD_LISTEN=" + anyFreePort, "SIYUAN_API_URL=" + u.kernel.URL, "SIYUAN_TOKEN=" + u.kernel.Token,
	}
	return u
}

// with gives the same user in a shell with more variables.
func (u *user) with(variables ...string) *user {
	other := *u
	other.env = append(append([]string{}, u.env...), variables...)
	return &other
}

func (u *user) configPath() string {
	return filepath.Join(u.home, ".pi", "agent", "extensions", "pi-siyuan", "config.json")
}

// process has its output in files, which can be read while it runs.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr string
	exited         chan struct{}
}

func (u *user) spawn(program string, arguments ...string) *process {
	u.t.Helper()
	p := &process{t: u.t, command: exec.Command(program, arguments...), exited: make(chan struct{})}
	dir := u.t.TempDir()
	create := func(name string) (*os.File, string) {
		file, err := os.Create(filepath.Join(dir, name))
		must(u.t, err)
		u.t.Cleanup(func() { file.Close() })
		return file, file.Name()
	}
	p.command.Stdout, p.stdout = create("stdout")
	p.command.Stderr, p.stderr = create("stderr")
	p.command.Env, p.command.Dir = u.env, u.home
	must(u.t, p.command.Start())
	go func() {
		p.command.Wait()
		close(p.exited)
	}()
	u.t.Cleanup(func() {
		p.command.Process.Kill()
		<-p.exited
	})
	return p
}

func (u *user) start(arguments ...string) *process {
	u.t.Helper()
	self, err := os.Executable()
	must(u.t, err)
	return u.spawn(self, arguments...)
}

// run wants success, and gives the standard output.
func (u *user) run(arguments ...string) output {
	u.t.Helper()
	return u.start(arguments...).wait(true)
}

// fail wants a failure whose message has cause in it.
func (u *user) fail(cause string, arguments ...string) output {
	u.t.Helper()
	p := u.start(arguments...)
	printed := p.wait(false)
	p.read(p.stderr).has(cause)
	return printed
}

// paste runs a line in a shell.
func (u *user) paste(line string) output {
	u.t.Helper()
	if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") != "true" {
		u.t.Skip("curl is not on PATH")
	}
	return u.spawn("sh", "-c", line).wait(true)
}

// serve starts a daemon, and points the user's later commands at it.
func (u *user) serve(arguments ...string) (running *process, banner output) {
	u.t.Helper()
	running = u.with("GATEWAYD_LISTEN=" + anyFreePort).start(arguments...)
	banner = running.await(" console --listen ")
	u.env = append(u.env, "GATEWAYD_LISTEN="+banner.find(`listens on http://(\S+)`))
	return running, banner
}

func (p *process) read(path string) output {
	text, err := os.ReadFile(path)
	must(p.t, err)
	return output{p.t, string(text)}
}

func (p *process) await(text string) output {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if printed := p.read(p.stdout); strings.Contains(printed.text, text) {
			return printed
		}
	}
	p.t.Fatalf("%q was never printed:\n%s\n%s", text, p.read(p.stdout).text, p.read(p.stderr).text)
	return output{}
}

func (p *process) wait(success bool) output {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(time.Minute):
		p.t.Fatalf("%q did not end", p.command.Args)
	}
	if p.command.ProcessState.Success() != success {
		p.t.Fatalf("%q ended with %s:\n%s\n%s", p.command.Args, p.command.ProcessState, p.read(p.stdout).text, p.read(p.stderr).text)
	}
	return p.read(p.stdout)
}

func (p *process) terminate() { must(p.t, p.command.Process.Signal(syscall.SIGTERM)) }

func (p *process) stop() output {
	p.t.Helper()
	p.terminate()
	return p.wait(true)
}

type output struct {
	t    *testing.T
	text string
}

func (o output) has(texts ...string) output {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.text, text) {
			o.t.Errorf("%q is missing from:\n%s", text, o.text)
		}
	}
	return o
}

func (o output) lacks(texts ...string) output {
	o.t.Helper()
	for _, text := range texts {
		if strings.Contains(o.text, text) {
			o.t.Errorf("%q is in:\n%s", text, o.text)
		}
	}
	return o
}

// find gives the last group of the pattern's first match.
func (o output) find(pattern string) string {
	o.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(o.text)
	if match == nil {
		o.t.Fatalf("nothing matches %s in:\n%s", pattern, o.text)
	}
	return match[len(match)-1]
}

func (o output) line() string { return strings.TrimSuffix(o.text, "\n") }

func (o output) into(value any) {
	o.t.Helper()
	must(o.t, json.Unmarshal([]byte(o.text), value))
}

// heldPort is taken until the test ends. What connects to it is hung up on, as by a service that has died.
func heldPort(t *testing.T) string {
	listener, err := net.Listen("tcp", anyFreePort)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil {
				connection.Close()
			}
		}
	}()
	return listener.Addr().String()
}
