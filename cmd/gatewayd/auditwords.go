package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/console/history"
	"gatewayd/server/console/places"
	"gatewayd/server/notes/change"
)

func describePlaces(named []places.Place) string {
	parts := make([]string, len(named))
	for i, place := range named {
		if parts[i] = place.Path; place.Deleted {
			parts[i] += " (deleted)"
		}
	}
	return strings.Join(parts, ", ")
}

func describeCause(cause history.Cause) string {
	switch cause.Kind {
	case audit.NotebookRule:
		return fmt.Sprintf("the rule on notebook %s lacks %s", cause.Place, cause.Missing)
	case audit.PageRule:
		return fmt.Sprintf("the rule on page %s lacks %s", cause.Place, cause.Missing)
	case audit.AgentGrant:
		return fmt.Sprintf("the agent's grant on %s lacks %s", cause.Place, cause.Missing)
	case history.Unspecified:
		return fmt.Sprintf("the rule or the grant on %s lacks %s", cause.Place, cause.Missing)
	case audit.Nowhere:
		return fmt.Sprintf("the agent has %s nowhere", cause.Missing)
	case audit.ContentLink:
		return "a link in the content leads to something that the agent may not read"
	case audit.UnsafeContent:
		return "the content could run as code, or load from another host"
	case audit.Locked:
		return "the document is locked in SiYuan"
	case audit.NotOffered:
		return "not offered, whatever the permissions"
	case audit.UnknownID:
		return "the id belongs to no open notebook"
	case audit.WouldReveal:
		return "it would let the agent read what it may not"
	}
	return string(cause.Kind)
}

func describeEntry(entry history.Entry) string {
	switch change := entry.Change; {
	case change != nil && change.Notebook != nil:
		return cmp.Or(describePlaces(entry.Places), change.Notebook.ID) + ": " + change.Notebook.Transition()
	case change != nil && change.Token != nil:
		return change.Token.Name
	}
	parts := []string{describePlaces(entry.Places)}
	for _, cause := range entry.Causes {
		parts = append(parts, describeCause(cause))
	}
	if len(entry.Causes) == 0 && entry.Outcome != trail.OutcomeHeld {
		parts = append(parts, entry.Code)
	}
	if entry.OperationID != "" && entry.WriteStatus == change.Undone {
		parts = append(parts, "operation "+entry.OperationID+" (undone)")
	} else if entry.OperationID != "" {
		parts = append(parts, "operation "+entry.OperationID)
	}
	for _, place := range entry.Places {
		parts = append(parts, place.Link)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " | ")
}

func printSummary(w io.Writer, summary history.Summary) {
	fmt.Fprintln(w, "Calls:", summary.Calls)
	for _, part := range []struct {
		title string
		history.Tally
	}{{"Read", summary.Read}, {"Changed", summary.Changed}, {"Denied", summary.Denied}} {
		fmt.Fprintf(w, "\n%s: %d\n", part.title, part.Total)
		var rows table
		for _, place := range part.Places {
			rows.add("", strconv.Itoa(place.Calls)+"x", describePlaces([]places.Place{place.Place}), place.Link)
		}
		if rows.flush(w); part.Total > len(part.Places) {
			fmt.Fprintf(w, "  and %d more\n", part.Total-len(part.Places))
		}
	}
}
