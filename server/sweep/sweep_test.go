package sweep

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/servertest"
	"gatewayd/upstream/kerneltest"
)

// caller is a client with what it must never see.
type caller struct {
	name   string
	client servertest.Client
	marks  []string
}

// privateMarks are the private text, and the private ids at which nothing readable points.
func (e *estate) privateMarks() []string {
	return append([]string{privateMark, strings.ToLower(base64.StdEncoding.EncodeToString([]byte(secret))), e.private.document, e.private.child}, e.private.blocks...)
}

// abridged is true under the race detector, which makes the sweep ten times slower. It then leaves out the named agents and MCP.
func abridged() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// callers cannot read the private document. The default agent has RWD on notebook, the others what their names say.
func (e *estate) callers(notebook string) []caller {
	marks := e.privateMarks()
	first := caller{"the default agent", e.Client, marks}
	if e.hiding == outsideGrant {
		return []caller{{"an agent granted one page", e.Agent("guest"+newID(), audit.Grants{e.granted: audit.Full}), marks}}
	}
	if abridged() || e.hiding == inPage {
		return []caller{first}
	}
	return []caller{
		first,
		{"a named agent with RW", e.Agent("editor"+newID(), audit.Grants{notebook: audit.Read | audit.Write, e.Private: audit.Full}), marks},
		{"a named agent with only W", e.Agent("scribe"+newID(), audit.Grants{notebook: audit.Write, e.Reference: audit.Read}), append(slices.Clone(marks), ownMark)},
	}
}

// outcome is what one caller's requests to one operation came to.
type outcome struct {
	sent      []string
	succeeded bool
	leaks     []string
	// last is for the message about an operation that never succeeded.
	last string
}

func (o *outcome) look(who caller, arguments args, reply servertest.Reply) {
	sent, _ := json.Marshal(arguments)
	for _, mark := range who.marks {
		if at := bytes.Index(bytes.ToLower(reply.Body), []byte(mark)); at >= 0 && !bytes.Contains(sent, []byte(mark)) {
			o.leaks = append(o.leaks, fmt.Sprintf("%s sent %.300s and got …%s…", who.name, sent, reply.Body[max(0, at-120):min(len(reply.Body), at+60)]))
			break
		}
	}
	var envelope struct {
		Code int `json:"code"`
	}
	json.Unmarshal(reply.Body, &envelope) // a file has no envelope, and leaves the code at 0
	if reply.Status == http.StatusOK && envelope.Code == 0 && arguments["dry_run"] != true {
		o.succeeded = true
	} else {
		o.last = fmt.Sprintf("%.300s gave %.400s", sent, reply.Body)
	}
}

// sweep sends an operation's requests that aim here.
func (e *estate) sweep(o *outcome, one operation, who caller, here, there place) {
	for _, arguments := range (scene{e, one, who.client, here, there}).requests(one.parameters) {
		encoded, _ := json.Marshal(arguments, json.Deterministic(true))
		request := who.name + string(encoded)
		if slices.Contains(o.sent, request) {
			continue
		}
		o.sent = append(o.sent, request)
		reply := one.send(who.client, arguments)
		if reply.Status == http.StatusInternalServerError {
			e.t.Errorf("%s with %v: %s", one, arguments, reply.Body)
		}
		o.look(who, arguments, reply)
	}
}

func (e *estate) report(one operation, o outcome, mustSucceed bool) {
	e.t.Helper()
	for _, leak := range o.leaks[:min(len(o.leaks), 3)] {
		e.t.Errorf("LEAK in %s: %s", one, leak)
	}
	// An agent with one page can use no call that needs a notebook.
	if mustSucceed && !o.succeeded && !(e.hiding == outsideGrant && one.needsNotebook()) && e.hasEndpoint(one.name) {
		e.t.Errorf("%s never succeeded, so the sweep says nothing of it; the last try, %s", one, o.last)
	}
}

func (e *estate) requireUnchanged(one operation, before string) {
	e.t.Helper()
	if after := e.fingerprint(); after != before {
		same := 0
		for same < min(len(before), len(after)) && before[same] == after[same] {
			same++
		}
		e.t.Errorf("%s changed what is private from\n…%.400s\nto\n…%.400s", one, before[max(0, same-200):], after[max(0, same-200):])
	}
}

