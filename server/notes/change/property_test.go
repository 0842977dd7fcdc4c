package change_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/server/servertest"
	"gatewayd/upstream/document"
)

// outline gives Markdown in which each line is a block, at a random depth and of a random kind.
func outline(random *rand.Rand, lines []string) string {
	var text strings.Builder
	depth := -1
	for _, line := range lines {
		switch kind := random.IntN(8); kind {
		case 0, 1, 2, 3:
			depth = random.IntN(min(depth+2, 3))
			text.WriteString(strings.Repeat("   ", depth) + []string{"-  ", "-  ", "1. ", "-  [ ] "}[kind])
		default:
			depth = -1
			text.WriteString([]string{"", "", "## ", "> "}[kind-4])
		}
		text.WriteString(line + "\n\n")
	}
	return text.String()
}

// cutShort makes the kernel carry out only the first operations of the next write.
func cutShort(w *world, keep func(count int) int) {
	interceptWrites(w, func(number int, reply http.ResponseWriter, r *http.Request, kernel http.Handler) {
		var request struct {
			Time         int64 `json:"reqId"`
			Transactions []struct {
				Edits []document.Edit `json:"doOperations"`
			} `json:"transactions"`
		}
		if number == 1 && json.Unmarshal([]byte(peek(r)), &request) == nil {
			first := &request.Transactions[0]
			first.Edits, request.Transactions = first.Edits[:keep(len(first.Edits))], request.Transactions[:1]
			text, _ := json.Marshal(request)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
		}
		kernel.ServeHTTP(reply, r)
	})
}

// leaves gives the text of each block with the ids of it and its containers. It leaves out empty paragraphs,
// since an edit that is cut short may leave one that kept a container from being empty.
func leaves(w *world, id string) (all string) {
	for leaf := range document.Blocks(stored(w, id)) {
		if !document.IsContainer(leaf) && !document.IsEmpty(leaf) {
			all += "\n" + document.Markdown(false, leaf)
			for block := leaf; block != nil; block = block.Parent {
				all += " " + document.Subtype(block) + block.ID
			}
		}
	}
	return all
}

func TestAnyEditIsTakenBackWholeOrFromWhereverItStopped(t *testing.T) {
	t.Parallel()
	w := servertest.NewWorld(t)
	rounds := 150
	if w.Owner.Real {
		rounds = 25
	}
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := strings.Split(paragraphs(3+random.IntN(8), "line %[1]d with the word w%[1]d"), "\n\n")
		before := outline(random, lines)
		id := w.Owner.CreateDoc(w.Work, fmt.Sprint("/d", seed), before)
		for i := range 1 + random.IntN(4) {
			switch at := random.IntN(len(lines)); random.IntN(4) {
			case 0:
				lines[at] += ", amended"
			case 1:
				lines = slices.Insert(lines, at, fmt.Sprint("something new ", i))
			case 2:
				lines[0], lines[at] = lines[at], lines[0]
			default:
				lines = slices.Delete(lines, max(at, 1), at+1)
			}
		}
		arguments, originalLeaves := args{"document_id": id, "content": outline(random, lines)}, leaves(w, id)
		what := fmt.Sprintf("seed %d, from\n%s\nto\n%s", seed, before, arguments["content"])

		cutShort(w, random.IntN)
		reply := w.Tool("update_document", arguments)
		w.Tap.Intercept(nil)
		if reply.Status == http.StatusOK { // All that was cut off is the removal of such a paragraph.
			var finished result
			reply.Into(&finished)
			equal(t, what+"the undo after a cut", undo(t, w.Client, finished).Status, http.StatusOK)
		}
		equal(t, what+"cut short: "+string(reply.Body), leaves(w, id), originalLeaves)
		original := withIDs(w, id)

		written := call(t, w.Client, "update_document", arguments)
		ownerAppends(w, id, "the owner's")
		added := stored(w, id).LastChild.ID
		equal(t, what+"the undo", undo(t, w.Client, written).Status, http.StatusOK)
		w.Owner.Call("/api/transactions", args{"reqId": 1, "transactions": []args{{"doOperations": []args{{"action": "delete", "id": stored(w, added).ID}}}}}, nil)
		equal(t, what+"undone", withIDs(w, id), original)
	}
}
