package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	viewersAtOnce = 3
	commandEvery  = 100 * time.Millisecond
	mostCommands  = 8 // in one visit
)

// viewers connect to the agent, change its pools and leave.
type viewers struct {
	target client.Target
	pools  []string

	// present is held for reading by each visit.
	present sync.RWMutex

	visits, frames, changes, renewals atomic.Int64
}

// whileAway runs f with no viewer connected, since a viewer's buffers come and
// go by the megabyte.
func (v *viewers) whileAway(f func()) {
	v.present.Lock()
	defer v.present.Unlock()
	time.Sleep(commandEvery) // for the agent to see the last one go
	f()
}

func (v *viewers) comeAndGo(ctx context.Context) error {
	for {
		if err := v.visit(ctx); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("viewer: %w", err)
		}
	}
}

func (v *viewers) visit(ctx context.Context) error {
	v.present.RLock()
	defer v.present.RUnlock()
	options := client.Options{By: "soak", History: 2 * time.Second, Timeout: stopTimeout, OnMessage: func(m protocol.Message) {
		if m.Frame != nil || m.Past != nil {
			v.frames.Add(1)
		}
	}}
	if rand.N(50) == 0 {
		options.History = 0 // all of it, and perhaps leave before it has come
	}
	conn, err := client.Dial(ctx, v.target, options)
	if err != nil {
		return err
	}
	defer conn.Close()
	v.visits.Add(1)
	for range 1 + rand.N(mostCommands) {
		time.Sleep(commandEvery)
		cmd := v.command()
		if _, err := conn.Do(ctx, cmd); err != nil {
			return fmt.Errorf("%s on %s: %w", cmd.Op, cmd.Pool, err)
		}
		switch cmd.Op {
		case protocol.OpSet:
			v.changes.Add(1)
		case protocol.OpRenew:
			v.renewals.Add(1)
		}
	}
	return nil
}

func (v *viewers) command() protocol.Command {
	cmd := protocol.Command{Op: protocol.OpSet, Pool: v.pools[rand.N(len(v.pools))], Confirm: true}
	switch rand.N(10) {
	case 0:
		cmd.Op = protocol.OpRenew
	case 1:
		cmd.Op = protocol.OpWorkers
	case 2, 3:
		cmd.Patch.QueueCapacity = new(1 + rand.N(500))
	case 4:
		cmd.Patch.MaxQueueWait = new(time.Duration(rand.N(3)) * 20 * time.Millisecond)
	case 5:
		cmd.For = time.Second
		fallthrough
	default:
		workers := 1 + rand.N(16)
		cmd.Patch = protocol.Patch{CoreWorkers: new(rand.N(workers + 1)), MaxWorkers: &workers}
	}
	return cmd
}

func (v *viewers) report(out io.Writer) error {
	fmt.Fprintf(out, "Viewers:    %d visits, %d frames, %d changes, %d renewals\n",
		v.visits.Load(), v.frames.Load(), v.changes.Load(), v.renewals.Load())
	if v.frames.Load() == 0 || v.changes.Load() == 0 || v.renewals.Load() == 0 {
		return errors.New("the viewers did not get to watch, resize and renew")
	}
	return nil
}
