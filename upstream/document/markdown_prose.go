package document

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nearby is how many bytes on each side of a delimiter are looked at.
const nearby = 64

var (
	// specialName matches the rest of a name that programmers write between double underscores.
	specialName = regexp.MustCompile(`^(?:init|main|name|new|del|call|str|repr|len|iter|next|eq|hash|enter|exit|all|doc|file|dict|class|slots|` +
		`version|future|pycache|[gs]et(?:item|attr)|dirname|filename|proto|tests|FILE|LINE|func)__`)
	// These match one factor of a product such as 长*宽*高, after and before the * that is being read.
	factorAfter  = regexp.MustCompile(`^[\pL\pN]{1,4}\*[\pL\pN]`)
	factorBefore = regexp.MustCompile(`[\pL\pN]\*[\pL\pN]{1,4}$`)
	// laterPower matches the text between the two ** of x**y + z**w.
	laterPower = regexp.MustCompile(`^\w+[^*]* [^*]*\w\*\*\w`)
)

// readsAsText reports whether a run of *, _, ~ or = is part of arithmetic, a name or a path.
// closes says that a run like it has opened before.
func readsAsText(left, run, right string, closes bool) bool {
	left, right = left[max(len(left)-nearby, 0):], right[:min(len(right), nearby)]
	before, after := around(left+right, len(left), len(left))
	_, second := around(right, 0, min(1, len(right)))
	extension := after == '.' && isWord(second)
	switch run[0] {
	case '_': // snake_case, a blank to fill in, ^_^, __init__, __init__.py, __call__()
		if isWord(before) && isWord(after) || len(run) > 3 {
			return true
		}
		if closes {
			return after == '(' || extension
		}
		return strings.ContainsRune("^->./", before) || len(run) == 2 && specialName.MatchString(right)
	case '*':
		if len(run) == 1 && before == '(' && after == ')' { // count(*)
			return true
		}
		return !closes && (isArithmetic(left, run, right) || before == '/' && !isWord(after) || after == '/' || len(run) == 1 && extension)
	default: // 1~2, a==b, ==>, a!==b
		if run == "==" && !closes && (isWord(before) || after == '>' || before == '!' || before == '<') {
			return true
		}
		return len(run) != 2 || !closes && isWord(before) && unicode.IsDigit(after)
	}
}

// isArithmetic reports whether a run of * stands between operands: 2*3*4, x**2, (a+b)*(c+d), 单价*数量*折扣.
func isArithmetic(left, run, right string) bool {
	before, _ := utf8.DecodeLastRuneInString(left)
	after, _ := utf8.DecodeRuneInString(right)
	follows := isWord(before) || before == ')'
	if len(run) > 1 {
		return follows && (unicode.IsDigit(after) || laterPower.MatchString(right))
	}
	if follows && (isWord(after) || after == '(' || unicode.IsDigit(after)) {
		return true
	}
	between := unicode.In(before, unicode.L, unicode.N) && unicode.In(after, unicode.L, unicode.N)
	return between && (factorAfter.MatchString(right) || factorBefore.MatchString(left))
}
