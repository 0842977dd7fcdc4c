// Package kerneltest lets one test suite run on either kernel: the in-process
// sample workspace by default, or a real scratch SiYuan named by
// GATEWAYD_TEST_KERNEL_URL and GATEWAYD_TEST_KERNEL_TOKEN.
package kerneltest

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"gatewayd/upstream/sample"
)

// The environment variables that select a real kernel.
const (
	EnvURL   = "GATEWAYD_TEST_KERNEL_URL"
	EnvToken = "GATEWAYD_TEST_KERNEL_TOKEN"
)

// Kernel is a kernel that one test has to itself. Its methods act as the
// owner, straight on the kernel, and fail that test on an error.
type Kernel struct {
	URL   string
	Token string
	// Real is false for the sample workspace.
	Real bool

	t      testing.TB
	client *http.Client
	ledger *ledger // nil for the sample workspace
}

// Open returns a kernel with no notebooks, apart from SiYuan's user guides on
// a real one. A real kernel is held until the test ends, so a test and its
// subtests open it once; its snapshots and repo key outlive the test.
func Open(t testing.TB) *Kernel {
	t.Helper()
	url := os.Getenv(EnvURL)
	if url == "" {
		return OpenSample(t)
	}
	k := newKernel(t, strings.TrimRight(url, "/"), os.Getenv(EnvToken))
	k.Real = true
	k.takeTurn()
	return k
}

// OpenSample returns a fresh sample workspace whatever the environment says.
func OpenSample(t testing.TB) *Kernel {
	t.Helper()
	token := rand.Text()
	workspace, err := sample.New(sample.Config{Token: token})
	if err != nil {
		t.Fatalf("start the sample workspace: %v", err)
	}
	server := httptest.NewServer(workspace)
	t.Cleanup(func() {
		server.CloseClientConnections() // ends any statement that is still running
		server.Close()
		if err := workspace.Close(); err != nil {
			t.Errorf("close the sample workspace: %v", err)
		}
	})
	return newKernel(t, server.URL, token)
}

// For returns the same kernel, with failures reported to the subtest t.
func (k *Kernel) For(t testing.TB) *Kernel {
	sub := *k
	sub.t = t
	return &sub
}

func newKernel(t testing.TB, url, token string) *Kernel {
	// Asked for gzip, the kernel turns its 404 into an empty 200.
	client := &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: 2 * time.Minute}
	t.Cleanup(client.CloseIdleConnections)
	return &Kernel{URL: url, Token: token, t: t, client: client}
}
