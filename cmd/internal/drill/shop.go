package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolhttp"
)

// The shop's routes, which are also the names of its tasks.
const (
	products  = "GET /products"
	checkout  = "POST /checkout"
	quotes    = "GET /quotes"
	exports   = "GET /exports"
	dashboard = "GET /dashboard"
	search    = "GET /search"
)

// The names of its pools.
const (
	workersName  = "http"
	databaseName = "postgres"
)

// How long its work takes when nothing is in the way. Queries sleep, so that a
// load means the same on any machine.
const (
	queryTime  = 100 * time.Millisecond
	exportTime = 1200 * time.Millisecond
	quoteTime  = 200 * time.Millisecond

	panels = 3 // of a dashboard, each with a query
)

// sizes are what a shop's code gives its pools.
type sizes struct {
	workers, queue, connections int

	cores    int // searches that its database runs at once at full speed; 0 is any number
	adaptive bool
}

// A shop is an HTTP service on PostgreSQL, with an agent that has its defaults.
type shop struct {
	workers *pool.Pool
	db      *sql.DB
	agent   *agent.Agent
	server  *httptest.Server
	stock   string // its table

	cores        int
	searches     atomic.Int64 // in the database
	searchIsSlow atomic.Bool

	// The carrier is another company's service, which gives quotes.
	carrier       *httptest.Server
	carrierClient *http.Client
	carrierFails  atomic.Bool
	carrierStalls atomic.Bool

	admin *sql.DB // connections that are not the shop's own
}

// openShop starts a shop whose requests have the given deadlines, by route.
func openShop(ctx context.Context, databaseURL string, z sizes, deadlines map[string]time.Duration) (_ *shop, err error) {
	s := &shop{stock: "stock_" + rand.Text(), cores: z.cores, carrierClient: newClient()}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if s.admin, err = openDatabase(databaseURL); err != nil {
		return nil, err
	}
	if _, err = s.admin.ExecContext(ctx, "CREATE TABLE "+s.stock+" AS SELECT 1 AS id, 1000000 AS units"); err != nil {
		return nil, err
	}
	if s.db, err = openDatabase(databaseURL); err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(z.connections)
	s.db.SetMaxIdleConns(z.connections)

	config := pool.Fixed(z.workers, z.queue)
	if z.adaptive {
		config = pool.Adaptive(z.workers, z.queue)
	}
	config.OnError = func(error) {}
	if s.workers, err = pool.New(workersName, config); err != nil {
		return nil, err
	}
	if s.agent, err = agent.Start(agent.Config{Name: "shop", NoDiscovery: true, Logger: slog.New(slog.DiscardHandler)}, s.workers); err != nil {
		return nil, err
	}
	s.carrier = httptest.NewServer(http.HandlerFunc(s.serveCarrier))
	s.server = httptest.NewServer(s.routes(deadlines))
	return s, s.agent.Watch(source.SQL(databaseName, s.db))
}

// openDatabase lets a short query finish after its context has ended. By default
// pgx closes the connection at once, and the new ones that an incident then
// needs would take all of a small machine's CPU.
func openDatabase(url string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: c.Conn(), DeadlineDelay: 3 * queryTime}
	}
	return stdlib.OpenDB(*config), nil
}

func (s *shop) routes(deadlines map[string]time.Duration) http.Handler {
	mux := http.NewServeMux()
	for route, work := range map[string]func(context.Context) error{
		products:  func(ctx context.Context) error { return s.query(ctx, queryTime) },
		exports:   func(ctx context.Context) error { return s.query(ctx, exportTime) },
		checkout:  s.takeFromStock,
		quotes:    s.askCarrier,
		dashboard: s.fillPanels,
		search:    s.searchStock,
	} {
		pooled := poolhttp.Handler(s.workers, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := cmp.Or(work(r.Context()), r.Context().Err()); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		}))
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			if deadline := deadlines[route]; deadline > 0 {
				ctx, cancel := context.WithTimeout(r.Context(), deadline)
				defer cancel()
				r = r.WithContext(ctx)
			}
			pooled.ServeHTTP(w, r)
		})
	}
	return mux
}

func (s *shop) query(ctx context.Context, takes time.Duration) error {
	_, err := s.db.ExecContext(ctx, "SELECT pg_sleep($1)", takes.Seconds())
	return err
}

func (s *shop) takeFromStock(ctx context.Context) error {
	if err := s.query(ctx, queryTime); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, "UPDATE "+s.stock+" SET units = units - 1 WHERE id = 1")
	return err
}

// searchStock takes longer, and more than in proportion, once the database has more searches
// than cores. The database goes on with one whose caller has left.
func (s *shop) searchStock(ctx context.Context) error {
	const thrashing, slow = 1.5, 5
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	takes, atOnce := queryTime.Seconds(), s.searches.Add(1)
	if s.cores > 0 {
		takes *= math.Pow(max(1, float64(atOnce)/float64(s.cores)), thrashing)
	}
	if s.searchIsSlow.Load() {
		takes *= slow
	}
	_, err = conn.ExecContext(context.WithoutCancel(ctx), "SELECT pg_sleep($1) FROM "+s.stock, takes)
	s.searches.Add(-1)
	return errors.Join(err, conn.Close())
}

// lock holds what a statement locks until ctx ends, as a forgotten transaction does.
func (s *shop) lock(ctx context.Context, statement string) error {
	tx, err := s.admin.BeginTx(ctx, nil)
	if err == nil {
		_, err = tx.ExecContext(ctx, statement)
	}
	return err
}

func (s *shop) askCarrier(ctx context.Context) error {
	return call(ctx, s.carrierClient, http.MethodGet, s.carrier.URL)
}

func (s *shop) serveCarrier(w http.ResponseWriter, r *http.Request) {
	for waiting := true; waiting; {
		waiting = sleep(r.Context(), quoteTime) && s.carrierStalls.Load()
	}
	if s.carrierFails.Load() {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

// fillPanels fans out on the pool that it runs on, and collects the results
// from a channel, as code that was written for goroutines does.
func (s *shop) fillPanels(ctx context.Context) error {
	results := make(chan error, panels)
	for range panels {
		err := s.workers.Execute(ctx, func(ctx context.Context) error {
			err := s.query(ctx, queryTime)
			results <- err
			return err
		}, pool.Named("panel"), pool.TiedToContext())
		if err != nil {
			return err
		}
	}
	for range panels {
		select {
		case err := <-results:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// close stops whatever of the shop has been started.
func (s *shop) close() (err error) {
	if s.agent != nil {
		err = s.agent.Close()
	}
	if s.workers != nil {
		s.workers.ShutdownNow()
		<-s.workers.Done()
	}
	s.carrierClient.CloseIdleConnections()
	for _, server := range []*httptest.Server{s.server, s.carrier} {
		if server != nil {
			server.Close()
		}
	}
	for _, db := range []*sql.DB{s.db, s.admin} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

// newClient returns one that keeps its connections, and uses no proxy.
func newClient() *http.Client {
	return &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
}

// call fails unless the answer is 200.
func call(ctx context.Context, client *http.Client, method, url string) error {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return err
	}
	answer, err := client.Do(request)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, answer.Body)
	if err = errors.Join(err, answer.Body.Close()); err != nil || answer.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("%s %s: %s", method, url, answer.Status)
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
