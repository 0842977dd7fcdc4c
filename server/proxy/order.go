package proxy

import (
	"cmp"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// SiYuan's sort modes. The others sort by name, ascending.
const (
	nameDescending     = 1
	updatedAscending   = 2
	updatedDescending  = 3
	naturalDescending  = 5
	countAscending     = 7
	countDescending    = 8
	createdAscending   = 9
	createdDescending  = 10
	childrenAscending  = 13
	childrenDescending = 14
)

type sortKey struct {
	name, created, updated string
	count                  int
}

// orderOf compares by a sort mode. Names go by pinyin and by the value of their numbers. The result is for one goroutine.
func orderOf(mode int) func(a, b sortKey) int {
	names := collate.New(language.Chinese, collate.Numeric)
	return func(a, b sortKey) (order int) {
		switch mode {
		case nameDescending, naturalDescending, updatedDescending, countDescending, createdDescending:
			a, b = b, a
		}
		switch mode {
		case updatedAscending, updatedDescending:
			order = cmp.Compare(a.updated, b.updated)
		case createdAscending, createdDescending:
			order = cmp.Compare(a.created, b.created)
		case countAscending, countDescending:
			order = cmp.Compare(a.count, b.count)
		}
		return cmp.Or(order, names.CompareString(a.name, b.name))
	}
}
