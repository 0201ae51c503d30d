package sample

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const posterTime = 40 * time.Millisecond

var (
	errBounced   = errors.New("the mailbox is full")
	errWithdrawn = errors.New("the job was withdrawn")
)

// luck is what chance has in store for one task. It is drawn as the task is
// submitted, so that a seed gives the same load in whatever order tasks run.
type luck struct {
	normal float64
	bits   uint64
}

type luckKey struct{}

// luckOf is zero for a periodic job.
func luckOf(ctx context.Context) luck {
	l, _ := ctx.Value(luckKey{}).(luck)
	return l
}

func (l luck) below(n int) int { return int(l.bits % uint64(n)) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// roundTrip stands in for a call to another service, with a tail of slow ones.
func roundTrip(ctx context.Context, mean time.Duration) error {
	const sigma = 0.3
	return sleep(ctx, time.Duration(float64(mean)*math.Exp(sigma*luckOf(ctx).normal-sigma*sigma/2)))
}

func call(mean time.Duration) pool.Task {
	return func(ctx context.Context) error { return roundTrip(ctx, mean) }
}

func (s *shop) chargeCard(ctx context.Context) error {
	if s.during(protocol.StaleWork) {
		return sleep(ctx, 190*time.Millisecond+time.Duration(luckOf(ctx).below(20))*time.Millisecond)
	}
	return roundTrip(ctx, 20*time.Millisecond)
}

// askSilentShard is where the stacks of the hung workers point.
func (s *shop) askSilentShard(ctx context.Context) error {
	const most = 8 // of the 12 workers
	sc := s.scene.Load()
	if !sc.is(protocol.HungWorkers) || sc.hung.Add(1) > most {
		return nil
	}
	return sc.await(ctx)
}

func (s *shop) queryIndex(ctx context.Context) error {
	if err := s.askSilentShard(ctx); err != nil {
		return err
	}
	if s.during(protocol.SlowTasks) {
		return roundTrip(ctx, 300*time.Millisecond)
	}
	return roundTrip(ctx, 15*time.Millisecond)
}

func (s *shop) resizePhoto(ctx context.Context) error {
	if s.during(protocol.Failing) {
		return fmt.Errorf("fetch photo %d: the image store answered 503", luckOf(ctx).below(100_000))
	}
	return roundTrip(ctx, 60*time.Millisecond)
}

func sendReceipt(ctx context.Context) error {
	if err := roundTrip(ctx, 120*time.Millisecond); err != nil {
		return err
	}
	if luckOf(ctx).below(40) == 0 {
		return errBounced
	}
	return nil
}

// sendNewsletter gives up once its incident is over, so the backlog goes with it.
func (s *shop) sendNewsletter(ctx context.Context) error {
	if !s.during(protocol.MaxUnreachable) {
		return errWithdrawn
	}
	return roundTrip(ctx, 140*time.Millisecond)
}

// exportCatalogue has nothing to do once its incident is over, so the backlog goes with it.
func (s *shop) exportCatalogue(ctx context.Context) error {
	if !s.during(noisyTenant) {
		return nil
	}
	return roundTrip(ctx, 1500*time.Millisecond)
}

// renderPoster burns about posterTime of CPU.
func (s *shop) renderPoster(ctx context.Context) error {
	const slice = time.Millisecond
	var pixels [sha256.Size]byte
	for range posterTime / slice {
		if !s.during(protocol.CPUBound) {
			return errWithdrawn
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for began := time.Now(); time.Since(began) < slice; {
			pixels = sha256.Sum256(pixels[:])
		}
		runtime.Gosched() // the monitor's window may share this process
	}
	return nil
}
