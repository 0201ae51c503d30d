package protocol

import (
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	s := Settings{CoreWorkers: 4, MaxWorkers: 4, QueueCapacity: 100, KeepAlive: time.Minute, Growth: Eager, Rejection: Abort, RenewalDelay: time.Second}
	grown := Patch{MaxWorkers: new(16)}.Apply(s)
	for _, tt := range [][2]string{
		{OneLine("a\r\n\x1b[2J\u202e\u2028b\xff 東京"), "a  \ufffd[2J\ufffd b\ufffd 東京"},
		{Patch{}.String(), "no change"},
		{Patch{MaxWorkers: new(16), QueueCapacity: new(Unbounded)}.String(), "max 16, queue unbounded"},
		{Patch{CoreWorkers: new(4), MaxWorkers: new(16)}.Describe(s), "max 4 → 16"},
		{Patch{MaxQueueWait: new(1250 * time.Millisecond)}.Describe(s), "max queue wait off → 1.25 s"},
		{Patch{KeepAlive: new(90 * time.Second), RenewalDelay: new(-time.Second)}.Describe(s), "keep-alive 1 min → 1 min 30 s, renewal delay 1 s → off"},
		{Patch{CoreTimeout: new(true), Growth: new(QueueFirst), Rejection: new(Block)}.String(), "core time-out on, growth queue-first, rejection block"},
		{Event{Change: &Change{Op: OpUndo, Old: grown, New: s}}.String(), "undo: max 16 → 4"},
		{Change{Op: OpCancel, Note: "task 7\n"}.String(), "cancel task 7"},
		{Change{Op: OpSet, Old: s, New: s, Status: OnTrial}.String(), "no change that this viewer knows of"},
		{Change{Op: OpRenew, Note: "why"}.String(), "renew workers"},
		{Change{Op: "pause", Note: "orders"}.String(), "pause orders"},
		{FormatSetting(time.Hour + 1500*time.Microsecond), "1 h 1.5 ms"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}
