package document

import (
	"fmt"
	"strings"

	"github.com/88250/lute/ast"
)

// The limits on written content.
const (
	MaxBytes  = 2 << 20
	MaxBlocks = 10_000
)

const (
	maxCost  = MaxBytes
	freeCost = 16 << 10
)

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%w: it has more than %d %s; split it over several documents or calls", ErrTooLarge, limit, what)
}

func measureMarkdown(text string) (int64, error) {
	if strings.Count(text, "\n\n") > 4*MaxBlocks {
		return 0, tooLarge("blocks", MaxBlocks)
	}
	return measureDOM(text)
}

func measureDOM(text string) (int64, error) {
	if len(text) > MaxBytes {
		return 0, tooLarge("bytes", MaxBytes)
	}
	return int64(len(text)), nil
}

func checkTree(root *ast.Node) error {
	if len(IDs(root)) > MaxBlocks {
		return tooLarge("blocks", MaxBlocks)
	}
	return nil
}