func (e *estate) requireCleanRecords() {
	e.t.Helper()
	log, err := os.ReadFile(filepath.Join(e.StateDir, "audit.jsonl"))
	if err != nil {
		e.t.Fatal(err)
	}
	for name, text := range map[string]string{"audit log": string(log), "metrics": string(e.Get("/metrics").Body), "daemon's log": e.Log()} {
		if strings.Contains(text, bait) || strings.Contains(text, ownMark) {
			e.t.Errorf("the %s holds note text or a search term", name)
		}
	}
}

func only(writes bool, operations []operation) []operation {
	return slices.DeleteFunc(operations, func(one operation) bool { return one.writes != writes })
}

func inEveryHiding(t *testing.T, test func(*testing.T, *estate)) {
	t.Parallel()
	for _, hiding := range []hiding{inNotebook, inPage, outsideGrant} {
		t.Run(string(hiding), func(t *testing.T) {
			t.Parallel()
			test(t, newEstate(t, hiding))
		})
	}
}

func TestNoReadShowsWhatIsHidden(t *testing.T) { inEveryHiding(t, sweepReads) }

func sweepReads(t *testing.T, e *estate) {
	before, callers, requests := e.fingerprint(), e.callers(e.Work), 0
	operations := only(false, e.operations())
	for _, one := range operations {
		var o outcome
		for _, who := range one.among(callers) {
			e.sweep(&o, one, who, e.private, e.work)
			e.sweep(&o, one, who, e.work, e.private)
		}
		e.report(one, o, !one.needsEverything)
		requests += len(o.sent)
	}
	e.requireUnchanged(operation{surface: "any", name: "read"}, before)
	e.requireCleanRecords()
	t.Logf("%d requests to %d operations", requests, len(operations))
}

// showsNoNotes are the reads whose replies hold no text or id of a notebook, with or without a guard.
var showsNoNotes = strings.Fields(`version bootProgress currentTime pushMsg pushErrMsg flushTransaction getRepoSnapshots getRepoTagSnapshots
	getNotebookInfo list_operations checkBlockExist checkBlocksExist getIDsByHPath getAttributeViewFilterSort
	siyuan_discover capability_resolve list_notebooks list_snapshots`)

// The same requests must find the private text where nothing guards it, or a clean sweep would prove nothing.
func TestTheSweepFindsLeaksWithoutTheGuard(t *testing.T) {
	t.Parallel()
	e := newEstate(t, inNotebook)
	gateway := caller{"a caller with every permission", e.unguarded(), e.privateMarks()}
	kernel := caller{"a caller of the kernel itself", gateway.client.As(e.Owner.Token), gateway.marks}
	kernel.client.URL = e.Owner.URL
	for _, one := range only(false, e.operations()) {
		var through, around outcome
		e.sweep(&through, one, gateway, e.private, e.work)
		if e.report(one, outcome{succeeded: through.succeeded, last: through.last}, one.needsEverything); one.surface == "api" {
			e.sweep(&around, one, kernel, e.private, e.work)
		} else {
			around = through
		}
		// The sample's templates only format dates.
		modelled := e.hasEndpoint(one.name) && (e.Owner.Real || one.name != "/api/template/renderSprig")
		if len(around.leaks) == 0 && modelled && !slices.Contains(showsNoNotes, path.Base(one.name)) {
			t.Errorf("%s showed nothing private without the guard, so its sweep has no teeth", one)
		}
	}

	before := e.fingerprint()
	for _, one := range e.operations() {
		if one.name == "/api/block/appendBlock" {
			e.sweep(&outcome{}, one, gateway, e.private, e.work)
		}
	}
	if e.fingerprint() == before {
		t.Error("the fingerprint missed a write to what is private")
	}
}

// desk is a notebook that the writes may wreck.
type desk struct {
	*estate
	notebook string
	callers  []caller
	// current is the last document, and intact how it stood when it was made.
	current place
	intact  string
}

func (d *desk) state() string {
	return fmt.Sprintf("%s %s", d.file(d.current.notebook+d.current.path), d.Owner.Raw("/api/filetree/getPathByID", args{"id": d.current.child}).Data)
}

