package trail

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
)

// ErrBadQuery marks a cursor, limit or time range that cannot be used.
var ErrBadQuery = errors.New("bad audit query")

// cursor is a place between two lines. It stays valid when the file is rotated.
type cursor struct {
	fileID
	offset int64
	// time, in Unix nanoseconds, finds the way when the file is gone.
	time int64
	// ended counts, by call, the writes whose final record lies after the place and whose pending one lies before.
	ended map[uint64]int
}

const cursorFields = 4

func (c cursor) String() string {
	words := []uint64{c.mark, uint64(c.offset), uint64(c.time), uint64(c.number)}
	for hash, count := range c.ended {
		words = append(words, slices.Repeat([]uint64{hash}, count)...)
	}
	slices.Sort(words[cursorFields:])
	data, _ := binary.Append(nil, binary.BigEndian, words)
	return base64.RawURLEncoding.EncodeToString(data)
}

func parseCursor(text string) (cursor, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	words := make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.BigEndian, words)
	if err != nil || len(data)%8 != 0 || len(words) < cursorFields || int64(words[1]) < 0 {
		return cursor{}, badQuery("the cursor is not one that the log gave out")
	}
	c := cursor{fileID: fileID{words[0], int(words[3])}, offset: int64(words[1]), time: int64(words[2]), ended: map[uint64]int{}}
	for _, hash := range words[cursorFields:] {
		c.ended[hash]++
	}
	return c, nil
}

// find gives the index of the cursor's file, or -1 if that is gone.
func (all segments) find(c cursor) int {
	found := -1
	for i, s := range all {
		if s.mark == c.mark && c.offset <= s.end && (found < 0 || s.number == c.number) {
			found = i
		}
	}
	return found
}

// tip is the place after the last line.
func (all segments) tip() cursor {
	if len(all) == 0 {
		return cursor{ended: map[uint64]int{}}
	}
	last := all[len(all)-1]
	return cursor{fileID: last.fileID, offset: last.end, time: last.info.ModTime().UnixNano(), ended: map[uint64]int{}}
}
