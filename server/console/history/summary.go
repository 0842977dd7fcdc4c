package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console/places"
	"gatewayd/server/notes/change"
)

// maxListed bounds each list of a summary, since every title is a call to SiYuan.
const maxListed = 500

// Summary is what the calls of a period concerned.
type Summary struct {
	Calls int `json:"calls"`
	// Read has only documents: a search or a listing names none. The others name a notebook where a call had no document.
	Read    Tally `json:"read"`
	Changed Tally `json:"changed"`
	Denied  Tally `json:"denied"`
	// KernelProblem says why titles are missing.
	KernelProblem string `json:"kernel_problem,omitzero"`
}

// Tally lists places, the most often used first.
type Tally struct {
	// Total also counts the places past the first 500.
	Total  int            `json:"total"`
	Places []TalliedPlace `json:"places"`
}

// TalliedPlace is a place and the number of calls that concerned it.
type TalliedPlace struct {
	places.Place `json:",inline"`
	Calls        int `json:"calls"`
}

// counts has the calls for each id, with the notebooks of the latest of them.
type counts map[string]*count

type count struct {
	calls     int
	notebooks []audit.Finding
}

func (c counts) add(id string, notebooks []audit.Finding) {
	if c[id] == nil {
		c[id] = &count{notebooks: notebooks}
	}
	c[id].calls++
}

func (c counts) mostUsed() []string {
	ids := slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(c[b].calls-c[a].calls, cmp.Compare(a, b)) })
	return ids[:min(len(ids), maxListed)]
}

// Summarize counts the calls that filter selects.
func (r Reader) Summarize(ctx context.Context, filter trail.Filter) (summary Summary, err error) {
	read, changed, denied := counts{}, counts{}, counts{}
	err = trail.Each(ctx, r.StateDir, filter, func(record trail.Record) {
		if record.Change != nil {
			return
		}
		summary.Calls++
		var into counts
		onlyReads := record.Required == audit.Read
		switch {
		case record.Outcome == trail.OutcomeDenied:
			into = denied
		case record.Outcome == trail.OutcomeOK && onlyReads:
			into = read
		case record.Outcome == trail.OutcomeOK && record.Required != audit.None, record.Outcome == trail.OutcomeError && r.leftTraces(record):
			into = changed
		default:
			return
		}
		s, _ := r.subjectOf(record)
		for _, id := range s.blocks {
			into.add(id, s.notebooks)
		}
		for _, notebook := range s.notebooks {
			if len(s.blocks) == 0 && (notebook.Missing != audit.None || record.Outcome != trail.OutcomeDenied && !onlyReads) {
				into.add(notebook.ID, s.notebooks)
			}
		}
	})
	if err != nil {
		return summary, err
	}
	names := r.lookUp(ctx, slices.Concat(changed.mostUsed(), denied.mostUsed(), read.mostUsed()))
	summary.Read, summary.Changed, summary.Denied = names.tally(read), names.tally(changed), names.tally(denied)
	if names.Err != nil {
		summary.KernelProblem = names.Err.Error()
	}
	return summary, nil
}

// leftTraces reports whether a call that failed has changed something all the same.
func (r Reader) leftTraces(record trail.Record) bool {
	write, _ := r.Write(record.OperationID)
	return write.Status == change.Started
}

// tally merges the blocks of one document.
func (n naming) tally(c counts) Tally {
	tally, index := Tally{Total: len(c), Places: []TalliedPlace{}}, map[string]int{}
	for _, id := range c.mostUsed() {
		place, _, found := n.document(id, c[id].notebooks)
		if !found {
			label := n.label(id, c[id].notebooks)
			place = places.Place{ID: id, Title: label, Path: label}
		}
		if at, listed := index[place.ID]; listed {
			tally.Places[at].Calls += c[id].calls
			tally.Total--
			continue
		}
		index[place.ID], tally.Places = len(tally.Places), append(tally.Places, TalliedPlace{place, c[id].calls})
	}
	return tally
}
