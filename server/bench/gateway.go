package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
)

const agentToken, adminToken = "bench-agent-0123456789abcdef", "bench-admin-0123456789abcdef"

// rule is a notebook in config.json.
type rule struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Permissions audit.Permissions `json:"permissions"`
}

// gateway is a real gatewayd process, with every check and the audit log on.
type gateway struct {
	*service
	binary, dir, address string
	environment          []string
	process              *exec.Cmd
}

// newGateway prepares a folder of its own, which remove deletes.
func newGateway(s setting, rules []rule) *gateway {
	reserved := must(net.Listen("tcp", "127.0.0.1:0"))
	check(reserved.Close())
	g := &gateway{binary: s.Gatewayd, dir: must(os.MkdirTemp("", "gatewayd-bench-")), address: reserved.Addr().String()}
	g.service = newService("http://"+g.address, agentToken)
	if g.binary == "" {
		g.binary = filepath.Join(g.dir, "gatewayd")
		build := exec.Command("go", "build", "-o", g.binary, "gatewayd/cmd/gatewayd")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(build.Run())
	}
	config := filepath.Join(g.dir, "config.json")
	check(os.WriteFile(config, must(json.Marshal(map[string][]rule{"notebooks": rules})), 0o600))
	g.environment = append(os.Environ(), "GATEWAYD_CONFIG="+config, "GATEWAYD_STATE_DIR="+filepath.Join(g.dir, "state"), "GATEWAYD_LISTEN="+g.address,
		"GATEWAYD_TOKEN="+agentToken, "GATEWAYD_ADMIN_TOKEN="+adminToken, "SIYUAN_API_URL="+s.Kernel, "SIYUAN_TOKEN="+s.Token)
	return g
}

func (g *gateway) command(arguments ...string) *exec.Cmd {
	command := exec.Command(g.binary, arguments...)
	command.Env = g.environment
	return command
}

// start gives the time from starting the process to its first answer.
func (g *gateway) start(flags ...string) time.Duration {
	started := time.Now()
	g.process = g.command(flags...)
	g.process.Stderr = os.Stderr
	check(g.process.Start())
	for time.Since(started) < 10*time.Second {
		if response, err := connections.Get(g.url + "/healthz"); err == nil {
			response.Body.Close()
			return time.Since(started)
		}
		time.Sleep(500 * time.Microsecond)
	}
	panic(failure{errors.New("the gateway did not start")})
}

func (g *gateway) stop() {
	if g.process == nil {
		return
	}
	connections.CloseIdleConnections()
	if g.process.Process.Signal(os.Interrupt) != nil {
		g.process.Process.Kill()
	}
	if err := g.process.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, "the gateway ended with", err)
	}
	g.process = nil
}

func (g *gateway) remove() {
	g.stop()
	os.RemoveAll(g.dir)
}
