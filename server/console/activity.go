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
	"gatewayd/server/problem"
)

var filterNames = []string{"agent", "notebook", "operation", "operation_id", "outcome", "since", "until"}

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
		OperationID: query.Get("operation_id"), Outcome: trail.Outcome(query.Get("outcome")),
	}
	if filter.Outcome != "" && !slices.Contains(trail.Outcomes, filter.Outcome) {
		return filter, problem.Invalid("outcome must be one of %v", trail.Outcomes)
	}
	var sinceErr, untilErr error
	filter.Since, sinceErr = parseTime("since", query.Get("since"))
	filter.Until, untilErr = parseTime("until", query.Get("until"))
	return filter, errors.Join(sinceErr, untilErr)
}

func (c *console) listRecords(r *http.Request) (trail.Page, error) {
	query := r.URL.Query()
	filter, err := filterOf(r.URL, "limit", "cursor", "after")
	if err == nil && query.Has("limit") {
		filter.Limit, err = positive(query, "limit")
	}
	if err == nil && query.Has("after") && query.Has("cursor") {
		err = problem.Invalid("send cursor for older records or after for newer ones, not both")
	}
	if err != nil {
		return trail.Page{}, err
	}
	read := trail.Query
	if filter.Cursor = query.Get("cursor"); query.Has("after") {
		read, filter.Cursor = trail.Newer, query.Get("after")
	}
	page, err := read(r.Context(), c.StateDir, filter)
	return page, explainQuery(err)
}

type callCounts struct {
	Buckets []trail.Bucket `json:"buckets"`
}

func (c *console) countCalls(r *http.Request) (callCounts, error) {
	query := r.URL.Query()
	filter, err := filterOf(r.URL, "bucket_seconds")
	if err != nil {
		return callCounts{}, err
	}
	seconds, err := positive(query, "bucket_seconds")
	if err != nil {
		return callCounts{}, err
	}
	buckets, err := trail.Counts(r.Context(), c.StateDir, filter, time.Duration(seconds)*time.Second)
	return callCounts{buckets}, explainQuery(err)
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
