package kerneltest_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"gatewayd/upstream/kerneltest"
)

// standIn offers a sample workspace as the real kernel.
func standIn(t *testing.T) *kerneltest.Kernel {
	k := kerneltest.OpenSample(t)
	t.Setenv(kerneltest.EnvURL, k.URL)
	t.Setenv(kerneltest.EnvToken, k.Token)
	t.Setenv("TMPDIR", t.TempDir())
	return k
}

// fatalRecorder keeps a fatal message instead of failing the test.
type fatalRecorder struct {
	testing.TB
	message string
}

func (r *fatalRecorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func refusalOfOpen(t *testing.T) string {
	recorder := &fatalRecorder{TB: t}
	var opening sync.WaitGroup
	opening.Go(func() { kerneltest.Open(recorder) })
	opening.Wait()
	return recorder.message
}

func TestKernelWithSomeonesNotesIsRefusedUntouched(t *testing.T) {
	owner := standIn(t)
	owner.CreateNotebook("Diary")
	t.Run("open", func(t *testing.T) {
		if refusal := refusalOfOpen(t); !strings.Contains(refusal, `"Diary"`) {
			t.Errorf("refusal = %q, want one that names the notebook", refusal)
		}
	})
	if notebooks := owner.Notebooks(); len(notebooks) != 1 {
		t.Errorf("notebooks afterwards = %v, want the diary", notebooks)
	}
}

func TestNotebooksGoWhenTheTestEnds(t *testing.T) {
	owner := standIn(t)
	t.Run("a test", func(t *testing.T) {
		kerneltest.Open(t).Call("/api/notebook/createNotebook", kerneltest.Args{"name": "Work"}, nil)
		if notebooks := owner.Notebooks(); len(notebooks) != 1 {
			t.Errorf("notebooks meanwhile = %v, want one", notebooks)
		}
	})
	if notebooks := owner.Notebooks(); len(notebooks) != 0 {
		t.Errorf("notebooks afterwards = %v, want none", notebooks)
	}
}

func TestSecondOpenFailsRatherThanHangs(t *testing.T) {
	standIn(t)
	kerneltest.Open(t)
	if refusal := refusalOfOpen(t); !strings.Contains(refusal, "already holds") {
		t.Errorf("refusal = %q, want one that names the holder", refusal)
	}
}
