package resolve

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"gatewayd/catalogcache"
	"gatewayd/catalogcache/catalogtest"
)

func BenchmarkIndex(b *testing.B) {
	for _, size := range catalogtest.Sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			catalog, err := catalogcache.Parse(bytes.NewReader(catalogtest.Generate(size)), catalogcache.DefaultSettings())
			if err != nil {
				b.Fatal(err)
			}
			RankTools("load the word lists", nil)
			before := liveBytes()
			var indexed *indexedCatalog
			b.ReportAllocs()
			for b.Loop() {
				indexed = newIndexedCatalog(catalog)
			}
			b.ReportMetric((liveBytes()-before)/1e6, "kept-MB")
			runtime.KeepAlive(indexed)
		})
	}
}

func liveBytes() float64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkResolve(b *testing.B) {
	tasks := []string{
		"export session history",
		"Is there a plugin that lets the agent search my database from the terminal?",
		"calendar sync",
		"有没有插件可以自动备份工作区里的文件",
		"手机远程审批",
	}
	for _, size := range catalogtest.Sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			resolver := openResolver(b, catalogtest.NewSite(b, catalogtest.Generate(size)), catalogcache.Config{})
			resolve(b, resolver, Request{Task: tasks[0]}, ConsiderPlugin)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				resolution, err := resolver.Resolve(b.Context(), Request{Task: tasks[i%len(tasks)]}, noteTools)
				if err != nil || len(resolution.ForModel().Candidates) == 0 {
					b.Fatalf("%q finds nothing: %v", tasks[i%len(tasks)], err)
				}
			}
		})
	}
}
