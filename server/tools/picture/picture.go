// Package picture scales a PNG or JPEG down to a size that a model can look at.
package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	_ "image/png"
	"slices"

	"golang.org/x/sync/semaphore"
)

const (
	// MaxPixels bounds the memory of a decoded picture.
	MaxPixels = 25_000_000
	maxSide   = 2000
)

// decoding lets one picture at a time be held decoded.
var decoding = semaphore.NewWeighted(1)

// Shrink gives the picture as a JPEG of at most 2,000 pixels a side.
func Shrink(ctx context.Context, file []byte) ([]byte, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if size.Width*size.Height > MaxPixels {
		return nil, errors.New("the picture has too many pixels")
	}
	if err := decoding.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer decoding.Release(1)
	large, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	var small bytes.Buffer
	if err := jpeg.Encode(&small, average(large, (max(size.Width, size.Height)+maxSide-1)/maxSide), &jpeg.Options{Quality: 80}); err != nil {
		return nil, err
	}
	// A phone stores a photo as the sensor saw it, and says in the Exif segment which way is up.
	return slices.Insert(small.Bytes(), 2, exifSegment(file)...), nil
}

// average makes one pixel of each square of that side. What is transparent turns white.
func average(large image.Image, side int) image.Image {
	bounds := large.Bounds()
	small := image.NewRGBA(image.Rect(0, 0, (bounds.Dx()+side-1)/side, (bounds.Dy()+side-1)/side))
	strip := image.NewRGBA(image.Rect(0, 0, small.Rect.Dx()*side, side))
	for y := range small.Rect.Dy() {
		draw.Draw(strip, strip.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(strip, strip.Rect, large, bounds.Min.Add(image.Pt(0, y*side)), draw.Over)
		for x := range small.Rect.Dx() {
			var red, green, blue int
			for i := range side * side {
				pixel := strip.RGBAAt(x*side+i%side, i/side)
				red, green, blue = red+int(pixel.R), green+int(pixel.G), blue+int(pixel.B)
			}
			count := side * side
			small.SetRGBA(x, y, color.RGBA{uint8(red / count), uint8(green / count), uint8(blue / count), 0xff})
		}
	}
	return small
}

// exifSegment gives a JPEG's first APP1 segment, or nothing.
func exifSegment(file []byte) []byte {
	const markerByte, app1, startOfScan = 0xff, 0xe1, 0xda
	for rest := file[2:]; len(rest) > 4 && rest[0] == markerByte && rest[1] != startOfScan; {
		length := min(2+int(binary.BigEndian.Uint16(rest[2:])), len(rest))
		if rest[1] == app1 {
			return rest[:length]
		}
		rest = rest[length:]
	}
	return nil
}
