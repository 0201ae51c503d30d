package main

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The course of a run, in time from the onset.
const (
	calm       = 15 * time.Second // before it, in which the agent learns what is usual
	verdictDue = 10 * time.Second
	curedBy    = 30 * time.Second
	runEnds    = 40 * time.Second

	// lastAnswers is how long the last requests have. Each that can be saved
	// has been served or given up by then.
	lastAnswers = 5500 * time.Millisecond
)

// A response is what is done about an incident.
type response int

const (
	leaveAlone response = iota
	followAdvice
	applyKnownCure
)

// A run is what happened to one shop.
type run struct {
	requests []request
	late     time.Duration // the most that a request was sent late
	newcomer newcomer
}

// stage opens a shop, puts it through an incident, and closes it.
func stage(ctx context.Context, databaseURL string, in *incident, seed uint64, how response) (r run, err error) {
	s, err := openShop(ctx, databaseURL, in.sizes, in.deadlines)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	monitor, err := connect(ctx, s)
	if err != nil {
		return r, err
	}
	defer monitor.Close()

	onset := time.Now().Add(calm)
	lasting, end := context.WithDeadline(ctx, onset.Add(runEnds+lastAnswers))
	defer end()
	// The traffic goes on to the end, so that the last requests that count meet the same as the rest.
	r.requests = schedule(in.streams, seed, -calm, runEnds+lastAnswers)
	r.newcomer = newcomer{monitor: monitor, onset: onset, presses: how == followAdvice}

	var (
		parts             sync.WaitGroup
		beginErr, cureErr error
	)
	parts.Go(func() { r.late = offer(lasting, s.server.URL, onset, r.requests) })
	parts.Go(func() { r.newcomer.watch(lasting) })
	parts.Go(func() { beginErr = in.beginAt(lasting, onset, s) })
	parts.Go(func() {
		if how == applyKnownCure && in.cure != nil && sleep(lasting, time.Until(onset.Add(verdictDue))) {
			cureErr = in.cure(s)
		}
	})
	parts.Wait()
	return r, errors.Join(ctx.Err(), beginErr, cureErr)
}

// A result is an incident that was staged twice at once, with the same requests.
type result struct {
	*incident
	how           response
	alone, tended run
}

func stageTwice(ctx context.Context, databaseURL string, in *incident, seed uint64, how response) (result, error) {
	r := result{incident: in, how: how}
	var (
		twin                sync.WaitGroup
		aloneErr, tendedErr error
	)
	twin.Go(func() { r.alone, aloneErr = stage(ctx, databaseURL, in, seed, leaveAlone) })
	r.tended, tendedErr = stage(ctx, databaseURL, in, seed, how)
	twin.Wait()
	return r, errors.Join(aloneErr, tendedErr)
}
