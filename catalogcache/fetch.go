package catalogcache

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
)

// Address is the one URL that is ever fetched.
const Address = siteURL + "/plugins.json"

// The outcomes of a fetch, as given to Config.OnFetch.
const (
	OutcomeOK          = "ok"
	OutcomeAborted     = "aborted"
	OutcomeTimeout     = "timeout"
	OutcomeUnreachable = "unreachable"
	OutcomeBadStatus   = "bad_status"
	OutcomeNotJSON     = "not_json"
	OutcomeTooLarge    = "too_large"
	OutcomeBadRoot     = "bad_root"
)

// FetchError says why a catalog could not be had, in our own words only: the errors of the
// HTTP and JSON libraries quote the reply, which must not reach a log.
type FetchError struct {
	Outcome string
	Reason  string
}

func (e *FetchError) Error() string { return e.Reason }

func failure(outcome, format string, args ...any) *FetchError {
	return &FetchError{Outcome: outcome, Reason: fmt.Sprintf(format, args...)}
}

func newClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		// Fetches are minutes apart, so an idle connection would only linger.
		transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// fetch reads the catalog from the file or the site. The transport unpacks a compressed
// reply, so the byte limit counts unpacked bytes.
func (c *Cache) fetch(ctx context.Context) (*Catalog, *FetchError) {
	settings := c.config.Settings
	ctx, cancel := context.WithTimeout(ctx, seconds(settings.TimeoutSeconds))
	defer cancel()

	var catalog *Catalog
	body, err := c.open(ctx)
	if err == nil {
		defer body.Close()
		catalog, err = Parse(body, settings)
	}
	switch {
	case err == nil:
		return catalog, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, failure(OutcomeTimeout, "the catalog did not arrive within %d s", settings.TimeoutSeconds)
	case ctx.Err() != nil:
		return nil, failure(OutcomeAborted, "nobody waits for the catalog any more")
	}
	return nil, describeReadError(err)
}

func (c *Cache) open(ctx context.Context) (io.ReadCloser, error) {
	if c.config.File != "" {
		file, err := os.Open(c.config.File)
		if err != nil {
			return nil, failure(OutcomeUnreachable, "the catalog file cannot be read: %v", err)
		}
		return file, nil
	}
	// The caller's context is not in ctx, so nothing of a need can reach this request.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, Address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "gatewayd")
	reply, err := c.client.Do(request)
	if err != nil {
		return nil, failure(OutcomeUnreachable, "the catalog's site cannot be reached: %s", networkCause(err))
	}
	if reply.StatusCode != http.StatusOK {
		reply.Body.Close()
		return nil, failure(OutcomeBadStatus, "the catalog's site answered HTTP %d", reply.StatusCode)
	}
	return reply.Body, nil
}

func networkCause(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error()
	}
	return "no valid HTTP reply came"
}
