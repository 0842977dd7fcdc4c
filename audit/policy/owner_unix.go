//go:build unix

package policy

import (
	"os"
	"syscall"
)

// inheritOwner gives path the owner of the first model that exists,
// so that a command run with sudo does not lock the daemon's user out.
func inheritOwner(path string, models ...string) {
	if os.Geteuid() != 0 {
		return
	}
	for _, model := range models {
		if info, err := os.Stat(model); err == nil {
			owner := info.Sys().(*syscall.Stat_t)
			_ = os.Lchown(path, int(owner.Uid), int(owner.Gid))
			return
		}
	}
}
