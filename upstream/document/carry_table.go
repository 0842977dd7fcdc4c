package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/88250/lute/ast"
)

// mergedCellAttrs are the attributes of the cells that are merged into one.
var mergedCellAttrs = []string{"colspan", "rowspan", "class"}

// carryTable gives the written table with the colours, memos, widths and merged cells of the rows and columns that are still there.
func carryTable(stored, seen, written *ast.Node) *ast.Node {
	storedRows, seenRows, writtenRows := tableRows(stored), tableRows(seen), tableRows(written)
	if len(storedRows) == 0 || len(writtenRows) == 0 {
		return Clone(written)
	}
	columns := counterparts(cellTexts(seenRows[0]), cellTexts(writtenRows[0]))
	rows := counterparts(rowTexts(seenRows, func(x int) bool { return slices.Contains(columns, x) }),
		rowTexts(writtenRows, func(x int) bool { return columns[x] >= 0 }))
	table, head := cloneAlone(written), &ast.Node{Type: ast.NodeTableHead}
	table.AppendChild(head)
	cells := map[[2]int]*ast.Node{} // by the row and column that they had
	for y, writtenRow := range writtenRows {
		row := &ast.Node{Type: ast.NodeTableRow}
		if y == 0 || rows[y] >= 0 && table.LastChild == head && storedRows[rows[y]][0].Parent.Parent.Type == ast.NodeTableHead {
			head.AppendChild(row)
		} else {
			table.AppendChild(row)
		}
		for x, cell := range writtenRow {
			if x >= len(columns) || rows[y] < 0 || columns[x] < 0 || columns[x] >= len(storedRows[rows[y]]) {
				row.AppendChild(Clone(cell))
				continue
			}
			old := storedRows[rows[y]][columns[x]]
			kept := cloneAlone(old)
			if cell.TableCellAlign != storedRows[0][columns[x]].TableCellAlign {
				kept.TableCellAlign = cell.TableCellAlign
			}
			carryInlines(kept, old, seenRows[rows[y]][columns[x]], cell)
			row.AppendChild(kept)
			cells[[2]int{rows[y], columns[x]}] = kept
		}
	}
	splitBrokenMerges(storedRows, cells, rows, columns)
	widths, kept := strings.Split(stored.IALAttr("colgroup"), "|"), make([]string, len(columns))
	for x, column := range columns {
		if column >= 0 && column < len(widths) {
			kept[x] = widths[column]
		}
	}
	table.SetIALAttr("colgroup", strings.Join(kept, "|"))
	return table
}

// splitBrokenMerges parts merged cells whose rows or columns no longer lie together, or whose hidden cells were given text.
func splitBrokenMerges(storedRows [][]*ast.Node, cells map[[2]int]*ast.Node, rows, columns []int) {
	together := func(indexes []int, from, count int) bool {
		at := slices.Index(indexes, from)
		return at >= 0 && at+count <= len(indexes) && indexes[at+count-1] == from+count-1 && !slices.Contains(indexes[at:at+count], -1)
	}
	for y, row := range storedRows {
		for x, cell := range row {
			height, _ := strconv.Atoi(cell.IALAttr("rowspan"))
			width, _ := strconv.Atoi(cell.IALAttr("colspan"))
			if height, width = min(max(height, 1), len(storedRows)-y), min(max(width, 1), len(row)-x); height*width == 1 {
				continue
			}
			var area []*ast.Node
			whole := together(rows, y, height) && together(columns, x, width)
			for i := range height * width {
				if kept := cells[[2]int{y + i/width, x + i%width}]; kept != nil {
					area, whole = append(area, kept), whole && (i == 0 || Text(kept) == Text(storedRows[y+i/width][x+i%width]))
				}
			}
			for i := 0; i < len(area) && !whole; i++ {
				for _, name := range mergedCellAttrs {
					area[i].RemoveIALAttr(name)
				}
			}
		}
	}
}

func cellTexts(row []*ast.Node) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = spansText(visibleSpans(cell))
	}
	return texts
}

// rowTexts gives each row's text in the columns that both tables have.
func rowTexts(rows [][]*ast.Node, shared func(column int) bool) []string {
	texts := make([]string, len(rows))
	for x := range rows[0] {
		if !shared(x) {
			continue
		}
		for y, row := range rows {
			if x < len(row) {
				texts[y] += spansText(visibleSpans(row[x])) + "\n"
			}
		}
	}
	return texts
}