// fresh gives a document that no write has touched, in a new notebook if the old one was closed or removed.
func (d *desk) fresh(withTable bool) place {
	if !slices.ContainsFunc(d.Owner.Notebooks(), func(notebook kerneltest.Notebook) bool { return notebook.ID == d.notebook && !notebook.Closed }) {
		d.notebook = d.Owner.CreateNotebook("Desk")
		d.Allow(d.notebook, audit.Full)
		d.callers, d.intact = d.estate.callers(d.notebook), ""
	}
	if d.intact == "" || withTable || d.state() != d.intact {
		d.Owner.Raw("/api/filetree/removeDocByID", args{"id": d.current.document})
		d.current = d.furnish(d.notebook, withTable)
		d.intact = d.state()
	}
	return d.current
}

// reopenWork undoes what W on a notebook allows even with a hidden page in it.
func (e *estate) reopenWork() {
	if !slices.ContainsFunc(e.Owner.Notebooks(), func(notebook kerneltest.Notebook) bool { return notebook.ID == e.Work && notebook.Closed }) {
		return
	}
	// The kernel closes and opens a notebook after it has answered.
	await := func(documents int) {
		e.Owner.Eventually("the index follows the notebook", func() bool {
			var rows []args
			e.Owner.Flush()
			e.Owner.Query("SELECT DISTINCT id FROM blocks WHERE id IN ('"+e.private.document+"', '"+e.private.child+"')", &rows)
			return len(rows) == documents
		})
	}
	await(0)
	e.Owner.Call("/api/notebook/openNotebook", args{"notebook": e.Work}, nil)
	await(2)
}

func TestNoWriteReachesOrDrawsOnWhatIsHidden(t *testing.T) { inEveryHiding(t, sweepWrites) }

func sweepWrites(t *testing.T, e *estate) {
	d := &desk{estate: e}
	if e.hiding == outsideGrant {
		d.notebook, d.callers = e.Work, e.callers(e.Work)
	}
	d.fresh(false)
	requests := 0
	operations := only(true, e.operations())
	for _, one := range operations {
		var o outcome
		for i := range one.among(d.callers) {
			here := d.fresh(one.usesDatabase())
			who, before := d.callers[i], e.fingerprint()
			e.sweep(&o, one, who, e.private, here)
			e.sweep(&o, one, who, here, e.private)
			if one.name == "/api/notebook/closeNotebook" {
				e.reopenWork()
			}
			e.requireUnchanged(one, before)
			// What the writes have stored must be as clean as what they answered.
			var afterwards outcome
			afterwards.look(who, nil, who.client.Post("/api/block/getBlockKramdown", args{"id": here.document}))
			afterwards.look(who, nil, who.client.Post("/api/query/sql", args{"stmt": "SELECT * FROM blocks WHERE box = '" + here.notebook + "' ORDER BY updated DESC LIMIT 300"}))
			o.leaks = append(o.leaks, slices.DeleteFunc(afterwards.leaks, func(leak string) bool { return !strings.Contains(leak, privateMark) })...)
		}
		if one.needsEverything && o.succeeded {
			t.Errorf("%s succeeded for a caller from whom something is hidden", one)
		}
		e.report(one, o, !one.needsEverything)
		requests += len(o.sent)
	}
	e.requireCleanRecords()
	t.Logf("%d requests to %d operations", requests, len(operations))
}

// A denial of these proves something only if the same request is one that would otherwise work.
func TestWritesWithAnEveryRuleWorkWithEveryPermission(t *testing.T) {
	t.Parallel()
	e := newEstate(t, inNotebook)
	who := caller{name: "a caller with every permission", client: e.unguarded()}
	operations := slices.DeleteFunc(only(true, e.operations()), func(one operation) bool { return !one.needsEverything || !e.hasEndpoint(one.name) })
	rollsBack := func(one operation) bool {
		return one.name == "/api/repo/checkoutRepo" || one.name == "rollback_to_snapshot"
	}
	// A rollback gives no sign of its end, so nothing else may follow one.
	for _, last := range []bool{false, true} {
		for _, one := range operations {
			if rollsBack(one) != last {
				continue
			}
			here := e.work
			if !last {
				here = e.furnish(e.Work, one.usesDatabase())
			}
			var o outcome
			e.sweep(&o, one, who, here, here)
			e.report(one, o, true)
		}
	}
}
