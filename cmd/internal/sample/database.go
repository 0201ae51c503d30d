package sample

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A connection belongs to one database worker, so renewal rotates it.
type connection struct {
	id      int64
	queries int
}

func (s *shop) connect(ctx context.Context) (*connection, error) {
	if err := roundTrip(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return &connection{id: s.opened.Add(1)}, nil
}

func (s *shop) disconnect(c *connection) {
	if s.running.Err() == nil {
		s.log.Info("closed a database connection with its worker", "connection", c.id, "queries", c.queries)
	}
}

func (s *shop) query(mean time.Duration) pool.Task {
	return func(ctx context.Context) error {
		c, err := s.connections.Get(ctx)
		if err != nil {
			return err
		}
		c.queries++
		if err := s.waitForTableLock(ctx); err != nil {
			return err
		}
		return roundTrip(ctx, mean)
	}
}

// waitForTableLock is where the stacks of the stuck workers point.
func (s *shop) waitForTableLock(ctx context.Context) error {
	sc := s.scene.Load()
	if !sc.is(protocol.Stuck) {
		return nil
	}
	return sc.await(ctx)
}
