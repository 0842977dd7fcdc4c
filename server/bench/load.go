package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing/fstest"
	"time"
)

type loadCommand struct {
	Folders   []string `arg:"" type:"existingdir" help:"Folders to search for Markdown files."`
	Megabytes float64  `default:"1000" help:"Load at most this much, chosen at random."`
	Seed      uint64   `default:"1" help:"Another seed gives another choice and another tree."`
}

// noteBytes is where a long file, such as a changelog of many years, is cut at its next heading.
const noteBytes = 6_000

type note struct{ title, markdown string }

func (c *loadCommand) Run(s setting) error {
	notes := readNotes(c.Folders)
	if len(notes) == 0 {
		return errors.New("those folders hold no Markdown files")
	}
	kernel := s.kernel()
	notebooks := createNotebooks(kernel)
	random := newProse(c.Seed)
	random.Shuffle(len(notes), func(i, j int) { notes[i], notes[j] = notes[j], notes[i] })
	tree, size := newTreeShape(random, notebooks), 0
	titles, files := map[string][]string{}, map[string]fstest.MapFS{}
	for _, notebook := range notebooks {
		files[notebook] = fstest.MapFS{}
	}
	for _, note := range notes {
		if size += len(note.markdown); float64(size) > c.Megabytes*1e6 {
			break
		}
		notebook, path := tree.place(note.title)
		files[notebook][strings.TrimPrefix(path, notebook+"/")+".md"] = &fstest.MapFile{
			Data: []byte(random.annotate(note.markdown, titles[notebook])), Mode: 0o644,
		}
		titles[notebook] = append(titles[notebook], note.title)
	}
	for _, notebook := range notebooks {
		var archive bytes.Buffer
		packer := zip.NewWriter(&archive)
		check(errors.Join(packer.AddFS(files[notebook]), packer.Close()))
		kernel.postFile("/api/import/importZipMd", map[string]string{"notebook": notebook, "toPath": "/"}, "file", "Notes.zip", archive.Bytes())
	}
	// SiYuan indexes twice what it imports during a flush of its index, so the index is made afresh.
	awaitIndex(kernel)
	kernel.post("/api/system/rebuildDataIndex", args{})
	awaitIndex(kernel)
	openWorkspace(s)
	return nil
}

func awaitIndex(kernel *service) {
	for before, now := -1, 0; before != now || now == 0; {
		time.Sleep(5 * time.Second)
		kernel.flush()
		before, now = now, kernel.countBlocks()
	}
}

// annotate adds what notes have and published files lack: a date, tags and links to other notes.
func (p prose) annotate(markdown string, titles []string) string {
	changed := time.Date(2025, 1, 1, 0, 0, p.IntN(365*24*3600), 0, time.UTC)
	front := "---\nlastmod: \"" + changed.Format(time.DateTime) + "\"\n"
	if p.IntN(4) == 0 {
		front += "tags: " + tagLabel(p.IntN(tagCount)) + "\n"
	}
	front += "---\n\nFiled under #" + tagLabel(p.IntN(tagCount)) + " today.\n\n"
	for range min(len(titles), p.IntN(4)) {
		front += "See also [[" + titles[p.IntN(len(titles))] + "]].\n\n"
	}
	return front + markdown
}

var (
	headingLine = regexp.MustCompile(`(?m)^#{1,6} +(.+)`)
	titleWord   = regexp.MustCompile(`[\pL\pN]+`)
)

// readNotes leaves out repeated text, of which a folder with several versions of one project has much.
func readNotes(folders []string) (notes []note) {
	seen, uses := map[string]bool{}, map[string]int{}
	for _, folder := range folders {
		check(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".md" {
				return err
			}
			for _, markdown := range splitAtHeadings(must(os.ReadFile(path))) {
				if seen[markdown] {
					continue
				}
				seen[markdown] = true
				title := titleOf(markdown, strings.TrimSuffix(entry.Name(), ".md"))
				key := strings.ToLower(title)
				if uses[key]++; uses[key] > 1 {
					title = fmt.Sprintf("%s (%d)", title, uses[key])
				}
				notes = append(notes, note{title, markdown})
			}
			return nil
		}))
	}
	return notes
}

func splitAtHeadings(file []byte) (parts []string) {
	var part []byte
	inCode := false
	for line := range bytes.Lines(bytes.ToValidUTF8(file, nil)) {
		if bytes.HasPrefix(line, []byte("```")) {
			inCode = !inCode
		}
		if !inCode && len(part) > noteBytes && headingLine.Match(line) {
			parts, part = append(parts, string(part)), nil
		}
		part = append(part, line...)
	}
	return append(parts, string(part))
}

// titleOf gives the first words of the first heading, in a form that is safe as a file's name.
func titleOf(markdown, fileName string) string {
	if heading := headingLine.FindStringSubmatch(markdown); heading != nil {
		fileName = heading[1]
	}
	title := []rune(strings.Join(titleWord.FindAllString(fileName, 6), " "))
	// SiYuan's importer skips a folder named assets.
	return cmp.Or(strings.TrimPrefix(string(title[:min(len(title), 50)]), "assets"), "Untitled")
}
