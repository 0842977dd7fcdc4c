package trail

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// fillRandomly writes overlapping calls, and gives what a reader should see, newest first.
func fillRandomly(log *Log, random *rand.Rand) (visible []Record) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var inFlight []*Record
	for i := range 600 {
		r := record(fmt.Sprint(i), Outcome(pick("ok", "denied", "pending")))
		r.Time, r.Agent, r.Operation = noon.Add(time.Duration(i-random.IntN(30))*time.Second), pick("pi", "pi2"), pick("read", "write")
		r.Notebooks[0].ID, r.OperationID = pick("a", "ab"), pick("", "op")
		if r.Outcome == OutcomeDenied {
			r.Decision = Denied
		}
		if len(inFlight) > 0 && random.IntN(4) == 0 {
			at := random.IntN(len(inFlight))
			r = inFlight[at]
			inFlight = slices.Delete(inFlight, at, at+1)
			r.Outcome = Outcome(pick("ok", "error"))
			visible = slices.DeleteFunc(visible, func(v Record) bool { return v.RequestID == r.RequestID })
		} else if r.Outcome == OutcomePending {
			inFlight = append(inFlight, r)
		}
		check(log.Append(r))
		visible = slices.Insert(visible, 0, *r)
	}
	return visible
}

func selects(f Filter, r Record) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(f.Agent, r.Agent) && is(f.Operation, r.Operation) && is(f.Notebook, r.Notebooks[0].ID) && is(f.OperationID, r.OperationID) &&
		is(string(f.Decision), string(r.Decision)) && is(string(f.Outcome), string(r.Outcome)) && !r.Time.Before(f.Since) && r.Time.Before(f.Until)
}

func TestQueryNewerAndCountsAgreeWithAPlainList(t *testing.T) {
	for _, fileBytes := range []int64{15_000, 0} {
		log, dir := open(t, Config{MaxFileBytes: fileBytes, MaxFiles: 100})
		start := must(Query(t.Context(), dir, Filter{})).Newer
		visible := fillRandomly(log, rand.New(rand.NewPCG(1, uint64(fileBytes))))
		for _, filter := range []Filter{
			{Limit: 7}, {Agent: "pi"}, {Notebook: "a", Limit: 3}, {Operation: "write", Decision: Denied}, {OperationID: "op"},
			{Outcome: OutcomePending, Limit: 1}, {Outcome: OutcomeError}, {Agent: "nobody"},
		} {
			filter.Since, filter.Until = noon.Add(time.Minute), noon.Add(9*time.Minute)
			want := slices.DeleteFunc(slices.Clone(visible), func(r Record) bool { return !selects(filter, r) })
			wantIDs(t, everything(dir, filter), ids(want)...)

			buckets := make([]Bucket, 8)
			for i := range buckets {
				buckets[i].Start = filter.Since.Add(time.Duration(i) * time.Minute)
			}
			for _, r := range want {
				switch bucket := &buckets[r.Time.Sub(filter.Since)/time.Minute]; r.Outcome {
				case OutcomeDenied:
					bucket.Denied++
				case OutcomeError:
					bucket.Failed++
				default:
					bucket.Allowed++
				}
			}
			if got := must(Counts(t.Context(), dir, filter, time.Minute)); !slices.Equal(got, buckets) {
				t.Errorf("%+v: counts %v, want %v", filter, got, buckets)
			}

			var each []Record
			check(Each(t.Context(), dir, filter, func(r Record) { each = append(each, r) }))
			wantIDs(t, each, ids(want)...)

			filter.Cursor, filter.Limit = start, MaxLimit
			slices.Reverse(want)
			wantIDs(t, must(Newer(t.Context(), dir, filter)).Records, ids(want)...)
		}
	}
}

func TestPagingTellsApartFilesThatBeginAlike(t *testing.T) {
	log, dir := open(t, Config{MaxFileBytes: 1000})
	r := record("same", OutcomeOK)
	r.Time = noon
	for range 12 {
		check(log.Append(r))
	}
	if got := len(everything(dir, Filter{Limit: 2})); got != 12 {
		t.Errorf("%d records", got)
	}
}

