package poolhttp

import (
	"fmt"
	"net/http"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Config says how requests are named, and how they share the pool.
// Any field may be nil. Each function runs before the request is queued.
type Config struct {
	// Mux names the tasks, if other middleware lies between the pool and it.
	Mux *http.ServeMux

	// Key says whose request it is; see [pool.Key].
	Key func(*http.Request) string

	// Priority says how urgent the request is; see [pool.AtPriority].
	Priority func(*http.Request) pool.Priority

	// Skip leaves the request off the pool: it runs at once and is not counted.
	Skip func(*http.Request) bool
}

// addTo appends r's key and priority to opts.
func (c Config) addTo(opts []pool.Option, r *http.Request) ([]pool.Option, error) {
	if c.Key != nil {
		opts = append(opts, pool.Key(c.Key(r)))
	}
	if c.Priority != nil {
		priority := c.Priority(r)
		if priority < pool.Low || priority > pool.High { // the pool's refusal would pass for overload
			return nil, fmt.Errorf("poolhttp: Config.Priority returned %d; use High, Normal or Low", priority)
		}
		opts = append(opts, pool.AtPriority(priority))
	}
	return opts, nil
}
