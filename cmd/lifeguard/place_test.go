package main

import (
	"image"
	"testing"
)

func TestWindowComesBackOnAScreenThatThereIs(t *testing.T) {
	laptop, beside := image.Rect(0, 30, 1366, 768), image.Rect(1366, 0, 3286, 1080)
	for _, tt := range []struct {
		name        string
		screens     []image.Rectangle
		place, want image.Rectangle
	}{
		{"as it was", []image.Rectangle{laptop, beside}, image.Rect(1500, 100, 2500, 800), image.Rect(1500, 100, 2500, 800)},
		{"its screen unplugged", []image.Rectangle{laptop}, image.Rect(1500, 100, 2500, 800), image.Rect(366, 68, 1366, 768)},
		{"larger than the screen", []image.Rectangle{laptop}, image.Rect(-50, 0, 1870, 1080), laptop},
	} {
		if got := onScreen(tt.place, tt.screens); got != tt.want {
			t.Errorf("%s: the window is at %v, want %v", tt.name, got, tt.want)
		}
	}
}
