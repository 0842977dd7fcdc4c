package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// direction says which way from now a span points.
type direction time.Duration

const (
	past   direction = -1
	future direction = 1
)

// parseMoment reads a span from now, or a date or time, which is local unless it says otherwise. No text gives the zero time.
func parseMoment(flag, text string, towards direction) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if back, named := map[string]int{"today": 0, "yesterday": 1}[text]; named && towards == past {
		text = time.Now().AddDate(0, 0, -back).Format(time.DateOnly)
	}
	if span, err := parseSpan(text); err == nil && span > 0 {
		return time.Now().Add(span * time.Duration(towards)), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil && !moment.IsZero() {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf(`%s %q must be a span such as 90m, 12h or 30d, or a time such as 2027-01-31 or "2027-01-31 09:00"`, flag, text)
}

func parseSpan(text string) (time.Duration, error) {
	days, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	count, err := strconv.ParseUint(days, 10, 16)
	return time.Duration(count) * 24 * time.Hour, err
}
