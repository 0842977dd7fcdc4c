package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// routesOf lists the routes under /api/ that any file of the kernel registers with a literal path.
func routesOf(source fs.FS) (routes []string, err error) {
	err = fs.WalkDir(source, "kernel", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if method, route := registration(node); strings.HasPrefix(route, "/api/") {
				// Escaped, because the report goes to a terminal.
				routes = append(routes, strings.Trim(strconv.Quote(method+" "+route), `"`))
			}
		}
		return nil
	})
	slices.Sort(routes)
	return slices.Compact(routes), err
}

// registration reads a call of gin's router. A method that is not spelt out counts as ANY.
func registration(node ast.Node) (method, path string) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) < 2 {
		return "", ""
	}
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return "", ""
	}
	switch name := function.Sel.Name; name {
	case "Handle", "Match":
		return cmp.Or(literal(call.Args[0]), "ANY"), literal(call.Args[1])
	case "Any", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS":
		return strings.ToUpper(name), literal(call.Args[0])
	}
	return "", ""
}

func literal(expression ast.Expr) (text string) {
	if basic, ok := expression.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(basic.Value)
	}
	return text
}
