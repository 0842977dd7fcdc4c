package main

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestMomentIsASpanADateOrATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for text, wanted := range map[string]time.Time{
			"":                          {},
			"1h30m":                     time.Now().Add(-90 * time.Minute),
			" 7d":                       time.Now().Add(-7 * 24 * time.Hour),
			"2027-01-31":                time.Date(2027, 1, 31, 0, 0, 0, 0, time.Local),
			"2027-01-31 09:05":          time.Date(2027, 1, 31, 9, 5, 0, 0, time.Local),
			"2027-01-31 09:05:07":       time.Date(2027, 1, 31, 9, 5, 7, 0, time.Local),
			"2027-01-31T09:05:00+08:00": time.Date(2027, 1, 31, 1, 5, 0, 0, time.UTC),
		} {
			if got, err := parseMoment("--since", text, past); err != nil || !got.Equal(wanted) {
				t.Errorf("%q gave %v, %v", text, got, err)
			}
		}
		for _, text := range []string{"0", "0d", "-1h", "30", "999999999d", "2027-02-30", "0001-01-01T00:00:00Z", "tomorrow"} {
			if got, err := parseMoment("--expires", text, future); err == nil {
				t.Errorf("%q gave %v", text, got)
			}
		}
	})
}
