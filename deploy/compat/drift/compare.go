package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"gatewayd/deploy/compat"
)

type differences struct {
	changedFiles, missingFiles []string
	newRoutes, removedRoutes   []string
}

func compare(record compat.Record, source fs.FS) (found differences, err error) {
	routes, err := routesOf(source)
	if err != nil {
		return found, err
	}
	found.newRoutes, found.removedRoutes = without(routes, record.Routes), without(record.Routes, routes)

	for _, path := range slices.Sorted(maps.Keys(record.Files)) {
		text, err := fs.ReadFile(source, path)
		switch sum := digest(text); {
		case errors.Is(err, fs.ErrNotExist):
			found.missingFiles = append(found.missingFiles, path)
		case err != nil:
			return found, err
		case sum != record.Files[path]:
			found.changedFiles = append(found.changedFiles, path+" "+sum)
		}
	}
	return found, nil
}

// digest ignores the CRLF line ends of a checkout on Windows.
func digest(text []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}
