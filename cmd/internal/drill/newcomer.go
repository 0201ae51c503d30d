package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	glanceEvery = 250 * time.Millisecond

	// readingTime is how long a button is on offer before the newcomer presses it.
	readingTime = 2 * time.Second
)

// A sighting is the diagnosis that led the overview at some time from the onset.
type sighting struct {
	at   time.Duration
	pool string
	protocol.Diagnosis
}

// A note is something that was done, or logged, at some time from the onset.
type note struct {
	at   time.Duration
	text string
}

// A newcomer watches a shop's overview, and knows nothing of pools. They try
// whatever it offers, worst pool first, and say yes to any question.
type newcomer struct {
	monitor *viewer.Monitor
	onset   time.Time
	presses bool

	offered   time.Time // since when there has been a button
	sightings []sighting
	notes     []note
	alerts    int
}

func connect(ctx context.Context, s *shop) (*viewer.Monitor, error) {
	m := viewer.New(viewer.Options{By: "newcomer"})
	_, err := m.Connect(client.Target{Addr: s.agent.Addr(), Token: s.agent.Token()})
	if err == nil {
		err = m.Wait(ctx)
	}
	if err != nil {
		m.Close()
	}
	return m, err
}

func (n *newcomer) watch(ctx context.Context) {
	for sleep(ctx, glanceEvery) {
		overview := viewer.ByHarm(n.monitor.Pools())
		if len(overview) > 0 && overview[0].InTrouble() {
			n.sightings = append(n.sightings, sighting{time.Since(n.onset), overview[0].Name, overview[0].Diagnosis})
		}
		if n.presses {
			n.press(ctx, overview)
		}
	}
	n.readLog()
}

func (n *newcomer) press(ctx context.Context, overview []*viewer.Pool) {
	i := slices.IndexFunc(overview, func(p *viewer.Pool) bool { return !change.Advice(p).Empty() })
	switch {
	case i < 0:
		n.offered = time.Time{}
	case n.offered.IsZero():
		n.offered = time.Now()
	case time.Since(n.offered) >= readingTime:
		plan := change.Advice(overview[i]).For(change.UsualTrial)
		text := "pressed: " + plan.Title()
		if err := plan.Preview(ctx, n.monitor).Proceed(ctx, n.monitor).Err(); err != nil {
			text += " (" + err.Error() + ")"
		}
		n.notes, n.offered = append(n.notes, note{time.Since(n.onset), text}), time.Time{}
	}
}

func (n *newcomer) readLog() {
	for _, e := range n.monitor.Events("") {
		at := e.Time.Sub(n.onset)
		switch {
		case e.IsAlert() && !e.Alert.Recovered:
			n.alerts++
			n.notes = append(n.notes, note{at, "alert on " + e.Pool + ": " + cmp.Or(string(e.Alert.Verdict), string(e.Alert.Kind))})
		case e.IsChange() && e.Change.Op == protocol.OpUndo:
			n.notes = append(n.notes, note{at, "undone on " + e.Pool + ": " + e.Change.Note})
		}
	}
}
