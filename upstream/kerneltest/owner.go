package kerneltest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Args is a request body. Any other value that encodes as a JSON object will do too.
type Args = map[string]any

// Reply is what the kernel answered. Code, Msg and Data are set when Body is its envelope.
type Reply struct {
	Status int            `json:"-"`
	Body   []byte         `json:"-"`
	Code   int            `json:"code"`
	Msg    string         `json:"msg"`
	Data   jsontext.Value `json:"data"`
}

// Notebook is a row of lsNotebooks.
type Notebook struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Closed bool   `json:"closed"`
}

// Block is a row of getChildBlocks.
type Block struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	SubType  string `json:"subType"`
	Content  string `json:"content"`
	Markdown string `json:"markdown"`
}

// Post sends a body as it is, and fails the test only if no reply comes.
func (k *Kernel) Post(path, contentType string, body io.Reader) Reply {
	k.t.Helper()
	// Not the test's context: that one ends before clean-up runs.
	request, err := http.NewRequest(http.MethodPost, k.URL+path, body)
	k.must(err)
	request.Header.Set("Authorization", "Token "+k.Token)
	request.Header.Set("Content-Type", contentType)
	response, err := k.client.Do(request)
	k.must(err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	k.must(err)

	var reply Reply
	if json.Unmarshal(raw, &reply) != nil {
		reply = Reply{} // a file, or the plain 404
	}
	reply.Status, reply.Body = response.StatusCode, raw
	return reply
}

// Raw posts args as JSON (nil is {}) and returns the reply, whatever it says.
func (k *Kernel) Raw(path string, args any) Reply {
	k.t.Helper()
	if args == nil {
		args = Args{}
	}
	body, err := json.Marshal(args)
	k.must(err)
	return k.Post(path, "application/json", bytes.NewReader(body))
}

// Call posts args, requires code 0, and decodes the data into out unless that is nil.
func (k *Kernel) Call(path string, args, out any) {
	k.t.Helper()
	reply := k.Raw(path, args)
	if reply.Status != http.StatusOK || reply.Code != 0 || reply.Data == nil {
		k.t.Fatalf("%s: HTTP %d: %s", path, reply.Status, reply.Body)
	}
	if out == nil {
		return
	}
	if err := json.Unmarshal(reply.Data, out); err != nil {
		k.t.Fatalf("%s: %v in %s", path, err, reply.Data)
	}
}

// Query runs SQL on the index as it stands, without a flush, and decodes the rows.
func (k *Kernel) Query(statement string, rows any) {
	k.t.Helper()
	k.Call("/api/query/sql", Args{"stmt": statement}, rows)
}

// Notebooks lists the notebooks, closed ones included.
func (k *Kernel) Notebooks() []Notebook {
	k.t.Helper()
	var list *struct {
		Notebooks []Notebook `json:"notebooks"`
	}
	// The data is null while the kernel cannot list, as during a rollback.
	k.Eventually("the kernel lists its notebooks", func() bool {
		k.Call("/api/notebook/lsNotebooks", nil, &list)
		return list != nil
	})
	return list.Notebooks
}

// CreateNotebook makes an open notebook and returns its id.
func (k *Kernel) CreateNotebook(name string) string {
	k.t.Helper()
	var made struct {
		Notebook Notebook `json:"notebook"`
	}
	k.Call("/api/notebook/createNotebook", Args{"name": name}, &made)
	if k.Real {
		k.must(k.ledger.add(made.Notebook.ID))
		k.awaitFirstIndexing(made.Notebook.ID)
	}
	return made.Notebook.ID
}

// awaitFirstIndexing waits out the task that indexes a new notebook. It adds
// rows without removing any, so a document made before it runs is indexed
// twice. The notebook's hidden document usually is, which shows that it has run.
func (k *Kernel) awaitFirstIndexing(notebook string) {
	k.t.Helper()
	patience := time.Now().Add(3 * time.Second)
	k.Eventually("the notebook is indexed", func() bool {
		k.Flush()
		var rows []struct{}
		k.Query("SELECT id FROM blocks WHERE id = '"+notebook+"'", &rows)
		return len(rows) > 1 || time.Now().After(patience)
	})
}

// CreateDoc makes a document at a title path such as /a/b and returns its id.
func (k *Kernel) CreateDoc(notebook, path, markdown string) string {
	k.t.Helper()
	var id string
	k.Call("/api/filetree/createDocWithMd", Args{"notebook": notebook, "path": path, "markdown": markdown}, &id)
	if id == "" {
		k.t.Fatalf("createDocWithMd made nothing at %s", path)
	}
	return id
}

// UpdateBlock replaces a block, or a document's body, with markdown.
func (k *Kernel) UpdateBlock(id, markdown string) {
	k.t.Helper()
	k.Call("/api/block/updateBlock", Args{"id": id, "dataType": "markdown", "data": markdown}, nil)
}

// Kramdown returns a block's source with its attribute lines, or "" for an unknown id.
func (k *Kernel) Kramdown(id string) string {
	k.t.Helper()
	var block struct {
		Kramdown string `json:"kramdown"`
	}
	k.Call("/api/block/getBlockKramdown", Args{"id": id}, &block)
	return block.Kramdown
}

// Children returns the blocks directly inside a block, or under a heading.
func (k *Kernel) Children(id string) []Block {
	k.t.Helper()
	var children []Block
	k.Call("/api/block/getChildBlocks", Args{"id": id}, &children)
	return children
}

// Flush brings the SQL index up to date. A removal, a closed notebook or a
// rewritten anchor can still arrive later: wait for those with Eventually.
func (k *Kernel) Flush() {
	k.t.Helper()
	k.Call("/api/sqlite/flushTransaction", nil, nil)
}

// IndexEmbed puts an embed's result into its index row, as SiYuan's window or
// its ten-minute job would. The embed must select whole rows of blocks.
func (k *Kernel) IndexEmbed(id string) {
	k.t.Helper()
	k.Flush()
	if !k.Real {
		return // the sample does it on every flush
	}
	source, _, _ := strings.Cut(k.Kramdown(id), "}}\n")
	var rows []Block
	k.Query(strings.TrimPrefix(source, "{{"), &rows)
	var result strings.Builder
	for _, row := range rows {
		result.WriteString(row.Markdown)
	}
	k.Call("/api/search/updateEmbedBlock", Args{"id": id, "content": result.String()}, nil)
	k.Flush()
}

// EnsureRepoKey makes snapshots available. It leaves an existing key alone,
// since a new one wipes the repository.
func (k *Kernel) EnsureRepoKey() {
	k.t.Helper()
	if k.Raw("/api/repo/getRepoSnapshots", Args{"page": 1}).Code != 0 {
		k.Call("/api/repo/initRepoKey", nil, nil)
	}
}

// Eventually polls until done reports true, and fails the test, naming what
// it waited for, if that takes a minute.
func (k *Kernel) Eventually(what string, done func() bool) {
	k.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !done() {
		if time.Now().After(deadline) {
			k.t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func (k *Kernel) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatalf("kernel at %s: %v", k.URL, err)
	}
}
