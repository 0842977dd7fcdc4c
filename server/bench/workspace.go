package main

import (
	"errors"
	"fmt"
	"strings"

	"gatewayd/audit"
	"gatewayd/upstream"
)

const namePrefix = "Bench "

// workspace is a kernel that generate has filled.
type workspace struct {
	*service
	// work is RWD, reference R and private NONE.
	work, reference, private string
}

func (s setting) kernel() *service {
	if s.Kernel == "" {
		check(errors.New("name a scratch SiYuan with --kernel and --token"))
	}
	return newService(s.Kernel, s.Token)
}

func notebooksOf(kernel *service) []upstream.Notebook {
	return data[struct {
		Notebooks []upstream.Notebook `json:"notebooks"`
	}](kernel.post("/api/notebook/lsNotebooks", args{})).Notebooks
}

func openWorkspace(s setting) workspace {
	w := workspace{service: s.kernel()}
	slots := map[string]*string{"Work": &w.work, "Reference": &w.reference, "Private": &w.private}
	for _, notebook := range notebooksOf(w.service) {
		name, ours := strings.CutPrefix(notebook.Name, namePrefix)
		if !ours || slots[name] == nil {
			check(fmt.Errorf("this kernel has the notebook %q, which the benchmark did not make; give it a scratch workspace", notebook.Name))
		}
		*slots[name] = notebook.ID
	}
	if w.work == "" || w.reference == "" || w.private == "" {
		check(errors.New("this kernel lacks the benchmark's notebooks; run generate first"))
	}
	w.flush()
	size := w.column("SELECT count(*) || ' blocks in ' || sum(type = 'd') || ' documents, ' || (SELECT count(*) FROM refs) || ' refs' AS value FROM blocks")
	fmt.Printf("SiYuan %s, %s\n", data[string](w.post("/api/system/version", args{})), size[0])
	return w
}

func (w workspace) rules() []rule {
	return []rule{{w.work, namePrefix + "Work", audit.Full}, {w.reference, namePrefix + "Reference", audit.Read}, {w.private, namePrefix + "Private", audit.None}}
}

// documents picks generated documents of Work, spread over the notebook.
func (w workspace) documents(count int) []string {
	return w.column(fmt.Sprintf("SELECT id AS value FROM blocks WHERE type = 'd' AND box = '%s' AND id <> box AND hpath NOT LIKE '%s%%' ORDER BY substr(id, 16) LIMIT %d",
		w.work, scratchPath, count))
}

// scratchPath holds what a run writes, so that it can be removed.
const scratchPath = "/Scratch"

func (w workspace) createScratch(title, markdown string) string {
	return data[string](w.post("/api/filetree/createDocWithMd", args{"notebook": w.work, "path": scratchPath + "/" + title, "markdown": markdown}))
}

func (w workspace) removeScratch() {
	for _, id := range data[[]string](w.post("/api/filetree/getIDsByHPath", args{"notebook": w.work, "path": scratchPath})) {
		w.post("/api/filetree/removeDocByID", args{"id": id})
	}
}

func pick[T any](items []T, round int) T { return items[round%len(items)] }
