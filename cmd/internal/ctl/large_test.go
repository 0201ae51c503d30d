package ctl_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// tenants returns pools that have each run a task of so many names.
func tenants(t testing.TB, pools, names int) (all []pool.Service) {
	for i := range pools {
		p, err := pool.New(fmt.Sprint("tenant-", i), pool.Fixed(1, names))
		for j := 0; j < names && err == nil; j++ {
			err = p.Do(t.Context(), func(context.Context) error { return nil }, pool.Named(fmt.Sprintf("route-%d-of-%d.", j, i)))
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			p.ShutdownNow()
			<-p.Done()
		})
		all = append(all, p)
	}
	return all
}

// overheard runs a command, and returns all that the agent sent for it.
func overheard(t *testing.T, a *agent.Agent, line string) (*invocation, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var heard transcript
	var relays sync.WaitGroup
	relays.Go(func() {
		for {
			viewer, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", a.Addr())
			if err != nil {
				t.Error(err)
				return
			}
			relays.Go(func() { _, _ = io.Copy(server, viewer); _ = server.Close() })
			relays.Go(func() { _, _ = io.Copy(io.MultiWriter(&heard, viewer), server); _ = viewer.Close() })
		}
	})
	i := run(t, line, "--addr", listener.Addr().String(), "--token", token)
	check(t, listener.Close())
	relays.Wait()
	return i.exits(0), heard.String()
}

func TestACommandFetchesOnlyWhatItShows(t *testing.T) {
	isolate(t)
	a := serve(t, agent.Config{}, tenants(t, 3, 1)...)
	eventually(t, "a past", func() bool { return len(decode[[]struct{}](run(t, "history tenant-1 --rows 0 --json"))) > 2 })

	for _, typed := range []string{"tenant-1", "TENANT-1", "shop/tenant-1"} {
		i, heard := overheard(t, a, "export "+typed)
		if rows := strings.Count(i.out.String(), "\n"); rows < 3 {
			t.Errorf("%s has %d lines, want its past", typed, rows)
		}
		for message := range strings.SplitSeq(heard, `{"v":1,`) {
			if strings.HasPrefix(message, `"past"`) && strings.Contains(message, "tenant-2") {
				t.Fatalf("exporting %s fetched another pool's past: %s", typed, message)
			}
		}
	}
	if i, heard := overheard(t, a, "tasks Tenant-1"); strings.Contains(heard, "route-0-of-2.") || !strings.Contains(i.out.String(), "route-0-of-1.") {
		t.Errorf("tasks fetched another pool's names, or lacks its own:\n%s", &i.out)
	}
	if i, heard := overheard(t, a, "stats"); strings.Contains(heard, "route-") || !strings.Contains(i.out.String(), "tenant-2") {
		t.Errorf("stats fetched task names, or lacks a pool:\n%s", &i.out)
	}
	run(t, "stats --json").exits(0).prints("route-0-of-0.", "route-0-of-2.")
}

func TestAPoolsTaskNamesAddUpToItsTotalsInJSON(t *testing.T) {
	isolate(t)
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	work := func(f *protocol.Frame) {
		agenttest.NamedWork(&f.Pools[0], "charge", 10, time.Millisecond, time.Millisecond)
	}
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, work)
	// The pool has moved on whenever a viewer connects.
	moving := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.Step(work)
		a.ServeHTTP(w, r)
	}))
	defer moving.Close()
	p := decode[struct {
		Pools []struct {
			protocol.Pool
			Current struct{ Succeeded float64 }
		}
	}](run(t, "stats --json --addr", moving.Listener.Addr().String()).exits(0)).Pools[0]
	if p.Succeeded != p.Tasks[0].Succeeded || p.Current.Succeeded != 40 {
		t.Errorf("%d tasks have succeeded at %v a second, and its one name has %d", p.Succeeded, p.Current.Succeeded, p.Tasks[0].Succeeded)
	}
}

// BenchmarkCommands times whole commands, from dialling to the last line, on an agent in this process.
func BenchmarkCommands(b *testing.B) {
	for _, size := range []struct{ pools, names int }{{5, 4}, {2000, 64}} {
		b.Run(fmt.Sprintf("%d pools of %d names", size.pools, size.names), func(b *testing.B) {
			b.Setenv(discovery.DirEnv, b.TempDir())
			a, err := agent.Start(agent.Config{Name: "shop", Token: token, Logger: slog.New(slog.DiscardHandler)}, tenants(b, size.pools, size.names)...)
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { _ = a.Close() })
			time.Sleep(7 * time.Second) // for a past
			for _, line := range []string{"stats", "stats tenant-3", "stats --json", "diagnose", "tasks tenant-3", "history tenant-3"} {
				b.Run(line, func(b *testing.B) {
					for b.Loop() {
						root := ctl.Command()
						root.SetOut(io.Discard)
						if status := cli.Run(b.Context(), root, append(strings.Fields(line), "--addr", a.Addr(), "--token", token)...); status != 0 {
							b.Fatalf("status %d", status)
						}
					}
				})
			}
		})
	}
}
