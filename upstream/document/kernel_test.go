package document_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/88250/lute/ast"

	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/kerneltest"
)

// note is a document on the kernel, which tests change by the package's edits alone.
type note struct {
	t      *testing.T
	kernel *kerneltest.Kernel
	client *upstream.Client
	at     upstream.Location
}

func connect(t *testing.T) note {
	kernel := kerneltest.Open(t)
	address, err := upstream.ParseAddress(kernel.URL)
	if err != nil {
		t.Fatal(err)
	}
	client := upstream.New(upstream.Config{Target: upstream.Target{Address: address, Token: kernel.Token, ReadTimeout: time.Minute}})
	t.Cleanup(client.Close)
	return note{t: t, kernel: kernel, client: client}
}

func newNote(t *testing.T) note {
	n := connect(t)
	n.at.Notebook = n.kernel.CreateNotebook("Work")
	// The kernel strips a ref whose target it does not have.
	n.kernel.Call("/api/filetree/createDocWithMd", kerneltest.Args{"notebook": n.at.Notebook, "path": "/Target", "markdown": "", "id": document.SomeID}, nil)
	n.at.Path = "/" + n.kernel.CreateDoc(n.at.Notebook, "/Note", "") + ".sy"
	return n
}

func (n note) load() *ast.Node {
	n.t.Helper()
	root, err := n.client.Tree(n.t.Context(), n.at)
	if err != nil {
		n.t.Fatal(err)
	}
	return root
}

func (n note) parse(markdown string) *ast.Node {
	n.t.Helper()
	parsed, err := document.ParseMarkdown(n.t.Context(), markdown)
	if err != nil {
		n.t.Fatal(err)
	}
	return parsed.Root
}

// become edits the document into the body of wanted, and gives what the kernel then stores.
func (n note) become(what string, wanted *ast.Node) *ast.Node {
	n.t.Helper()
	edits, err := document.Edits(n.load(), wanted)
	if err != nil {
		n.t.Fatal(err)
	}
	var transactions []kerneltest.Args
	for operations := range slices.Chunk(edits, 30) { // the kernel skips some operations of a longer one
		transactions = append(transactions, kerneltest.Args{"doOperations": operations})
	}
	if len(edits) > 0 {
		n.kernel.Call("/api/transactions", kerneltest.Args{"reqId": 1, "transactions": transactions}, nil)
		n.kernel.Flush()
	}
	stored := n.load()
	if document.Fingerprint(stored) != document.Fingerprint(wanted) {
		n.t.Errorf("%s: the kernel stores something else\n%s%s", what, document.Diff(wanted, stored),
			document.Differences(document.Exact(stored), document.Exact(wanted)))
	}
	return stored
}

// changeWord writes a read back with one word longer, and then restores the document.
func (n note) changeWord(what string, stored *ast.Node, read string, at int) {
	n.t.Helper()
	changed := n.become(what, document.Align(stored, stored, n.parse(read[:at]+"quokka"+read[at:])))
	got, want := document.Exact(changed), document.Exact(stored)
	if strings.Count(got, "quokka") != 1 || strings.Replace(got, "quokka", "", 1) != want {
		n.t.Errorf("%s: one word changes more\n%s", what, document.Differences(got, want))
	}
	if got := document.Exact(n.become(what+", restored", stored)); got != want {
		n.t.Errorf("%s: restoring gives something else\n%s", what, document.Differences(got, want))
	}
}

func TestTheKernelFollowsChangesOfStructure(t *testing.T) {
	n := newNote(t)
	for _, c := range document.Restructurings {
		before := n.become(c.Name, n.parse(c.Before))
		n.become(c.Name, document.Align(before, before, n.parse(c.After)))
		if got, want := document.Exact(n.become(c.Name+", restored", before)), document.Exact(before); got != want {
			t.Errorf("%s: restoring gives something else\n%s", c.Name, document.Differences(got, want))
		}
	}
}

func TestOneWordOfAGeneratedDocument(t *testing.T) {
	n := newNote(t)
	for seed := range *document.Seeds / 10 {
		stored := n.become(fmt.Sprint("seed ", seed), document.Generate(t, seed))
		read := document.Markdown(seed%2 == 0, stored)
		if words := document.GeneratedWord.FindAllStringIndex(read, -1); len(words) > 0 {
			n.changeWord(fmt.Sprint("seed ", seed), stored, read, words[seed%len(words)][0]+1)
		}
	}
}

func TestTheKernelFollowsRandomMoves(t *testing.T) {
	n := newNote(t)
	for seed := range *document.Seeds / 10 {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		stored := n.become(fmt.Sprint("seed ", seed), document.Generate(t, seed))
		wanted := document.Clone(stored)
		for range 4 {
			blocks := slices.Collect(document.Blocks(wanted))
			block, anchor := blocks[random.IntN(len(blocks))], blocks[random.IntN(len(blocks))].ID
			position := []document.Position{{PreviousID: anchor}, {NextID: anchor}, {ParentID: anchor}}[random.IntN(3)]
			_ = document.Move([]*ast.Node{block}, wanted, position) // an impossible move changes nothing
		}
		n.become(fmt.Sprint("moves of seed ", seed), wanted)
		n.become(fmt.Sprint("moves back of seed ", seed), stored)
	}
}

// guideWord matches a word that is certainly text, in English or Chinese.
var guideWord = regexp.MustCompile(` (?:the|and|of)\b|\p{Han}{2}`)

func TestOneWordOfEachUserGuideDocument(t *testing.T) {
	n := connect(t)
	var places []upstream.Location
	n.kernel.Query("SELECT DISTINCT box AS notebook, path FROM blocks WHERE type = 'd' ORDER BY path LIMIT 1000", &places)
	if len(places) == 0 {
		t.Skip("needs a real kernel with its user guide open")
	}
	changes := 0
	for i, at := range places {
		n.at = at
		stored := n.load()
		title, read := stored.IALAttr("title"), document.Markdown(i%2 == 0, stored)
		if diff := document.Diff(stored, document.Align(stored, stored, n.parse(read))); diff != "" {
			t.Errorf("%s: an unchanged read changes it\n%s", title, diff)
		}
		// The kernel rewrites dynamic anchors on its own.
		anchors := regexp.MustCompile(`\(\(\S+ '.*?'\)\)`).ReplaceAllStringFunc(read, func(ref string) string { return strings.Repeat(".", len(ref)) })
		if words := guideWord.FindAllStringIndex(anchors, -1); len(words) > 0 {
			n.changeWord(title, stored, read, words[i%len(words)][1])
			changes++
		}
	}
	t.Logf("%d documents, %d one-word changes", len(places), changes)
}
