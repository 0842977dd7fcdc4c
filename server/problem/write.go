package problem

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// RequestIDHeader carries the id under which a request is in the audit log.
const RequestIDHeader = "X-Request-Id"

// envelope is how SiYuan's own API reports an error.
type envelope struct {
	Code int      `json:"code"`
	Msg  string   `json:"msg"`
	Data *Problem `json:"data"`
}

// Write answers with err: in SiYuan's envelope under /api, and as problem+json elsewhere.
func Write(w http.ResponseWriter, r *http.Request, err error) {
	found := From(err)
	found.RequestID = w.Header().Get(RequestIDHeader)
	if found.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="gatewayd"`)
	}
	if found.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(found.RetryAfterSeconds))
	}
	if strings.HasPrefix(r.URL.Path, "/api/") {
		WriteJSON(w, found.Status, envelope{found.Status, found.Detail, found})
		return
	}
	if found.Code == PendingApproval {
		WriteJSON(w, found.Status, found)
		return
	}
	write(w, found.Status, "application/problem+json", found)
}

// WriteJSON answers with value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	write(w, status, "application/json; charset=utf-8", value)
}

// JSON encodes one of the gateway's own values, which cannot fail.
func JSON(value any) []byte {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return text
}

func write(w http.ResponseWriter, status int, contentType string, value any) {
	body := append(JSON(value), '\n')
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body)
}
