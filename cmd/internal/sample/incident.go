package sample

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// warmUp delays an incident that is asked for at the start, so that there
	// is an earlier level to compare it with.
	warmUp = 2 * time.Second

	// shrinkTime lets the workers go that a fix added to the mail pool, which
	// would carry the next newsletter.
	shrinkTime = time.Second
)

// noisyTenant is named for its cause, which the keys and the task names show.
const noisyTenant = "noisy-tenant"

// An Incident is something that can go wrong in the shop.
type Incident struct {
	Name        string // for all but the noisy tenant, the verdict that it gets
	Title       string
	Description string
	Pool        string // where it shows
}

// Incidents lists what [App.Stage] can stage.
func Incidents() []Incident {
	return []Incident{
		{string(protocol.Undersized), "Flash sale",
			"Orders arrive twice as fast, and four workers cannot keep up.", orders},
		{string(protocol.StaleWork), "Slow payment gateway",
			"Payments take ten times as long, so they spend their one-second deadline in the queue.", checkout},
		{string(protocol.SlowTasks), "Cold search index",
			"One kind of search takes twenty times as long as it did.", search},
		{string(protocol.Stuck), "Locked table",
			"A migration holds a table lock, and every database worker waits for it.", database},
		{string(protocol.HungWorkers), "Silent index shard",
			"A shard never answers, so two thirds of the search workers hang while the rest serve on.", search},
		{string(protocol.Failing), "Image store outage",
			"The image store answers 503, so every photo fails to be resized.", thumbnails},
		{string(protocol.MaxUnreachable), "Newsletter",
			"Mail piles up in a long queue-first queue while most of the pool's workers never start.", mail},
		{string(protocol.Downstream), "Too few connections",
			"Product pages come five times as fast, and the storefront's workers wait for the catalogue's six connections.", storefront},
		{string(protocol.Hogged), "Locked row",
			"Reservations wait for a locked row until their deadline, and hold the connections that product pages need.", storefront},
		{noisyTenant, "Noisy tenant",
			"One tenant floods the database with exports. Find its key, and limit the exports.", database},
		{string(protocol.CPUBound), "Poster rendering",
			"Rendering wants more CPU than there is. It keeps every core of this machine busy until it ends.", thumbnails},
	}
}

// A scene lasts from one Stage or Calm to the next.
type scene struct {
	incident protocol.Verdict // "" when calm
	begins   time.Time
	over     context.Context
	end      context.CancelFunc
	hung     atomic.Int64 // searches that have gone to the silent shard
}

func newScene(incident protocol.Verdict, delay time.Duration) *scene {
	over, end := context.WithCancel(context.Background())
	return &scene{incident: incident, begins: time.Now().Add(delay), over: over, end: end}
}

func (sc *scene) is(incident protocol.Verdict) bool {
	return sc.incident == incident && !time.Now().Before(sc.begins)
}

// await returns when the scene is over, or ctx has ended.
func (sc *scene) await(ctx context.Context) error {
	select {
	case <-sc.over.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *shop) during(incident protocol.Verdict) bool { return s.scene.Load().is(incident) }

// Stage begins an incident and ends the one before. It gives the incident's
// pool its first settings back, so that one that was fixed can be tried again.
func (s *shop) Stage(name string) error { return s.stage(name, 0) }

func (s *shop) stage(name string, delay time.Duration) error {
	incidents := Incidents()
	i := slices.IndexFunc(incidents, func(in Incident) bool { return strings.EqualFold(in.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return fmt.Errorf("%w %q; the incidents are %s", ErrUnknownIncident, name, strings.Join(IncidentNames(), ", "))
	}
	in := incidents[i]
	if _, err := s.pools[in.Pool].Update(func(settings *pool.Settings) error {
		*settings = s.initial[in.Pool]
		return nil
	}); err != nil {
		return err
	}
	s.pools[in.Pool].Resume()
	for name := range s.pools[in.Pool].NameLimits() {
		if err := s.pools[in.Pool].LimitName(name, protocol.NoLimit); err != nil {
			return err
		}
	}
	if in.Pool == storefront {
		s.resetCatalogue()
	}
	if in.Pool == mail && s.pools[mail].Stats().Workers > s.initial[mail].CoreWorkers {
		delay = max(delay, shrinkTime)
	}
	s.scene.Swap(newScene(protocol.Verdict(in.Name), delay)).end()
	return nil
}

// Staged returns the Name of the incident under way, or "".
func (s *shop) Staged() string { return string(s.scene.Load().incident) }

// Calm ends the incident under way. The orders pool stays too small.
func (s *shop) Calm() { s.scene.Swap(newScene("", 0)).end() }

// IncidentNames lists the Name of each incident.
func IncidentNames() []string {
	var names []string
	for _, in := range Incidents() {
		names = append(names, in.Name)
	}
	return names
}

// ErrUnknownIncident is matched by the error for a name that no incident has.
var ErrUnknownIncident = errors.New("there is no incident")
