package main

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"gatewayd/audit"
)

type hopCommand struct {
	Upstream    string            `default:"127.0.0.1:6899" help:"Where to serve the fixed reply. Point the peers here."`
	Peer        map[string]string `placeholder:"NAME=URL" help:"A plain proxy in front of --upstream. Repeat for each."`
	Connections int               `default:"32"`
	Rounds      int               `default:"7" help:"Turns for each contender."`
	Turn        time.Duration     `default:"2s" help:"The length of one turn."`
	Wrk         string            `placeholder:"PATH" help:"Make the load with this wrk instead of the built-in client."`
}

const hopNotebook, hopPath = "20260101120000-abcdefg", "/api/notebook/getNotebookConf"

const hopBody = `{"notebook":"` + hopNotebook + `"}`

var hopReply = []byte(`{"code":0,"msg":"","data":{"box":"` + hopNotebook + `","name":"Hop","conf":{"name":"Hop","icon":"` + strings.Repeat("x", 920) + `"}}}`)

func serveFixed(request *fasthttp.RequestCtx) {
	request.SetContentType("application/json; charset=utf-8")
	switch string(request.Path()) {
	case "/api/notebook/lsNotebooks":
		request.WriteString(`{"code":0,"msg":"","data":{"notebooks":[{"id":"` + hopNotebook + `","name":"Hop"}]}}`)
	case "/api/system/version":
		request.WriteString(`{"code":0,"msg":"","data":"3.7.3"}`)
	default:
		request.Response.SetBodyRaw(hopReply)
	}
}

func serveFixedAt(address string) net.Listener {
	listener := must(net.Listen("tcp", address))
	go fasthttp.Serve(listener, serveFixed)
	return listener
}

func newHopGateway(s setting, upstream net.Listener) *gateway {
	s.Kernel = "http://" + upstream.Addr().String()
	return newGateway(s, []rule{{hopNotebook, "Hop", audit.Read}, {"20260101120000-private", "Private", audit.None}})
}

// hopCaller uses the cheapest client at hand, since the load shares the cores with what it measures.
func hopCaller(client *fasthttp.Client, url string) func(int) {
	return func(int) {
		request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
		defer fasthttp.ReleaseRequest(request)
		defer fasthttp.ReleaseResponse(response)
		request.Header.SetMethod(fasthttp.MethodPost)
		request.SetRequestURI(url + hopPath)
		request.Header.Set("Authorization", "Token "+agentToken)
		request.Header.SetContentType("application/json")
		request.SetBodyString(hopBody)
		if check(client.Do(request, response)); response.StatusCode() != fasthttp.StatusOK || len(response.Body()) < len(hopReply) {
			check(fmt.Errorf("%s answered %d: %.300s", url, response.StatusCode(), response.Body()))
		}
	}
}

// turn gives the requests a second.
func (c *hopCommand) turn(url, scratch string) float64 {
	client := &fasthttp.Client{MaxConnsPerHost: 1024}
	defer client.CloseIdleConnections()
	if c.Wrk == "" {
		return throughput(c.Connections, c.Turn, hopCaller(client, url))
	}
	hopCaller(client, url)(0)
	script := filepath.Join(scratch, "hop.lua")
	check(os.WriteFile(script, fmt.Appendf(nil, "wrk.method = 'POST'\nwrk.body = %q\n", hopBody), 0o600))
	report := must(exec.Command(c.Wrk, "-t1", fmt.Sprint("-c", c.Connections), fmt.Sprint("-d", int(c.Turn.Seconds())), "-s", script,
		"-H", "Authorization: Token "+agentToken, "-H", "Content-Type: application/json", url+hopPath).Output())
	if bytes.Contains(report, []byte("Non-2xx")) || bytes.Contains(report, []byte("Socket errors")) {
		check(fmt.Errorf("some calls to %s failed: %s", url, report))
	}
	return number(report, "Requests/sec:")
}

func (c *hopCommand) Run(s setting) error {
	upstream := serveFixedAt(c.Upstream)
	defer upstream.Close()
	g := newHopGateway(s, upstream)
	defer g.remove()
	g.start()

	names, urls := []string{"gatewayd"}, []string{g.url}
	for _, name := range slices.Sorted(maps.Keys(c.Peer)) {
		names, urls = append(names, name), append(urls, c.Peer[name])
	}
	rates := make([][]float64, len(urls))
	for round := range 1 + c.Rounds {
		for who, url := range urls {
			if rate := c.turn(url, g.dir); round > 0 {
				rates[who] = append(rates[who], rate)
			}
		}
	}
	results := newTable("requests a second", "median", "least", "most", "gatewayd's ratio")
	for who, name := range names {
		results.row(name, median(rates[who]), slices.Min(rates[who]), slices.Max(rates[who]), median(rates[0])/median(rates[who]))
	}
	return results.Flush()
}
