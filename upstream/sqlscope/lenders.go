package sqlscope

import "strconv"

// Lenders returns a complete statement with a row for each of the given blocks that the index has in a readable
// notebook: id, root_id, box, type, content, name and lends. lends is 1 if a dynamic anchor may show the block's
// text: it has a row in the scoped blocks, and neither is nor holds a database. Otherwise it is 0, and content
// and name are blank. An embed's content, the result of its query, is always blank.
func (s Scope) Lenders(ids []string) string {
	return s.lenders(ids, "iif("+s.rowCondition("blocks", "b")+" AND NOT "+holdsDatabase("b")+",1,0)")
}

// Undecided is the lends of a block about which [Scope.Lenders] must be asked.
const Undecided = -1

// QuickLenders is [Scope.Lenders] at a fraction of the cost, but may answer [Undecided] for a container,
// a block with links of its own, or one in a document with much formatting.
func (s Scope) QuickLenders(ids []string) string {
	return s.lenders(ids, "CASE "+s.glanceAtTarget("b")+" WHEN "+clean+" THEN 1 WHEN "+borrowed+" THEN 0 ELSE "+strconv.Itoa(Undecided)+" END")
}

func (s Scope) lenders(ids []string, lends string) string {
	if s.Unrestricted {
		lends = "1"
	}
	// The index can hold several rows for one id, and then each must pass. min() also picks the row that is shown.
	return s.Wrap("SELECT id,root_id,box,type,iif(lends=1 AND type<>'query_embed',content,'') AS content,iif(lends=1,name,'') AS name,lends" +
		" FROM (SELECT b.id,b.root_id,b.box,b.type,b.content,b.name,min(" + lends + ") AS lends" +
		" FROM main.blocks b WHERE b.id IN (" + Literals(ids) + ") GROUP BY 1) WHERE " + s.Readable("box"))
}
