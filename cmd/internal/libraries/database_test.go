package libraries

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/postgres"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func startPostgres(t *testing.T) (url string) {
	t.Helper()
	server, err := postgres.Start(t.Context())
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server.URL()
}

func TestSQLIsWatchedAndResized(t *testing.T) {
	db, err := sql.Open("pgx", startPostgres(t))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	db.SetMaxOpenConns(2)
	r := watch(t, source.SQL("it", db))
	crowd(t, 5, func(func()) { _, _ = db.ExecContext(t.Context(), "SELECT pg_sleep(3600)") })
	r.waitersShow()
	r.resizes(func() int { return db.Stats().MaxOpenConnections })
	r.charts("the waits to end", func(p *viewer.Point) bool { return p.Max == 9 && p.Queued == 0 })
	r.metrics(map[string]float64{"waits_total": 3, "tasks_total": absent})
	r.ctl("stats it", cli.ExitOK, "sql pool", "Waits: 3 have ended")
}

func TestPgxIsWatchedButNotResized(t *testing.T) {
	p, err := pgxpool.New(t.Context(), startPostgres(t)+"&pool_max_conns=2")
	must(t, err)
	t.Cleanup(p.Close)
	r := watch(t, source.Pgx("it", p))
	crowd(t, 3, func(func()) { _, _ = p.Exec(t.Context(), "SELECT pg_sleep(3600)") })
	full := func(p *viewer.Point) bool { return p.Max == 2 && p.Active == 2 && p.Queued == 1 }
	r.charts("both connections to be in use", full)
	r.waitersShow()

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := p.Ping(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a full pool gave %v", err)
	}
	r.metrics(map[string]float64{"max_workers": 2, "accepted_tasks_total": 3, "tasks_total": 1, "waits_total": 2, "queued_tasks": 1})
	r.ctl("resize it --max 4", cli.ExitFailed)
	r.recorded()
	r.replays(full)
}

func TestPgxTellsAConnectionThatIsKeptFromOneThatIsUsedAgain(t *testing.T) {
	p, err := pgxpool.New(t.Context(), startPostgres(t)+"&pool_max_conns=3")
	must(t, err)
	t.Cleanup(p.Close)
	take := func() *pgxpool.Conn {
		conn, err := p.Acquire(t.Context())
		must(t, err)
		t.Cleanup(conn.Release)
		return conn
	}
	_, reused, idle := take(), take(), take()
	idle.Release()
	lender := source.Pgx("it", p).(interface{ Held() ([]time.Duration, int) })
	lender.Held()
	reused.Release()
	take()
	const pause = 10 * time.Millisecond
	time.Sleep(pause)
	began := time.Now()
	if ages, opening := lender.Held(); opening != 0 || len(ages) != 2 || slices.Max(ages) < pause || slices.Min(ages) > time.Since(began) {
		t.Errorf("the connections have been out for %v", ages)
	}
}

func TestPgxCountsAConnectionThatIsBeingOpenedAsNoLoan(t *testing.T) {
	config, err := pgxpool.ParseConfig("")
	must(t, err)
	dialling := make(chan struct{})
	config.BeforeConnect = func(ctx context.Context, _ *pgx.ConnConfig) error {
		close(dialling)
		<-ctx.Done()
		return ctx.Err()
	}
	p, err := pgxpool.NewWithConfig(t.Context(), config)
	must(t, err)
	var caller sync.WaitGroup
	t.Cleanup(func() { caller.Wait(); p.Close() })
	caller.Go(func() { _ = p.Ping(t.Context()) }) // it ends with the test
	<-dialling
	if ages, opening := source.Pgx("it", p).(interface{ Held() ([]time.Duration, int) }).Held(); len(ages) != 0 || opening != 1 {
		t.Errorf("%d are being opened, and these are out: %v", opening, ages)
	}
}
