package agenttest

import (
	"testing"
	"time"
)

// Eventually waits until done reports true, and fails the test if that takes
// longer than any loaded machine needs.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(60 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
