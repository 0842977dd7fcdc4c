// Package sample is a small in-process SiYuan workspace for the demo and the
// tests. It answers the part of the kernel's HTTP API that the gateway relies
// on, and it keeps the kernel's traps: code 0 when nothing happened, an index
// that trails, ids that any writer can take over, and text that is copied from
// one notebook into another. It touches no file.
//
// Where the kernel only may leak, the sample does: an embed's result reaches
// the index at the next flush, not when a window or a background job gets to it.
// Documents are lute trees, parsed and printed with the kernel's settings. It does
// not model history, templates beyond dates, or the kernel's re-printing of SQL.
package sample

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the kernel release that the sample imitates.
const Version = "3.7.3"

// Config is what a Workspace needs.
type Config struct {
	// Token is the API token that callers must present. Empty lets anyone in,
	// like a kernel with no lock-screen password.
	Token string
	// IndexDelay is how long the SQL index trails a write that nobody flushes. The default is 3 s.
	IndexDelay time.Duration
}

// Workspace answers SiYuan's HTTP API from memory.
type Workspace struct {
	config Config
	index  *index // has a lock of its own, taken after mu

	mu sync.Mutex
	contents
	blocks     map[nodeID]*place // where each block id was last written
	anchors    map[nodeID]string // the text last copied from each block into a dynamic ref
	stale      []*document       // written since the last flush
	staleSince time.Time
	repoKey    string
	snapshots  []*snapshot // oldest first
}

// New returns a workspace with no notebooks and no repo key.
func New(config Config) (*Workspace, error) {
	config.IndexDelay = cmp.Or(config.IndexDelay, 3*time.Second)
	index, err := openIndex()
	if err != nil {
		return nil, fmt.Errorf("open the sample's index: %w", err)
	}
	return &Workspace{
		config:   config,
		index:    index,
		contents: contents{Assets: map[string][]byte{}},
		blocks:   map[nodeID]*place{},
		anchors:  map[nodeID]string{},
	}, nil
}

// Close releases the index, once any statement that is running has ended.
func (w *Workspace) Close() error { return w.index.close() }

// ServeHTTP answers in the kernel's envelope, or with its plain 404.
func (w *Workspace) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	endpoint, known := endpoints[r.URL.Path]
	probe := strings.HasPrefix(r.URL.Path, "/api/system/") && r.URL.Path != "/api/system/getConf"
	if !known || r.Method != http.MethodPost && !(probe && r.Method == http.MethodGet) {
		rw.WriteHeader(http.StatusNotFound)
		fmt.Fprint(rw, "404 page not found")
		return
	}
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !probe && w.config.Token != "" && token != w.config.Token {
		reply(rw, nil, &failure{status: http.StatusUnauthorized, code: -1, msg: "Auth failed [header: Authorization]"})
		return
	}
	data, err := endpoint(w, r)
	reply(rw, data, err)
}

// failure is an error with a code or an HTTP status other than the usual -1 and 200.
type failure struct {
	status, code int
	msg          string
}

func (f *failure) Error() string { return f.msg }

// refuse is the kernel's usual failure, in the kernel's kind of words.
func refuse(format string, args ...any) error {
	return &failure{code: -1, msg: fmt.Sprintf(format, args...)}
}

var (
	errNoTree     = refuse("tree not found")
	errNoBlock    = refuse("block not found")
	errNoNotebook = refuse("Query notebook failed")
)

// fileBytes is a reply with no envelope.
type fileBytes []byte

// lenient reads and writes JSON as the kernel does.
var lenient = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	json.FormatNilSliceAsNull(true), json.Deterministic(true),
)

func reply(rw http.ResponseWriter, data any, err error) {
	if file, ok := data.(fileBytes); ok && err == nil {
		rw.Write(file)
		return
	}
	envelope := struct {
		Code int    `json:"code"`
		Msg  string `json:"msg"`
		Data any    `json:"data"`
	}{Data: data}
	status := http.StatusOK
	if err != nil {
		envelope.Code, envelope.Msg, envelope.Data = -1, err.Error(), nil
		if f, ok := errors.AsType[*failure](err); ok {
			status, envelope.Code = cmp.Or(f.status, status), f.code
		}
	}
	rw.Header().Set("Content-Type", "application/json; charset=utf-8")
	rw.WriteHeader(status)
	json.MarshalWrite(rw, envelope, lenient) // a caller that hung up needs no answer
}
