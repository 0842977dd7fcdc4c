// Package sweep holds only tests. They call every endpoint and every tool, found from their tables, and look in each
// reply for the marks of a document that the caller may not read: in a NONE notebook, as a hidden page, and outside
// an agent's one granted page. A new argument that could name a note fails them until it is given values to try.
package sweep
