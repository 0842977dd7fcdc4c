// Evaluate measures the resolver on a catalog and a file of labelled needs:
//
//	go run ./catalogcache/resolve/evaluate [-v] PLUGINS.json NEEDS.jsonl
//
// Each line of NEEDS.jsonl is {"need": "...", "lang": "en", "relevant": {"REPOSITORY_URL": 2}},
// where 2 is exactly right and 1 partly. A need with nothing relevant is hopeless. A need may have "keywords".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/resolve"
)

type labelledNeed struct {
	Need     string         `json:"need"`
	Keywords []string       `json:"keywords"`
	Lang     string         `json:"lang"`
	Relevant map[string]int `json:"relevant"`
}

func main() {
	verbose := flag.Bool("v", false, "print each need's score and the grades of its candidates")
	flag.Parse()
	if flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: evaluate [-v] PLUGINS.json NEEDS.jsonl")
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), flag.Arg(1), *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "evaluate:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, catalogPath, needsPath string, verbose bool) error {
	needs, err := readNeeds(needsPath)
	if err != nil {
		return err
	}
	ctx, settings := context.Background(), catalogcache.DefaultSettings()
	cache, err := catalogcache.New(catalogcache.Config{Settings: settings, File: catalogPath})
	if err != nil {
		return err
	}
	defer cache.Close()
	if snapshot, err := cache.Get(ctx); snapshot.Catalog == nil {
		return errors.Join(err, errors.New(snapshot.LastError))
	}
	resolver := resolve.New(cache, settings)
	all, byLanguage := new(summary), map[string]*summary{}
	for i, need := range needs {
		resolution, err := resolver.Resolve(ctx, resolve.Request{Task: need.Need, Keywords: need.Keywords, Limit: depth}, nil)
		if err != nil {
			return fmt.Errorf("need %d: %w", i+1, err)
		}
		var grades []int
		for _, candidate := range resolution.ForModel().Candidates {
			grades = append(grades, need.Relevant[candidate.Evidence.RepositoryURL])
		}
		labels := slices.Collect(maps.Values(need.Relevant))
		if byLanguage[need.Lang] == nil {
			byLanguage[need.Lang] = new(summary)
		}
		all.add(grades, labels)
		byLanguage[need.Lang].add(grades, labels)
		if verbose {
			fmt.Fprintf(out, "%.2f %-17v %q\n", ndcg(grades, labels), fmt.Sprint(grades), need.Need)
		}
	}
	fmt.Fprintf(out, "all:  %v\n", all)
	for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
		fmt.Fprintf(out, "%q: %v\n", language, byLanguage[language])
	}
	return nil
}

func readNeeds(path string) ([]labelledNeed, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	dec := jsontext.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	var needs []labelledNeed
	for {
		var need labelledNeed
		if err := json.UnmarshalDecode(dec, &need); err == io.EOF {
			return needs, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: need %d: %w", path, len(needs)+1, err)
		}
		needs = append(needs, need)
	}
}
