package sample

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A stream is one kind of task and how often it comes.
type stream struct {
	pool, name string
	rate       float64          // a second, on average
	tide       time.Duration    // the period over which the rate rises and falls
	only       protocol.Verdict // it flows only during this incident
	deadline   time.Duration    // of the request that each task is tied to
	tenants    []string         // each task has one of these as its key
	priority   pool.Priority
	task       pool.Task
}

func (s *shop) streams() []stream {
	const second, ms = time.Second, time.Millisecond
	posters := 1.5 * float64(runtime.GOMAXPROCS(0)) / posterTime.Seconds()
	tenants := []string{"acme", "bookbarn", "corner-shop", "megamart"}
	return []stream{
		{pool: orders, name: "place-order", rate: 42, tide: 70 * second, task: call(120 * ms)},
		{pool: orders, name: "update-cart", rate: 20, tide: 45 * second, task: call(60 * ms)},
		{pool: orders, name: "place-order", rate: 55, only: protocol.Undersized, task: call(120 * ms)},
		{pool: checkout, name: "charge-card", rate: 100, tide: 90 * second, deadline: second, task: s.chargeCard},
		{pool: database, name: "read-product", rate: 24, tide: 50 * second, tenants: tenants, task: s.query(12 * ms)},
		{pool: database, name: "write-stock", rate: 8, tide: 80 * second, tenants: tenants, priority: pool.High, task: s.query(35 * ms)},
		{pool: database, name: "export-catalogue", rate: 60, only: noisyTenant, tenants: []string{"megamart"}, task: s.exportCatalogue},
		{pool: storefront, name: "product-page", rate: 35, tide: 55 * second, deadline: second, task: s.showProduct},
		{pool: storefront, name: "product-page", rate: 140, only: protocol.Downstream, deadline: second, task: s.showProduct},
		{pool: storefront, name: "reserve-stock", rate: 12, deadline: 2 * second, task: s.reserve},
		{pool: mail, name: "receipt", rate: 6, tide: 60 * second, task: sendReceipt},
		{pool: mail, name: "newsletter", rate: 45, only: protocol.MaxUnreachable, task: s.sendNewsletter},
		{pool: search, name: "autocomplete", rate: 20, tide: 30 * second, task: call(8 * ms)},
		{pool: search, name: "query-index", rate: 25, tide: 65 * second, task: s.queryIndex},
		{pool: thumbnails, name: "resize-photo", rate: 5, tide: 40 * second, task: s.resizePhoto},
		{pool: thumbnails, name: "render-poster", rate: posters, only: protocol.CPUBound, task: s.renderPoster},
		{pool: suggestions, name: "also-bought", rate: 50, tide: 75 * second, deadline: 2 * second, task: call(450 * ms)},
	}
}

// feed submits a stream's tasks until the shop closes.
func (s *shop) feed(st stream, random *rand.Rand) {
	began := time.Now()
	for next := began; s.running.Err() == nil; {
		if sc := s.scene.Load(); st.only != "" && !sc.is(st.only) {
			s.await(sc, st.only)
			next = time.Now()
			continue
		}
		rate := st.rate
		if st.tide > 0 {
			rate *= 1 + 0.2*math.Sin(2*math.Pi*time.Since(began).Seconds()/st.tide.Seconds())
		}
		next = next.Add(time.Duration(2 * random.Float64() / rate * float64(time.Second)))
		if time.Since(next) > time.Second {
			next = time.Now() // after a laptop's sleep, what was missed is not owed
		}
		if sleep(s.running, time.Until(next)) == nil {
			s.submit(st, luck{random.NormFloat64(), random.Uint64()})
		}
	}
}

// await returns when the incident may have begun, or the shop closes.
func (s *shop) await(sc *scene, incident protocol.Verdict) {
	var begins <-chan time.Time
	if sc.incident == incident {
		begins = time.After(time.Until(sc.begins))
	}
	select {
	case <-begins:
	case <-sc.over.Done():
	case <-s.running.Done():
	}
}

// submit drops the error: a full pool's refusals are there to be seen in the
// monitor. An operator may set Block, so ctx ends when the shop closes.
func (s *shop) submit(st stream, l luck) {
	p, opts := s.pools[st.pool], []pool.Option{pool.Named(st.name)}
	if st.tenants != nil {
		opts = append(opts, pool.Key(st.tenants[l.below(len(st.tenants))]), pool.AtPriority(st.priority))
	}
	ctx := context.WithValue(s.running, luckKey{}, l)
	if st.deadline == 0 {
		_ = p.Execute(ctx, st.task, opts...)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, st.deadline)
	task := func(ctx context.Context) error {
		defer cancel()
		return st.task(ctx)
	}
	if p.Execute(ctx, task, append(opts, pool.TiedToContext())...) != nil {
		cancel()
	}
}
