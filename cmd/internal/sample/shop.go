package sample

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// The pools.
const (
	orders       = "orders"
	checkout     = "checkout"
	database     = "database"
	mail         = "mail"
	search       = "search"
	thumbnails   = "thumbnails"
	storefront   = "storefront"
	suggestions  = "suggestions"
	housekeeping = "housekeeping"
)

func configs() map[string]pool.Config {
	return map[string]pool.Config{
		orders:      pool.Fixed(4, 200), // its load needs six
		checkout:    pool.Fixed(10, 1000),
		database:    pool.Fixed(4, 500),
		mail:        {CoreWorkers: 3, MaxWorkers: 24, QueueCapacity: 50_000, Growth: pool.QueueFirst, KeepAlive: shrinkTime / 4},
		search:      {CoreWorkers: 2, MaxWorkers: 12, QueueCapacity: 200, KeepAlive: 10 * time.Second},
		storefront:  pool.Fixed(30, 200),
		suggestions: pool.Adaptive(100, 500),
		thumbnails:  pool.Fixed(2*runtime.GOMAXPROCS(0)+2, 200),
	}
}

// A shop is the pools and their load.
type shop struct {
	log     *slog.Logger
	pools   map[string]pool.Service
	initial map[string]pool.Settings

	catalogue   *sql.DB
	connections *pool.Local[*connection]
	opened      atomic.Int64 // connections so far

	scene atomic.Pointer[scene]

	running context.Context // ends as the shop closes
	stop    context.CancelFunc
	load    sync.WaitGroup
}

func openShop(log *slog.Logger, incident string, seed uint64) (*shop, error) {
	s := &shop{log: log, pools: map[string]pool.Service{}, initial: map[string]pool.Settings{}}
	s.running, s.stop = context.WithCancel(context.Background())
	s.connections = pool.NewLocal(s.connect, s.disconnect)
	s.scene.Store(newScene("", 0))
	s.openCatalogue()

	err := s.openPools()
	if err == nil && incident != "" {
		err = s.stage(incident, warmUp)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	for i, st := range s.streams() {
		s.load.Go(func() { s.feed(st, rand.New(rand.NewPCG(seed, uint64(i)))) })
	}
	return s, nil
}

func (s *shop) openPools() error {
	// Failures are part of the show. The monitor counts them, and in the log
	// they would bury the alerts.
	ignore := func(error) {}
	for name, c := range configs() {
		c.OnError = ignore
		p, err := pool.New(name, c)
		if err != nil {
			return err
		}
		s.pools[name], s.initial[name] = p, p.Settings()
	}
	c := pool.Scheduled(2, 100)
	c.OnError = ignore
	scheduler, err := pool.NewScheduler(housekeeping, c)
	if err != nil {
		return err
	}
	s.pools[housekeeping] = scheduler
	return scheduleJobs(s.running, scheduler)
}

func (s *shop) services() []pool.Service { return slices.Collect(maps.Values(s.pools)) }

// close drops the queued tasks, since an incident may have left minutes of them.
func (s *shop) close() error {
	s.stop()
	s.load.Wait()
	for _, p := range s.pools {
		p.ShutdownNow()
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var errs []error
	for _, p := range s.pools {
		errs = append(errs, p.Shutdown(ctx))
	}
	return errors.Join(append(errs, s.catalogue.Close())...)
}
