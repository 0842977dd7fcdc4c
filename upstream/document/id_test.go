package document

import (
	"testing"
	"time"
)

func TestIsID(t *testing.T) {
	equal(t, "a new id", IsID(NewID(time.Now())), true)
	for _, id := range []string{"", SomeID[1:], SomeID + "a", " " + SomeID[1:], "a" + SomeID[1:], "20260101120000-ABCDEFG", "20260101120000_abcdefg"} {
		equal(t, id, IsID(id), false)
	}
}
