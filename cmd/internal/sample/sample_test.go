package sample

import (
	"bytes"
	"errors"
	"flag"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const poll = 250 * time.Millisecond

var seed = flag.Uint64("seed", 1, "of the load")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// offline starts the app with no socket, so that it can run on a fake clock.
func offline(t *testing.T, log *slog.Logger, incident string) *App {
	t.Helper()
	s, err := openShop(log, incident, *seed)
	if err != nil {
		t.Fatal(err)
	}
	a, err := agent.New(agent.Config{Logger: log, NoDiscovery: true}, s.services()...)
	if err != nil {
		t.Fatal(errors.Join(err, s.close()))
	}
	app, err := watched(s, a)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Millisecond) // so that no look shares an instant with a sample
	return closing(t, app)
}

func closing(t *testing.T, app *App) *App {
	t.Cleanup(func() {
		if err := app.Close(); err != nil {
			t.Error(err)
		}
	})
	return app
}

var silent = slog.New(slog.DiscardHandler)

// diagnosis gives up on the test if the machine is too busy for it: the clock is fake,
// but the agent reads the real CPU.
func diagnosis(t *testing.T, app *App, name string) protocol.Diagnosis {
	t.Helper()
	d, _ := app.Agent().Diagnosis(name)
	if d.Verdict == protocol.CPUBound && os.Getenv("LIFEGUARD_QUIET_MACHINE") == "" {
		t.Skipf("the machine is busy: %s", d.Summary)
	}
	return d
}

func await(t *testing.T, app *App, name string, want protocol.Verdict, limit time.Duration) protocol.Diagnosis {
	t.Helper()
	for began := time.Now(); ; time.Sleep(poll) {
		d := diagnosis(t, app, name)
		if d.Verdict == want {
			t.Logf("%s after %v: %s %s", name, time.Since(began), d.Summary, d.Advice)
			return d
		}
		if time.Since(began) >= limit {
			t.Fatalf("%s is not %s within %v: %+v", name, want, limit, d)
		}
	}
}

// keeps checks for a while that each pool has the verdict in want, or else is healthy.
func keeps(t *testing.T, app *App, d time.Duration, want map[string]protocol.Verdict) {
	t.Helper()
	for began := time.Now(); time.Since(began) < d; time.Sleep(poll) {
		for name := range app.pools {
			verdict, ok := want[name]
			if !ok {
				verdict = protocol.Healthy
			}
			if got := diagnosis(t, app, name); got.Verdict != verdict {
				t.Fatalf("after %v, %s is %+v, want %s", time.Since(began), name, got, verdict)
			}
		}
	}
}

func TestOnlyOrdersIsIllAndItsAdviceCuresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		app := offline(t, slog.New(slog.NewTextHandler(&log, nil)), "")
		await(t, app, orders, protocol.Undersized, 10*time.Second)
		keeps(t, app, 50*time.Second, map[string]protocol.Verdict{orders: protocol.Undersized})

		// Advice given while the load is low has to last through its next rise.
		fix := await(t, app, orders, protocol.Undersized, 0).Fix
		if err := app.pools[orders].ResizePool(*fix.CoreWorkers, *fix.MaxWorkers); err != nil {
			t.Fatal(err)
		}
		await(t, app, orders, protocol.Healthy, 10*time.Second)
		keeps(t, app, 45*time.Second, nil)

		if err := app.Close(); err != nil {
			t.Fatal(err)
		}
		if lines := strings.Count(log.String(), "\n"); lines > 12 {
			t.Errorf("it logged %d lines:\n%s", lines, &log)
		}
	})
}

func TestEachIncidentGetsItsVerdict(t *testing.T) {
	for _, in := range Incidents() {
		verdict := protocol.Verdict(in.Name)
		if verdict == protocol.CPUBound {
			continue // it needs a real clock
		}
		if in.Name == noisyTenant {
			continue // it has a test of its own
		}
		// Not in parallel: each would see the CPU that the others use.
		t.Run(in.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := offline(t, silent, " "+strings.ToUpper(in.Name))
				await(t, app, in.Pool, verdict, 10*time.Second)
				await(t, app, orders, protocol.Undersized, 5*time.Second)
				keeps(t, app, 10*time.Second, map[string]protocol.Verdict{orders: protocol.Undersized, in.Pool: verdict})

				// Fix it by hand, calm it down, and have it again.
				if _, err := app.pools[in.Pool].Update(func(s *pool.Settings) error {
					s.MaxWorkers, s.Growth = 40, pool.Eager
					return nil
				}); err != nil {
					t.Fatal(err)
				}
				app.Calm()
				await(t, app, in.Pool, protocol.Healthy, 15*time.Second)
				time.Sleep(3 * time.Second)
				if err := app.Stage(in.Name); err != nil || app.Staged() != in.Name {
					t.Fatalf("Stage: %v, and %q is staged", err, app.Staged())
				}
				await(t, app, in.Pool, verdict, 10*time.Second)
			})
		})
	}
}

func TestALimitCuresTheNoisyTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := offline(t, silent, noisyTenant)
		db := app.pools[database]
		for range 2 { // staging it again lifts the limit
			time.Sleep(20 * time.Second)
			if d := diagnosis(t, app, database); !d.Verdict.Unhealthy() || d.Cure.Patch.Limits()["export-catalogue"] == 0 || db.Stats().Keys[0].Key != "megamart" {
				t.Fatalf("the pool is %+v, with the keys %v", d, db.Stats().Keys)
			}
			if err := db.LimitName("export-catalogue", 1); err != nil {
				t.Fatal(err)
			}
			await(t, app, database, protocol.Healthy, 20*time.Second)
			if err := app.Stage(noisyTenant); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestCPUBoundIncident(t *testing.T) {
	if os.Getenv("LIFEGUARD_QUIET_MACHINE") == "" {
		t.Skip("it needs every core for some seconds; set LIFEGUARD_QUIET_MACHINE=1")
	}
	t.Setenv(discovery.DirEnv, t.TempDir())
	app, err := Start(Options{})
	if err != nil {
		t.Fatal(err)
	}
	closing(t, app)
	if err := app.Stage(string(protocol.CPUBound)); err != nil {
		t.Fatal(err)
	}
	await(t, app, thumbnails, protocol.CPUBound, time.Minute)
	app.Calm()
	await(t, app, thumbnails, protocol.Healthy, time.Minute)
}

func TestRenewalRotatesTheConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := offline(t, silent, "")
		for began := time.Now(); app.opened.Load() < 4 && time.Since(began) < 10*time.Minute; {
			time.Sleep(time.Second) // the load is random, and may leave a worker unused for a while
		}
		before := app.opened.Load()
		renewed, err := app.pools[database].ContextStopping()
		if err != nil {
			t.Fatal(err)
		}
		<-renewed
		time.Sleep(5 * time.Second)
		if after := app.opened.Load(); before != 4 || after <= before {
			t.Errorf("%d connections were opened before the renewal and %d after it", before, after-before)
		}
	})
}

func TestUnknownIncident(t *testing.T) {
	_, err := Start(Options{Incident: "fire"})
	if !errors.Is(err, ErrUnknownIncident) || !strings.Contains(err.Error(), `"fire"; the incidents are undersized, stale-work`) {
		t.Errorf("got %v", err)
	}
}
