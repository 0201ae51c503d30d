package scene

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func TestFiguresWaitForTheBeatButSettingsDoNot(t *testing.T) {
	var beat Beat
	s, now := &Scene{View: &part.View{Pools: make([]viewer.Pool, 1)}}, time.Unix(1000, 0)
	beat.Due(s, now)
	for _, tt := range []struct {
		what string
		edit func(*viewer.Pool)
		due  bool
	}{
		{"a longer queue", func(p *viewer.Pool) { p.Queued++ }, false},
		{"another adaptive limit", func(p *viewer.Pool) { p.Total.Limit++ }, false},
		{"another max", func(p *viewer.Pool) { p.Settings.MaxWorkers++ }, true},
		{"another verdict", func(p *viewer.Pool) { p.Diagnosis.Verdict = "new" }, true},
		{"an interval", func(*viewer.Pool) { now = now.Add(BeatInterval) }, true},
	} {
		if tt.edit(&s.Pools[0]); beat.Due(s, now) != tt.due {
			t.Errorf("after %s, due is not %v", tt.what, tt.due)
		}
	}
}
