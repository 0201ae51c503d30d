package watch

import (
	"os"
	"runtime/debug"
	"testing"
)

// TestMain collects garbage seldom: the heap is small, and each goroutine profile leaves a megabyte.
func TestMain(m *testing.M) {
	debug.SetGCPercent(1000)
	os.Exit(m.Run())
}
