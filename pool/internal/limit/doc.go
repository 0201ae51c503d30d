// Package limit finds how many tasks a pool should have at work. It has no locks and no
// clock: the pool tells a [Controller] of each task that ends, and of the time.
//
// # Cost, slope and knee
//
// The cost of a success is the worker time spent for each one, that of failures included. By
// Little's law, successes a second are the tasks at work divided by the cost. Plot the cost
// against the tasks at work, both as logarithms, and the slope says what more workers are worth:
//
//	cost │               ╱     slope 0: the dependency has room, and twice the workers do twice the work
//	     │             ╱       slope 1: it is saturated, and more workers only wait for each other
//	     │───────────╯         above 1: it thrashes or refuses, and more workers do less
//	     └───────────┴─────    tasks at work
//	                knee
//
// The best limit is at the knee. The cost alone does not tell where that is: a dependency that has
// become slower needs more workers, and one that has become smaller needs fewer, yet both cost
// more. So the controller measures the slope, by trying other limits. Errors that have nothing
// to do with load raise the cost at every limit alike, and so mislead it no more than a slow
// dependency does.
//
// # Measuring (meter.go, tally.go, mix.go)
//
// After the limit has changed, nothing counts until about a limit's worth of new tasks have ended,
// since the quick ones end first. Tasks are then summed in blocks, each of which gives a cost and
// its standard error. A success counts in proportion to its name's usual run time.
//
// # Resting (rest.go)
//
// A trial is a short spell at another limit. Between trials the limit is at its home, and blocks add
// up to the usual cost there. A block that is far from it means that the world has changed. The
// controller tries nothing unless tasks wait for seats, more of them fail than usual, or the cost
// is far above its floor, which is the cost below the knee.
//
// # Rounds (round.go)
//
// A round tries a higher limit and then a lower one, or the lower first if failures or the load
// have raised the cost. If the slope above is flat, the higher limit becomes home and is doubled
// for as long as it stays flat. If the slope below is steep, the lower one does, and so on down.
// If neither, the knee is near, and home moves a little towards where the two slopes average just
// under 1.
//
// # The timetable (timetable.go)
//
// A change starts a round at once. Otherwise rounds go by the time of day, at multiples of a power
// of two, going up just before such an instant and down just after. That is for replicas which
// share a dependency. One that tried a higher limit alone would gain by taking the others' share,
// and all would climb until the dependency collapsed. Trying together, they measure its true slope.
// Between rounds come scouts, which only look up, to see whether capacity has come back.
//
// # Emergencies (breaker.go, [Controller.Stall])
//
// If most tasks time out there is nothing to measure, so the limit is cut at once, and half
// restored when they stop. A task that hangs while later ones succeed says nothing of the load,
// and is left out of everything. If tasks wait and none ends, the limit is doubled.
//
// # Second thoughts (review.go)
//
// A cut is a guess. It is taken back if the load has since been too light to test it. It is also
// taken back if one name times out even at a limit of 1 while another succeeds: that name's
// dependency is down, and a low limit only starves the others. Its time-outs are then left out for
// a while, after which a limit of 1 is tried again, in case it is back and is being overloaded.
//
// # The queue (patience.go)
//
// A limit keeps the dependency healthy, but a long queue served in order would still give every
// seat to a task whose caller is about to leave. [Controller.Overdue] says when a newer task should
// go first, and [Controller.Hopeless] when one is not worth starting.
package limit
