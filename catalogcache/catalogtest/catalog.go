// Package catalogtest makes invented catalogs for tests, and serves them on loopback.
package catalogtest

import (
	"github.com/go-json-experiment/json"
)

// Object is a JSON object. It is untyped so that a test can break it in any way.
type Object = map[string]any

// Entry returns a valid entry for the repository example/NAME.
func Entry(name, english, chinese string) Object {
	return Object{
		"name":        name,
		"owner":       "example",
		"url":         Repository(name),
		"category":    "tools",
		"description": Object{"en": english, "zh": chinese},
	}
}

// Repository is the URL that Entry gives to name.
func Repository(name string) string { return "https://github.com/example/" + name }

// Root returns a valid catalog of entries.
func Root(entries ...Object) Object {
	return Object{
		"name":       "awesome-dsh-plugin",
		"url":        "https://awesome-dsh-plugin.com",
		"source":     "https://github.com/awesome-dsh-plugin/awesome-dsh-plugin",
		"updated":    "2026-08-22",
		"count":      len(entries),
		"categories": Object{"tools": Object{"en": "Tools", "zh": "工具"}},
		"plugins":    entries,
	}
}

// With sets one member of an object, or removes it if value is nil, and returns the object.
func With(object Object, key string, value any) Object {
	object[key] = value
	if value == nil {
		delete(object, key)
	}
	return object
}

// JSON encodes a value, and panics if it has no encoding.
func JSON(value any) []byte {
	data, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return data
}
