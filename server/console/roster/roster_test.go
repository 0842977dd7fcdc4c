package roster

import (
	"strings"
	"testing"
)

func TestFindTakesAnIDOrAnUnambiguousName(t *testing.T) {
	roster := Roster{Notebooks: []Notebook{
		{ID: "20260101000000-aaaaaaa", Name: "Work"}, {ID: "20260101000000-bbbbbbb", Name: "work"},
		{ID: "20260101000000-ccccccc", Name: "Caf\u00e9"}, {ID: "20260101000000-ddddddd", Name: "日记"},
		{ID: "20260101000000-eeeeeee", Name: "日记"}, {ID: "20260101000000-fffffff", Name: "20260101000000-aaaaaaa"},
		{ID: "20260101000000-ggggggg"},
	}}
	for typed, suffix := range map[string]string{"Work": "a", "work": "b", " CAFE\u0301 ": "c", "20260101000000-aaaaaaa": "a", "20260101000000-eeeeeee": "e"} {
		if found, err := roster.Find(typed); err != nil || !strings.HasSuffix(found.ID, suffix) {
			t.Errorf("%q gave %+v, %v", typed, found, err)
		}
	}
	for typed, cause := range map[string]string{
		"WORK": "2 notebooks", "日记": "ddddddd, 20260101000000-eeeeeee", "Wor": "no notebook", "": "no notebook", "20260101000000-zzzzzzz": "no notebook",
	} {
		if found, err := roster.Find(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %+v, %v", typed, found, err)
		}
	}
}

func TestWithoutSiYuanAnUnlistedIDPassesButNotAName(t *testing.T) {
	roster := Roster{KernelProblem: "SiYuan is not reachable"}
	if found, err := roster.Find("20260101000000-zzzzzzz"); err != nil || found.Permissions.String() != "R" {
		t.Errorf("the id gave %+v, %v", found, err)
	}
	if _, err := roster.Find("Diary"); err == nil || !strings.Contains(err.Error(), "not reachable") {
		t.Errorf("the name gave %v", err)
	}
}
