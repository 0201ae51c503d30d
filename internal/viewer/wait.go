package viewer

import (
	"context"
	"errors"
	"fmt"
)

// Wait returns once every instance is live with its history, or has failed. The
// error joins the failures. If ctx ends first, it names those still awaited too.
func (m *Monitor) Wait(ctx context.Context) error {
	return m.await(ctx, func(yield func(label string, ready bool, err error)) {
		for _, in := range m.instances {
			yield(in.label, in.link == nil || in.status == Live && in.synced, in.err)
		}
	})
}

// await waits until all that check yields, under the lock, are ready or failed.
func (m *Monitor) await(ctx context.Context, check func(yield func(label string, ready bool, err error))) error {
	for {
		var errs []error
		waiting, expired := false, errors.Join(ctx.Err(), m.ctx.Err())
		m.mu.Lock()
		check(func(label string, ready bool, err error) {
			switch {
			case ready:
			case err != nil:
				errs = append(errs, err)
			case expired != nil:
				errs = append(errs, fmt.Errorf("%s has not sent its data yet: %w", label, expired))
			default:
				waiting = true
			}
		})
		if m.settled == nil {
			m.settled = make(chan struct{})
		}
		settled := m.settled
		m.mu.Unlock()
		if !waiting {
			return errors.Join(errs...)
		}
		select {
		case <-settled:
		case <-ctx.Done():
		case <-m.ctx.Done():
		}
	}
}
