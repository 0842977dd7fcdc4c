package document

import (
	"context"
	"errors"
	"fmt"
	"strings"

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

const (
	// parseMemory bounds the estimated bytes that all parses under way may take. One that needs more runs alone.
	parseMemory = 64 << 20
	// smallParse is the estimate up to which a parse does not wait behind large ones.
	smallParse = 1 << 20
)

var parsing = semaphore.NewWeighted(parseMemory)

// ParseMarkdown reads the Markdown of the tools, in which what could be either markup or text is text.
func ParseMarkdown(ctx context.Context, markdown string) (Parsed, error) {
	return parseWithin(ctx, normalizeText(markdown), measureLines, func(_ converter, markdown string) (Parsed, error) {
		return readMarkdown(markdown)
	})
}

// ParseKramdown reads Markdown as SiYuan's own API does.
func ParseKramdown(ctx context.Context, markdown string) (Parsed, error) {
	return parseWithin(ctx, normalizeText(markdown), measureLines, func(c converter, markdown string) (Parsed, error) {
		if err := measureKramdown(markdown); err != nil {
			return Parsed{}, err
		}
		c.engine.SetHTMLTag2TextMark(true)
		dom := c.engine.Md2BlockDOM(markdown, true)
		c.engine.SetHTMLTag2TextMark(false)
		if _, err := measureDOM(dom); err != nil {
			return Parsed{}, err
		}
		return c.readDOM(dom)
	})
}

// ParseDOM reads the editor's block HTML as SiYuan's own API does.
func ParseDOM(ctx context.Context, dom string) (Parsed, error) {
	return parseWithin(ctx, strings.ToValidUTF8(dom, "\uFFFD"), measureDOM, converter.readDOM)
}

func (c converter) readDOM(dom string) (Parsed, error) {
	return Parsed{Root: New(c.parse(dom)...)}, nil
}

var textNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

func normalizeText(text string) string {
	if strings.ContainsAny(text, "\r\x00") {
		text = textNormalizer.Replace(text)
	}
	return strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD")
}

// LoadDOM reads the kernel's own DOM of a stored document. It is trusted: no limit applies and nothing is respelt.
func LoadDOM(dom string) (root *ast.Node, err error) {
	defer recoverAs(&err)
	return New(newConverter().parse(dom)...), nil
}

// parseWithin runs a parser on untrusted text: within the limits, in turn with other large parses, and until stable.
func parseWithin(ctx context.Context, text string, measure func(string) (nodes int, err error),
	read func(converter, string) (Parsed, error)) (parsed Parsed, err error) {
	defer recoverAs(&err)
	nodes, err := measure(text)
	if err != nil {
		return Parsed{}, err
	}
	if memory := min(TreeBytes(len(text), nodes), parseMemory); memory > smallParse {
		if err := parsing.Acquire(ctx, memory); err != nil {
			return Parsed{}, err
		}
		defer parsing.Release(memory)
	}
	converter := newConverter()
	if parsed, err = read(converter, text); err != nil {
		return Parsed{}, err
	}
	if err := checkTree(parsed.Root); err != nil {
		return Parsed{}, err
	}
	if parsed.Root, err = converter.stabilizeAll(parsed.Root); err != nil {
		return Parsed{}, err
	}
	RenewIDs(parsed.Root, func(string) bool { return true })
	return parsed, nil
}

// recoverAs turns a panic of lute, which indexes malformed input without checks, into an error.
func recoverAs(err *error) {
	if recover() != nil {
		*err = fmt.Errorf("%w: SiYuan's parser fails on it; look for markup that is left open or lacks a part", ErrInvalid)
	}
}
