package server

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

func TestOneTokensLargeBodiesWaitForEachOtherAndNotForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &bodyRoom{all: semaphore.NewWeighted(bodyBytesAllTokens)}
		gets := func(agentID string) (func(), bool) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			release, err := room.take(ctx, agentID, bodyBytesPerToken)
			return release, err == nil
		}
		release, _ := gets("greedy")
		if _, got := gets("greedy"); got {
			t.Error("one token got room for two of the largest bodies")
		}
		for _, other := range []string{"second", "third"} {
			if _, got := gets(other); !got {
				t.Errorf("the %s token got no room", other)
			}
		}
		if _, got := gets("fourth"); got {
			t.Error("the room of all tokens is not bounded")
		}
		release()
		if _, got := gets("fourth"); !got {
			t.Error("released room was not given out again")
		}
	})
}

func TestABodyFullOfMarkupWaitsForRoomAndAPlainOneDoesNot(t *testing.T) {
	trees := semaphore.NewWeighted(treeBytes)
	read := func(ctx context.Context, text string) error {
		_, err := io.ReadAll(&markupBody{ReadCloser: io.NopCloser(strings.NewReader(text)), ctx: ctx, trees: trees})
		return err
	}
	markup := strings.Repeat("*a* ", 50_000)
	if err := read(t.Context(), markup); err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if trees.TryAcquire(1) || read(ended, markup) == nil {
		t.Error("there is room for a second body of markup")
	}
	if err := read(ended, "a few *words*"); err != nil {
		t.Errorf("a small body had to wait: %v", err)
	}
}
