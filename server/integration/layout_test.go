package integration

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

func filesEnding(t *testing.T, suffix string) (paths []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(repository), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == ".git" || path == "dist") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) == 0 {
		t.Fatalf("found no %s file", suffix)
	}
	return paths
}

func TestImportsPointOneWay(t *testing.T) {
	below := map[string][]string{
		"cmd":    {"server", "audit", "upstream", "catalogcache", "deploy"},
		"server": {"audit", "upstream", "catalogcache", "deploy"},
	}
	for _, path := range filesEnding(t, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(repository, path), nil, parser.ImportsOnly)
		must(t, err)
		own, _, _ := strings.Cut(path, "/")
		for _, imported := range file.Imports {
			inside, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), "gatewayd/")
			if other, _, _ := strings.Cut(inside, "/"); ours && other != own && !slices.Contains(below[own], other) && !strings.HasSuffix(path, "_test.go") {
				t.Errorf("%s imports %s", path, inside)
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+\.(?:md|png|yaml))(?:#([\w-]+))?\)`)
	for _, path := range filesEnding(t, ".md") {
		page, err := os.ReadFile(filepath.Join(repository, path))
		must(t, err)
		for _, found := range link.FindAllStringSubmatch(string(page), -1) {
			target, err := os.ReadFile(filepath.Join(repository, filepath.Dir(path), found[1]))
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(found[2], "-", "[ -]"))
			if err != nil || (found[2] != "" && !heading.Match(target)) {
				t.Errorf("%s: %s leads nowhere", path, found[0])
			}
		}
	}
}
