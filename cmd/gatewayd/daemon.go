package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/server/console"
	"gatewayd/server/problem"
)

const (
	promptTimeout = 5 * time.Second
	maxReplyBytes = 64 << 20
)

// direct uses no proxy and follows no redirect, so a token goes nowhere but to the gateway.
var direct = &http.Transport{DisableKeepAlives: true}

// daemon calls a running gateway.
type daemon struct{ url, token string }

// address is where a program on this machine reaches a gateway that was given the same --listen.
func (o *options) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", o.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen must be HOST:PORT, such as %s: %w", defaultListen, err)
	}
	if address.IP == nil || address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address, nil
}

// findDaemon makes sure that a gateway answers, so that no token is sent to some other service on that port.
func (in invocation) findDaemon() (daemon, error) {
	address, err := in.address()
	if err != nil {
		return daemon{}, err
	}
	ctx, cancel := context.WithTimeout(in, promptTimeout)
	defer cancel()
	found := daemon{url: "http://" + address.String()}
	var health struct {
		Status string `json:"status"`
	}
	if err = found.call(ctx, http.MethodGet, "/healthz", nil, &health); err == nil && health.Status != "ok" {
		err = errNotGateway
	}
	if err != nil {
		return daemon{}, fmt.Errorf("no gateway answers at %s (%w); start it with `gatewayd`, or name its address with --listen", address, err)
	}
	return found, nil
}

var errNotGateway = errors.New("the reply is not a gateway's")

func (in invocation) findDaemonAsOwner() (daemon, error) {
	found, err := in.findDaemon()
	if err == nil {
		found.token, err = in.builtinToken(true)
	}
	return found, err
}

func (d daemon) send(ctx context.Context, method, path string, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, d.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	response, err := direct.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, reply, err
}

// call decodes a success into result, and gives the gateway's refusal as a *problem.Problem.
func (d daemon) call(ctx context.Context, method, path string, body []byte, result any) error {
	status, reply, err := d.send(ctx, method, path, body)
	if err != nil || status == http.StatusOK && json.Unmarshal(reply, result) == nil {
		return err
	}
	refusal := new(problem.Problem)
	if json.Unmarshal(reply, refusal) != nil || refusal.Detail == "" {
		return errNotGateway
	}
	if refusal.Code == problem.Unauthorized {
		refusal.Detail = "the gateway at " + d.url + " does not know this token; give this command the same --state-dir and GATEWAYD_ADMIN_TOKEN as the gateway"
	}
	return refusal
}

type signInLink struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}

// signInLink has its code in the fragment, which a browser sends to no server.
func (d daemon) signInLink(ctx context.Context) (signInLink, error) {
	var code console.Pass
	err := d.call(ctx, http.MethodPost, "/admin/v1/sign-in-codes", nil, &code)
	return signInLink{d.url + "/#code=" + code.Token, code.Expires}, err
}

type consoleCommand struct{ jsonFlag }

func (c *consoleCommand) Run(in invocation) error {
	gateway, err := in.findDaemonAsOwner()
	if err != nil {
		return err
	}
	link, err := gateway.signInLink(in)
	if err != nil {
		return err
	}
	return c.print(in.stdout, link, func() {
		fmt.Fprintln(in.stdout, plain(link.URL))
		in.note("the link works once, until %s", link.Expires.Local().Format(time.TimeOnly))
	})
}

type healthCommand struct{}

func (healthCommand) Run(in invocation) error {
	_, err := in.findDaemon()
	if err == nil {
		fmt.Fprintln(in.stdout, "ok")
	}
	return err
}
