package catalogcache

import (
	"errors"
	"fmt"
	"time"
)

// MaxResults is the most that Settings.MaxResults and a request's limit may be.
const MaxResults = 100

// Settings is the "gateway.catalog" object of config.json. Decode it over DefaultSettings.
type Settings struct {
	// FreshSeconds is how long a copy serves before it is fetched again.
	FreshSeconds int `json:"freshSeconds"`
	// StaleSeconds is the greatest age at which a copy still serves while fetches fail.
	StaleSeconds int `json:"staleSeconds"`
	// RetrySeconds is the pause after a failed fetch.
	RetrySeconds   int `json:"retrySeconds"`
	TimeoutSeconds int `json:"timeoutSeconds"`
	MaxBytes       int `json:"maxBytes"`
	MaxEntries     int `json:"maxEntries"`
	// MaxDescriptionChars is where a description is cut.
	MaxDescriptionChars int `json:"maxDescriptionChars"`
	MaxTaskChars        int `json:"maxTaskChars"`
	MaxResults          int `json:"maxResults"`
	MaxCurrentMatches   int `json:"maxCurrentMatches"`
	MaxMatchedTerms     int `json:"maxMatchedTerms"`
}

// DefaultSettings returns the settings that apply where config.json is silent.
func DefaultSettings() Settings {
	return Settings{
		FreshSeconds:        15 * 60,
		StaleSeconds:        24 * 60 * 60,
		RetrySeconds:        60,
		TimeoutSeconds:      30,
		MaxBytes:            128 << 20,
		MaxEntries:          100_000,
		MaxDescriptionChars: 600,
		MaxTaskChars:        2000,
		MaxResults:          8,
		MaxCurrentMatches:   8,
		MaxMatchedTerms:     12,
	}
}

// Validate names every setting that is out of its range.
func (s Settings) Validate() error {
	const day = 24 * 60 * 60
	var faults []error
	check := func(name string, value, least, most int) {
		if value < least || value > most {
			faults = append(faults, fmt.Errorf("%s is %d; it must be between %d and %d", name, value, least, most))
		}
	}
	check("freshSeconds", s.FreshSeconds, 1, 7*day)
	check("staleSeconds", s.StaleSeconds, 1, 90*day)
	check("retrySeconds", s.RetrySeconds, 1, day)
	check("timeoutSeconds", s.TimeoutSeconds, 1, 600)
	check("maxBytes", s.MaxBytes, 1<<10, 1<<30)
	check("maxEntries", s.MaxEntries, 1, 1_000_000)
	check("maxDescriptionChars", s.MaxDescriptionChars, 40, 4000)
	check("maxTaskChars", s.MaxTaskChars, 16, 20_000)
	check("maxResults", s.MaxResults, 1, MaxResults)
	check("maxCurrentMatches", s.MaxCurrentMatches, 1, 100)
	check("maxMatchedTerms", s.MaxMatchedTerms, 1, 64)
	if s.StaleSeconds < s.FreshSeconds {
		faults = append(faults, fmt.Errorf("staleSeconds (%d) must be at least freshSeconds (%d)", s.StaleSeconds, s.FreshSeconds))
	}
	return errors.Join(faults...)
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
