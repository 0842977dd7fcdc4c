package change

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A record's file has one JSON object a line, and each line sets some fields, so a torn line loses only itself.
// The plan has a line of its own, which most readers pass over.
const extension = ".jsonl"

var planLine = []byte(`{"plan":`)

// errNotFound is an id that was never stored, or whose record has expired.
var errNotFound = errors.New("no such operation")

// encode puts the plan first, so that a file which a crash has cut short has no id, and counts as missing.
// Every line starts with a line break, which closes off a torn one before it.
func encode(record Record) ([]byte, error) {
	var text []byte
	if record.Plan != nil {
		text = fmt.Appendf(nil, "\n%s%s}", planLine, record.Plan)
	}
	record.Plan = nil
	line, err := json.Marshal(record, storing)
	return append(append(text, '\n'), line...), err
}

// readLines gives a file's whole lines, and passes over the plan without holding it unless withPlan is set.
func readLines(path string, withPlan bool) (lines [][]byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for reader := bufio.NewReader(file); err == nil; {
		var line []byte
		if start, _ := reader.Peek(len(planLine)); withPlan || !bytes.Equal(start, planLine) {
			line, err = reader.ReadBytes('\n')
		} else {
			for err = bufio.ErrBufferFull; err == bufio.ErrBufferFull; {
				_, err = reader.ReadSlice('\n')
			}
		}
		if jsontext.Value(line).IsValid(storing) {
			lines = append(lines, line)
		}
	}
	if err == io.EOF {
		return lines, nil
	}
	return nil, err
}

func readRecord(path string, withPlan bool) (Record, error) {
	lines, err := readLines(path, withPlan)
	if errors.Is(err, fs.ErrNotExist) {
		return Record{}, errNotFound
	} else if err != nil {
		return Record{}, err
	}
	record := Record{file: path}
	for _, line := range lines {
		if err := json.Unmarshal(line, &record, storing); err != nil {
			return Record{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	switch {
	case record.ID == "":
		return Record{}, errNotFound
	case record.Format == 1:
		err = upgrade(&record, lines)
	case record.Format != format:
		return Record{}, fmt.Errorf("%s is not a record of format %d", path, format)
	}
	return record, err
}

// writeSynced returns once the file is on disk. If that fails, there is no file.
func writeSynced(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	// Side by side, the two syncs can share one commit of the file system's journal.
	var syncs sync.WaitGroup
	defer syncs.Wait()
	syncs.Go(func() {
		if folder, err := os.Open(filepath.Dir(path)); err == nil {
			_ = folder.Sync() // Not every platform can sync a folder.
			folder.Close()
		}
	})
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// recordFiles lists a folder's records. A folder that is missing has none.
func recordFiles(dir string) (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == extension {
			files = append(files, info)
		}
	}
	return files, err
}
