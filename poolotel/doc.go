// Package poolotel reports pools to OpenTelemetry. [Middleware] makes a span for
// each task, and [Observe] exports the pools' figures as metrics. Either works
// without the other, and neither needs an agent.
package poolotel
