package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

type questionsCommand struct {
	Files []string `arg:"" type:"existingfile" help:"Question sets in SQuAD's format, such as XQuAD and CMRC 2018."`
	Most  int      `default:"2000" help:"Ask at most this many questions of each set, evenly spread."`
	Keep  bool     `help:"Leave the articles in the workspace, which makes the next run quicker."`
}

type questionSet struct {
	Articles []struct {
		Title      string `json:"title"`
		Paragraphs []struct {
			Text      string `json:"context"`
			Questions []struct {
				Text string `json:"question"`
			} `json:"qas"`
		} `json:"paragraphs"`
	} `json:"data"`
}

type question struct{ text, paragraphID string }

func (c *questionsCommand) Run(s setting) error {
	if kernel := s.kernel(); len(notebooksOf(kernel)) == 0 {
		createNotebooks(kernel)
	}
	w := openWorkspace(s)
	g := newGateway(s, w.rules())
	defer g.remove()
	g.start()
	results := newTable("the right paragraph is", "questions", "first, %", "in the first five, %", "median ms", "90th percentile ms")
	defer results.Flush()
	for _, file := range c.Files {
		questions, paths := w.storeArticles(decode[questionSet](must(os.ReadFile(file))))
		asked := min(len(questions), c.Most)
		var first, inFive float64
		var took []float64
		for i := range asked {
			q, started := questions[i*len(questions)/asked], time.Now()
			type hit struct {
				ID string `json:"id"`
			}
			place := slices.Index(decode[struct {
				Results []hit `json:"results"`
			}](g.overREST("unified_search", args{"content": q.text, "limit": 5})).Results, hit{q.paragraphID})
			if took = append(took, milliseconds(time.Since(started))); place >= 0 {
				inFive++
			}
			if place == 0 {
				first++
			}
		}
		slices.Sort(took)
		results.row(filepath.Base(file), asked, 100*first/float64(asked), 100*inFive/float64(asked), median(took), took[asked*9/10])
		if !c.Keep {
			w.post("/api/filetree/removeDocs", args{"paths": paths})
			awaitIndex(w.service)
		}
	}
	return nil
}

// storeArticles makes a document in Work of each article, with a block for each paragraph.
func (w workspace) storeArticles(set questionSet) (questions []question, paths []string) {
	block := func(nodeType, content string, children ...node) node {
		id := fmt.Sprintf("20250101000000-%x", sha256.Sum256([]byte(content)))[:22]
		return node{ID: id, Type: nodeType, Properties: map[string]string{"id": id, "updated": id[:14]}, Children: children}
	}
	stored := w.column("SELECT id AS value FROM blocks WHERE parent_id = '' LIMIT 1000000")
	var added []string
	for _, article := range set.Articles {
		document := block("NodeDocument", article.Title+"\n"+article.Paragraphs[0].Text)
		document.Spec, document.Properties["type"], document.Properties["title"] = "2", "doc", strings.NewReplacer("_", " ", "/", " ").Replace(article.Title)
		for _, paragraph := range article.Paragraphs {
			child := block("NodeParagraph", paragraph.Text, text(paragraph.Text))
			document.Children = append(document.Children, child)
			for _, q := range paragraph.Questions {
				if strings.TrimSpace(q.Text) != "" {
					questions = append(questions, question{q.Text, child.ID})
				}
			}
		}
		path := "/" + document.ID + ".sy"
		if paths = append(paths, path); !slices.Contains(stored, document.ID) {
			w.postFile("/api/file/putFile", map[string]string{"path": "/data/" + w.work + path}, "file", "document", must(json.Marshal(document)))
			added = append(added, w.work+path)
		}
	}
	if len(added) > 0 {
		w.post("/api/filetree/upsertIndexes", args{"paths": added})
		awaitIndex(w.service)
	}
	return questions, paths
}
