package document

import (
	"context"
	"errors"
	"fmt"

	"github.com/88250/lute/ast"
	"golang.org/x/sync/semaphore"
)

var (
	// ErrTooLarge marks content past one of the limits.
	ErrTooLarge = errors.New("the content is too large")
	// ErrInvalid marks content that SiYuan cannot store as it was written.
	ErrInvalid = errors.New("the content cannot be stored")
)

// Parsed is written content, as the kernel will store it.
type Parsed struct {
	// Root is a document without an id. Its blocks have the ids that the writer gave, which may be anyone's, or fresh ones.
	// Blank content gives no blocks.
	Root *ast.Node
	// Notices tell the writer where content was stored in another form than it may expect.
	Notices []string
}

// parsing bounds the memory of all parses under way, in units of cost.
var parsing = semaphore.NewWeighted(maxCost)

// ParseMarkdown reads the Markdown of the tools, in which text that could be either markup or text is text.
func ParseMarkdown(ctx context.Context, markdown string) (Parsed, error) {
	return ParseKramdown(ctx, markdown)
}

// ParseKramdown reads Markdown as SiYuan's own API does.
func ParseKramdown(ctx context.Context, markdown string) (Parsed, error) {
	return parseWithin(ctx, markdown, measureMarkdown, func(c converter) (Parsed, error) {
		c.engine.SetHTMLTag2TextMark(true)
		dom := c.engine.Md2BlockDOM(markdown, true)
		c.engine.SetHTMLTag2TextMark(false)
		return Parsed{Root: New(c.parse(dom)...)}, nil
	})
}

// ParseDOM reads the editor's block HTML as SiYuan's own API does.
func ParseDOM(ctx context.Context, dom string) (Parsed, error) {
	return parseWithin(ctx, dom, measureDOM, func(c converter) (Parsed, error) {
		return Parsed{Root: New(c.parse(dom)...)}, nil
	})
}

// LoadDOM reads the kernel's own DOM of a stored document. It is trusted: no limit applies and nothing is respelt.
func LoadDOM(dom string) (root *ast.Node, err error) {
	defer recoverAs(&err)
	return New(newConverter().parse(dom)...), nil
}

// parseWithin runs a parser on untrusted text: within the limits, in turn with other large parses, and until stable.
func parseWithin(ctx context.Context, text string, measure func(string) (int64, error),
	read func(converter) (Parsed, error)) (parsed Parsed, err error) {
	cost, err := measure(text)
	if err != nil {
		return Parsed{}, err
	}
	if cost > freeCost {
		if err := parsing.Acquire(ctx, min(cost, maxCost)); err != nil {
			return Parsed{}, err
		}
		defer parsing.Release(min(cost, maxCost))
	}
	defer recoverAs(&err)
	converter := newConverter()
	first, err := read(converter)
	if err != nil {
		return Parsed{}, err
	}
	if err := checkTree(first.Root); err != nil {
		return Parsed{}, err
	}
	completeBlocks(first.Root)
	root := New()
	for _, block := range Children(first.Root) {
		block.Unlink()
		stable, err := converter.stabilize(block)
		if err != nil {
			return Parsed{}, err
		}
		for _, block := range stable {
			root.AppendChild(block)
		}
	}
	RenewIDs(root, func(string) bool { return true })
	return Parsed{root, first.Notices}, nil
}

// recoverAs turns a panic of lute, which indexes malformed input without checks, into an error.
func recoverAs(err *error) {
	if recover() != nil {
		*err = fmt.Errorf("%w: SiYuan's parser fails on it; look for markup that is left open or lacks a part", ErrInvalid)
	}
}
