package scene

import (
	"hash/maphash"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// BeatInterval is how often figures and charts change. Faster is hard to read,
// Fyne paints the whole window for any change, and it keeps a texture of every
// string for a minute.
const BeatInterval = time.Second

// A Beat lets figures change once an interval, but shows a change of settings,
// verdict or link at once.
type Beat struct {
	last  time.Time
	hash  maphash.Hash
	facts uint64
}

// Hurry makes the next scene due.
func (b *Beat) Hurry() { b.last = time.Time{} }

// Due reports whether the figures of s are to be shown.
func (b *Beat) Due(s *Scene, now time.Time) bool {
	type poolFacts struct {
		key          viewer.PoolKey
		settings     protocol.Settings
		total        viewer.Sizes
		verdict      protocol.Verdict
		renewing     int
		stale, known bool
	}
	type linkFacts struct {
		id           viewer.ID
		run          string
		status       viewer.Status
		data, synced bool
	}
	b.hash.Reset()
	for i := range s.Pools {
		p := &s.Pools[i]
		total := p.Total
		total.Limit = 0 // a figure, which in a fleet moves with nearly every sample
		maphash.WriteComparable(&b.hash, poolFacts{p.Key, p.Settings, total, p.Diagnosis.Verdict, p.RenewalPending, p.Stale, p.Current.Known})
	}
	for i := range s.Instances {
		in := &s.Instances[i]
		maphash.WriteComparable(&b.hash, linkFacts{in.ID, in.Hello.Run, in.Status, in.Frame != nil, in.Synced})
	}
	// A little early, so that the fourth sample of a second is not just missed.
	if facts := b.hash.Sum64(); facts != b.facts || now.Sub(b.last) > BeatInterval*9/10 {
		b.facts, b.last = facts, now
		return true
	}
	return false
}
