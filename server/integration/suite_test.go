// Package integration drives whole gateways from outside, on either kernel of kerneltest.
package integration

import (
	"testing"

	"gatewayd/server/servertest"
)

type args = servertest.Args

// marker is a word that only Private holds.
const marker = "zebrafinch"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