func TestALogSavedByAnEditorReadsTheSame(t *testing.T) {
	log, dir := open(t, Config{})
	check(log.Append(record("1", OutcomeOK)))
	check(log.Append(record("2", OutcomeOK)))
	path := filepath.Join(dir, FileName)
	check(os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(string(must(os.ReadFile(path))), "\n", "\r\n\r\n")), 0o600))
	wantIDs(t, everything(dir, Filter{}), "2", "1")
}

func TestFollowGivesEachNewRecordOnceAcrossRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, dir := open(t, Config{MaxFileBytes: 1000})
		check(log.Append(record("old", OutcomeOK)))
		ctx, cancel := context.WithCancel(t.Context())
		var got []Record
		var following sync.WaitGroup
		following.Go(func() {
			check(Follow(ctx, dir, Filter{}, func(page ...Record) error { got = append(got, page...); return nil }))
		})
		synctest.Wait()
		var want []string
		for i := range 20 {
			want = append(want, fmt.Sprint(i))
			check(log.Append(record(want[i], OutcomeOK)))
			if i%10 == 9 {
				time.Sleep(time.Second)
			}
		}
		cancel()
		following.Wait()
		wantIDs(t, got, want...)
	})
}

func TestBadQueriesAreRefused(t *testing.T) {
	dir := t.TempDir()
	for _, filter := range []Filter{{Cursor: "nonsense"}, {Cursor: "!"}, {Limit: -1}, {Limit: MaxLimit + 1}} {
		_, queryErr := Query(t.Context(), dir, filter)
		_, newerErr := Newer(t.Context(), dir, filter)
		if !errors.Is(queryErr, ErrBadQuery) || !errors.Is(newerErr, ErrBadQuery) {
			t.Errorf("%+v: %v, %v", filter, queryErr, newerErr)
		}
	}
	for _, filter := range []Filter{{}, {Since: noon, Until: noon}, {Since: noon, Until: noon.Add(24 * time.Hour)}} {
		if _, err := Counts(t.Context(), dir, filter, time.Second); !errors.Is(err, ErrBadQuery) {
			t.Errorf("%+v: %v", filter, err)
		}
	}
}

func TestAMissingLogReadsAsEmpty(t *testing.T) {
	wantIDs(t, everything(filepath.Join(t.TempDir(), "none"), Filter{}))
}

func BenchmarkAppend(b *testing.B) {
	for name, add := range map[string]func(*Log, *Record) error{"plain": (*Log).Append, "synced": (*Log).AppendSynced} {
		b.Run(name, func(b *testing.B) {
			log, _ := open(b, Config{MaxFiles: 2})
			b.ReportAllocs()
			b.SetParallelism(16)
			b.RunParallel(func(pb *testing.PB) {
				r := record("0123456789abcdef", OutcomeOK)
				for pb.Next() {
					check(add(log, r))
				}
			})
		})
	}
}

func BenchmarkAMillionRecords(b *testing.B) {
	log, dir := open(b, Config{})
	since := time.Now()
	r := record("", OutcomeOK)
	for i := range 1_000_000 {
		r.RequestID = fmt.Sprintf("%016x", i)
		check(log.Append(r))
	}
	b.Run("first page", func(b *testing.B) {
		for b.Loop() {
			must(Query(b.Context(), dir, Filter{}))
		}
	})
	b.Run("no match", func(b *testing.B) {
		for b.Loop() {
			must(Query(b.Context(), dir, Filter{Notebook: "20260101120000-nowhere"}))
		}
	})
	b.Run("counts", func(b *testing.B) {
		for b.Loop() {
			if got := must(Counts(b.Context(), dir, Filter{Since: since}, time.Hour)); got[0].Allowed != 1_000_000 {
				b.Fatal(got)
			}
		}
	})
}
