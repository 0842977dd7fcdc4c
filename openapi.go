// Package gatewayd embeds the API description. The program is in cmd/gatewayd.
package gatewayd

import _ "embed"

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
