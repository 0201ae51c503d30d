package main

import (
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// watch attaches an agent with default settings and three viewers to p. They
// read every frame but decode none, as if they ran on other machines.
func watch(p *pool.Pool) (stop func()) {
	a, err := agent.Start(agent.Config{NoDiscovery: true}, p)
	check(err)
	var viewers sync.WaitGroup
	for range 3 {
		conn, response, err := websocket.DefaultDialer.Dial("ws://"+a.Addr()+protocol.Path, http.Header{"Authorization": {"Bearer " + a.Token()}})
		check(err)
		check(response.Body.Close())
		viewers.Go(func() {
			for err == nil { // until the agent closes
				_, _, err = conn.NextReader()
			}
			check(conn.Close())
		})
	}
	return func() { check(a.Close()); viewers.Wait() }
}

// agentCost runs bursts for long enough to span several frames.
func agentCost(shrink int) table {
	sustain := func(l load, watched bool) func() float64 {
		return func() float64 {
			p, closePool := openPool(l.shape, nil)
			defer closePool()
			if watched {
				defer watch(p)()
			}
			var sum, bursts float64
			for start := time.Now(); bursts == 0 || time.Since(start) < time.Second/time.Duration(shrink); bursts++ {
				sum += l.on(p)
			}
			return sum / bursts
		}
	}
	perMicrosecond := spinsPerMicrosecond()
	empty := load{shape: shape{workers: 8, queue: 50_000}, tasks: 50_000 / shrink, submitters: 1}
	busy := empty
	busy.work = func() { spin(perMicrosecond) }
	versus := func(name string, l load) row {
		return row{name, []entrant{{"watched", ours, sustain(l, true)}, {"unwatched", peer, sustain(l, false)}}}
	}
	return table{title: "With an agent and 3 viewers: ns a task", rows: []row{versus("empty tasks", empty), versus("1 µs of CPU", busy)}}
}
