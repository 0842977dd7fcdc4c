package proxy

import "github.com/go-json-experiment/json/jsontext"

// dropped is an argument that is accepted with any value and never forwarded. Its tag must say omitzero.
type dropped struct{}

func (*dropped) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }

// habitual has what SiYuan's clients add to any call. All arguments embed it.
type habitual struct {
	App       dropped `json:"app,omitzero"`
	Session   dropped `json:"session,omitzero"`
	RequestID dropped `json:"reqId,omitzero"`
}

type readsNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook R"`
	habitual
}

type writesNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook W"`
	habitual
}

type destroysNotebook struct {
	Notebook string `json:"notebook" validate:"required,notebook" target:"notebook D"`
	habitual
}

// storeHint only picks an encrypted notebook's store, in which the kernel also looks unasked. It proves no ownership.
type storeHint struct {
	Notebook dropped `json:"notebook,omitzero"`
	habitual
}

type readsBlock struct {
	ID string `json:"id" validate:"required,id" target:"block R"`
	storeHint
}

type readsBlocks struct {
	IDs []string `json:"ids" validate:"required,min=1,max=1000,dive,id" target:"block R"`
	storeHint
}

type writesBlock struct {
	ID string `json:"id" validate:"required,id" target:"block W"`
	habitual
}

type destroysBlock struct {
	ID string `json:"id" validate:"required,id" target:"block D"`
	habitual
}

type notice struct {
	Message string `json:"msg" validate:"required,max=10000"`
	Timeout *int   `json:"timeout,omitzero"`
	habitual
}
