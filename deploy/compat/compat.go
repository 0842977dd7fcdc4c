// Package compat holds the record of the SiYuan release that the gateway was tested with.
package compat

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

//go:embed record.json
var recordJSON []byte

// Record describes one release of SiYuan's source.
type Record struct {
	Format  int    `json:"format"`
	Release string `json:"release"`
	Commit  string `json:"commit"`
	// Files holds the SHA-256, with LF line ends, of each file that the endpoint table and the client rely on.
	Files map[string]string `json:"files"`
	// Routes lists every route under /api/ as "METHOD /path", whether the gateway offers it or not.
	Routes []string `json:"routes"`
}

// Pinned gives the record that is built in. Callers must not change it.
var Pinned = sync.OnceValue(func() (record Record) {
	if err := json.Unmarshal(recordJSON, &record, json.RejectUnknownMembers(true)); err != nil {
		panic("compat: record.json: " + err.Error())
	}
	return record
})

// Release is the version of SiYuan that was tested.
func Release() string { return Pinned().Release }

// Tested reports whether version is exactly that release. SiYuan changes its API in patch releases too.
func Tested(version string) bool { return strings.TrimPrefix(version, "v") == Release() }
