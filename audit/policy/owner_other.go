//go:build !unix

package policy

// inheritOwner has nothing to do where a file inherits access from its folder.
func inheritOwner(string, ...string) {}
