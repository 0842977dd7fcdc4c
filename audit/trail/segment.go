package trail

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	chunkBytes = 64 << 10
	// markBytes is enough of a first line to hold its time and request id.
	markBytes = 128
)

// fileID tells a file from the others, before and after it is rotated.
type fileID struct {
	// mark is a hash of how the file begins.
	mark uint64
	// number, which the file has or will get, decides between equal marks.
	number int
}

// segment is one file of the log, open for reading.
type segment struct {
	file *os.File
	info os.FileInfo
	fileID
	// end is the offset after the last whole line.
	end int64
}

// segments is the log at one moment, oldest first. Each has at least one line.
type segments []*segment

func openSegments(dir string) (all segments, err error) {
	defer func() {
		if err != nil {
			all.close()
			all, err = nil, fmt.Errorf("cannot read the audit log: %w", err)
		}
	}()
	// The current file comes first: if it is rotated meanwhile, it shows up twice and is not missed.
	current, err := openSegment(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if current != nil {
		defer func() {
			if slices.ContainsFunc(all, func(s *segment) bool { return os.SameFile(s.info, current.info) }) {
				current.file.Close()
			} else {
				if current.number = 1; len(all) > 0 {
					current.number += all[len(all)-1].number
				}
				all = append(all, current)
			}
		}()
	}
	numbers, err := rotatedNumbers(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, number := range numbers {
		rotated, err := openSegment(rotatedPath(dir, number))
		if err != nil {
			return all, err
		}
		if rotated != nil {
			rotated.number = number
			all = append(all, rotated)
		}
	}
	return all, nil
}

func (all segments) close() {
	for _, s := range all {
		s.file.Close()
	}
}

// openSegment gives nil for a file that is missing or has no whole line.
func openSegment(path string) (*segment, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s := &segment{file: file}
	if err := s.measure(); err != nil || s.end == 0 {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (s *segment) measure() (err error) {
	if s.info, err = s.file.Stat(); err != nil {
		return err
	}
	buffer := make([]byte, 512)
	for at := s.info.Size(); at > 0 && s.end == 0; {
		size := min(at, int64(len(buffer)))
		at -= size
		read, err := s.file.ReadAt(buffer[:size], at)
		if err != nil && err != io.EOF {
			return err
		}
		if newline := bytes.LastIndexByte(buffer[:read], '\n'); newline >= 0 {
			s.end = at + int64(newline) + 1
		}
	}
	read, err := s.file.ReadAt(buffer[:min(s.end, markBytes)], 0)
	if err != nil && err != io.EOF {
		return err
	}
	first, _, _ := bytes.Cut(buffer[:read], []byte("\n"))
	hash := fnv.New64a()
	hash.Write(first)
	s.mark = hash.Sum64()
	return nil
}

// backward visits the lines before offset from, last first, each with the offset at which it starts.
func (s *segment) backward(ctx context.Context, from int64, visit func(line []byte, start int64) bool) error {
	buffer := make([]byte, chunkBytes)
	var starts []int
	for from > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		base := max(0, from-int64(len(buffer)))
		chunk := buffer[:from-base]
		if _, err := s.file.ReadAt(chunk, base); err != nil {
			return fmt.Errorf("cannot read the audit log: %w", err)
		}
		// Searching forwards is vectorised, and backwards is not.
		starts = starts[:0]
		if base == 0 {
			starts = append(starts, 0)
		}
		for at := 0; ; {
			newline := bytes.IndexByte(chunk[at:len(chunk)-1], '\n')
			if newline < 0 {
				break
			}
			at += newline + 1
			starts = append(starts, at)
		}
		if len(starts) == 0 {
			buffer = make([]byte, 2*len(buffer)) // One line fills the chunk.
			continue
		}
		end := len(chunk)
		for _, start := range slices.Backward(starts) {
			if !visit(chunk[start:end-1], base+int64(start)) {
				return nil
			}
			end = start
		}
		from = base + int64(end)
	}
	return nil
}

// forward visits the lines from offset from, each with the offset after it.
func (s *segment) forward(ctx context.Context, from int64, visit func(line []byte, end int64) bool) error {
	lines := bufio.NewScanner(io.NewSectionReader(s.file, from, s.end-from))
	lines.Buffer(make([]byte, min(chunkBytes, s.end-from)), int(s.end-from)+1)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		if newline := bytes.IndexByte(data, '\n'); newline >= 0 {
			return newline + 1, data[:newline], nil
		}
		return 0, nil, ctx.Err()
	})
	for lines.Scan() {
		from += int64(len(lines.Bytes())) + 1
		if !visit(lines.Bytes(), from) {
			return nil
		}
	}
	return lines.Err()
}
