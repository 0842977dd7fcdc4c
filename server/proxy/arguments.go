package proxy

import "github.com/go-json-experiment/json/jsontext"

// ignored is an argument that is accepted with any value and never forwarded. Its tag must say omitzero.
type ignored struct{}

func (*ignored) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }

// ignoredFields has what SiYuan's clients add to any call. All arguments embed it.
type ignoredFields struct {
	App       ignored `json:"app,omitzero"`
	Session   ignored `json:"session,omitzero"`
	RequestID ignored `json:"reqId,omitzero"`
}

type readsNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook R"`
	ignoredFields
}

type writesNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook W"`
	ignoredFields
}

// writesInNotebook is for a call whose plan finds the place, which may be a page with a rule of its own.
type writesInNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook W somewhere"`
	ignoredFields
}

// ignoredNotebook only picks an encrypted notebook's store, in which the kernel also looks unasked. It proves no ownership.
type ignoredNotebook struct {
	Notebook ignored `json:"notebook,omitzero"`
	ignoredFields
}

type readsBlock struct {
	ID string `json:"id" validate:"required,id" target:"block R"`
	// Others only help SiYuan 3.8 to pick an encrypted notebook's store.
	Others ignored `json:"ids,omitzero"`
	ignoredNotebook
}

type readsBlocks struct {
	IDs []string `json:"ids" validate:"required,min=1,max=1000,dive,id" target:"block R"`
	ignoredNotebook
}

type writesBlock struct {
	ID string `json:"id" validate:"required,id" target:"block W"`
	ignoredFields
}

type destroysBlock struct {
	ID string `json:"id" validate:"required,id" target:"block D"`
	ignoredFields
}

type notice struct {
	Message string `json:"msg" validate:"required,max=10000"`
	Timeout *int   `json:"timeout,omitzero"`
	ignoredFields
}
