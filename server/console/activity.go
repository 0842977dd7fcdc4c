package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatewayd/audit/trail"
	"gatewayd/server/console/history"
	"gatewayd/server/problem"
)

var filterNames = []string{"agent", "notebook", "operation", "operation_id", "request_id", "outcome", "since", "until"}

// filterOf refuses a parameter that it does not know: a misspelt one would widen the selection unnoticed.
func filterOf(address *url.URL, otherNames ...string) (trail.Filter, error) {
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return trail.Filter{}, problem.Invalid("the query is not properly percent-encoded")
	}
	known := slices.Concat(filterNames, otherNames)
	for name := range query {
		if !slices.Contains(known, name) {
			return trail.Filter{}, problem.Invalid("%.80q is not a parameter; they are %s", name, strings.Join(known, ", "))
		}
	}
	filter := trail.Filter{
		Agent: query.Get("agent"), Notebook: query.Get("notebook"), Operation: query.Get("operation"),
		OperationID: query.Get("operation_id"), RequestID: query.Get("request_id"), Outcome: trail.Outcome(query.Get("outcome")),
	}
	if filter.Outcome != "" && !slices.Contains(trail.Outcomes, filter.Outcome) {
		return filter, problem.Invalid("outcome must be one of %v", trail.Outcomes)
	}
	filter.Since, filter.Until, err = parsePeriod(query.Get("since"), query.Get("until"))
	return filter, err
}

func parsePeriod(sinceText, untilText string) (since, until time.Time, err error) {
	since, sinceErr := parseTime("since", sinceText)
	until, untilErr := parseTime("until", untilText)
	return since, until, errors.Join(sinceErr, untilErr)
}

// parseTime gives the zero time for no text.
func parseTime(name, text string) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		return moment, problem.Invalid("%s must be a time such as 2027-01-31T09:00:00Z", name)
	}
	return moment, nil
}

// RecordPage is a trail.Page with its records described.
type RecordPage struct {
	Records []history.Entry `json:"records"`
	Older   string          `json:"next_cursor,omitzero"`
	Newer   string          `json:"newer_cursor"`
	// KernelProblem says why titles are missing.
	KernelProblem string `json:"kernel_problem,omitzero"`
}

func (c *console) listRecords(r *http.Request) (RecordPage, error) {
	query := r.URL.Query()
	filter, err := filterOf(r.URL, "limit", "cursor", "after")
	if err == nil && query.Has("limit") {
		filter.Limit, err = positive(query, "limit")
	}
	if err == nil && query.Has("after") && query.Has("cursor") {
		err = problem.Invalid("send cursor for older records or after for newer ones, not both")
	}
	if err != nil {
		return RecordPage{}, err
	}
	read := trail.Query
	if filter.Cursor = query.Get("cursor"); query.Has("after") {
		read, filter.Cursor = trail.Newer, query.Get("after")
	}
	page, err := read(r.Context(), c.StateDir, filter)
	if err != nil {
		return RecordPage{}, explainQuery(err)
	}
	entries, kernelErr := c.history.Describe(r.Context(), page.Records)
	for i, entry := range entries {
		entries[i].Interrupted = entry.Outcome == trail.OutcomePending && entry.Time.Before(c.started)
	}
	return RecordPage{entries, page.Older, page.Newer, textOf(kernelErr)}, nil
}

func (c *console) summarize(r *http.Request) (history.Summary, error) {
	filter, err := filterOf(r.URL)
	if err != nil {
		return history.Summary{}, err
	}
	summary, err := c.history.Summarize(r.Context(), filter)
	return summary, explainQuery(err)
}

// CallCounts is the chart's data.
type CallCounts struct {
	Buckets []trail.Bucket `json:"buckets"`
}

func (c *console) countCalls(r *http.Request) (CallCounts, error) {
	query := r.URL.Query()
	filter, err := filterOf(r.URL, "bucket_seconds")
	if err != nil {
		return CallCounts{}, err
	}
	seconds, err := positive(query, "bucket_seconds")
	if err != nil {
		return CallCounts{}, err
	}
	buckets, err := trail.Counts(r.Context(), c.StateDir, filter, time.Duration(seconds)*time.Second)
	return CallCounts{buckets}, explainQuery(err)
}

func positive(query url.Values, name string) (int, error) {
	number, err := strconv.ParseInt(query.Get(name), 10, 32)
	if err != nil || number < 1 {
		return 0, problem.Invalid("%s must be a whole number from 1", name)
	}
	return int(number), nil
}

func explainQuery(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, trail.ErrBadQuery):
		return problem.Invalid("%s", err)
	case problem.From(err).Code == problem.CallerLeft:
		return err
	}
	return problem.New(problem.StorageUnavailable, "the audit log cannot be read: %s", err)
}
