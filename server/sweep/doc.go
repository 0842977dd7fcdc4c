// Package sweep holds only tests. They call every endpoint and every tool, found from their tables,
// and look in each reply for the marks of a notebook that the caller may not read.
package sweep
