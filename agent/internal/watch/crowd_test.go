package watch

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A starvedSource gets its turn on a core that it shares with all the others.
type starvedSource struct {
	name string
	core chan struct{}
}

func (s starvedSource) Name() string { return s.name }

func (s starvedSource) Sample() (protocol.Pool, error) {
	s.core <- struct{}{}
	time.Sleep(900 * time.Microsecond)
	<-s.core
	return protocol.Pool{}, nil
}

func TestAProcessThatIsShortOfCPUShowsNoneOfManyPoolsAsOld(t *testing.T) {
	withRig(t, pool.Fixed(1, 1), func(r *rig) {
		core := make(chan struct{}, 1)
		for i := range 400 {
			r.must(r.watch.Add(starvedSource{fmt.Sprint("tenant-", i), core}))
		}
		sub := r.subscribe()
		defer sub.Close()
		for _, p := range r.lastFrame(sub).Pools {
			if p.Age > 0 {
				t.Fatalf("%s is %v old", p.Name, p.Age)
			}
		}
	}, func(c *Config) { c.Interval = time.Minute })
}
