package console

import (
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestPassEndsWithItsLifetimeAndIsThenDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		codes, request := newPasses("code_", codeLifetime), httptest.NewRequest("POST", "/", nil)
		request.Header.Set("Authorization", "Bearer owner")
		code, _ := codes.issue(request)

		time.Sleep(codeLifetime - time.Second)
		if authorization, live := codes.find(code.Token); !live || authorization != "Bearer owner" {
			t.Fatalf("just before its end the code gave %q, %v", authorization, live)
		}
		time.Sleep(time.Second)
		if _, live := codes.find(code.Token); live {
			t.Error("the code outlived its term")
		}
		if codes.issue(request); len(codes.byHash) != 1 {
			t.Errorf("%d codes are held, want only the new one", len(codes.byHash))
		}
	})
}
