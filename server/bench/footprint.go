package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"
)

type footprintCommand struct {
	UploadMB int64         `name:"upload-mb" default:"200"`
	Soak     time.Duration `default:"10m" help:"How long to keep a mixed load running."`
}

func number(text []byte, name string) float64 {
	return must(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(text)[1]), 64))
}

// megabytes reads VmRSS, the resident size, VmHWM, its peak, or RssAnon, its part that is not mapped from files.
func (g *gateway) megabytes(field string) float64 {
	return number(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", g.process.Process.Pid))), field+":") * 1024 / 1e6
}

func (c *footprintCommand) Run(s setting) error {
	w := openWorkspace(s)
	defer w.removeScratch()
	g := newGateway(s, w.rules())
	defer g.remove()
	var starts []float64
	for range 21 {
		g.stop()
		starts = append(starts, milliseconds(g.start()))
	}
	results := newTable("footprint", "")
	results.row("first answer after the very first start, ms", starts[0])
	results.row("and after a later start, median ms", median(starts[1:]))
	time.Sleep(5 * time.Second)
	results.row("resident when idle, MB", g.megabytes("VmRSS"))

	log := w.createScratch("Soak", "start")
	upload(g.service, log, c.UploadMB*1e6)
	results.row(fmt.Sprintf("peak with an upload of %d MB, MB", c.UploadMB), g.megabytes("VmHWM"))
	results.Flush()
	c.soak(w, g, log)
	return nil
}

func upload(to *service, documentID string, size int64) {
	body, writing := io.Pipe()
	form := multipart.NewWriter(writing)
	go func() {
		form.WriteField("id", documentID)
		form.WriteField("assetsDirPath", "/assets/")
		file, err := form.CreateFormFile("file[]", "bench.zip")
		if err == nil {
			_, err = io.CopyN(file, rand.Reader, size)
		}
		form.Close()
		writing.CloseWithError(err)
	}()
	to.send(http.MethodPost, "/api/asset/upload", body, form.FormDataContentType())
}

const soakSamples = 10

func (c *footprintCommand) soak(w workspace, g *gateway, log string) {
	reads, overMCP, block := w.reads(), g.openMCP(), w.column("SELECT id AS value FROM blocks WHERE type = 'p' AND root_id = '" + log + "'")[0]
	var rounds [4]int
	work := func(worker int) {
		rounds[worker]++
		switch round := rounds[worker]; worker {
		case 0:
			pick(reads, round).by(g.overREST)(round / len(reads))
		case 1:
			pick(reads, round).by(overMCP)(round / len(reads))
		case 2:
			g.post(hopPath, args{"notebook": w.work})
			g.post("/api/query/sql", args{"stmt": fmt.Sprintf("SELECT id, %d FROM blocks WHERE root_id = '%s'", round, log)})
		case 3:
			g.overREST("update_block", args{"block_id": block, "content": fmt.Sprint("edit ", round), "idempotency_key": fmt.Sprint(round)})
		}
	}
	results := newTable("soak", "rounds a second", "resident MB", "of it not from files", "goroutines", "open files")
	defer results.Flush()
	sample := func(label string, rate any) {
		metrics := g.get("/metrics")
		results.row(label, rate, g.megabytes("VmRSS"), g.megabytes("RssAnon"), int(number(metrics, "go_goroutines")), int(number(metrics, "process_open_fds")))
	}
	for i := range time.Duration(soakSamples) {
		sample(((i + 1) * c.Soak / soakSamples).String(), throughput(len(rounds), c.Soak/soakSamples, work))
	}
	time.Sleep(10 * time.Second)
	sample("10s idle", "")
}
