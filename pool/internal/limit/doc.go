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
// # Outcomes (outcome.go)
//
// How long a task ran says more than its error. A failure far quicker than its name's successes is
// a refusal. A caller that left before a success was to be expected cut its task short, which is no
// sign of overload. But once a name has stopped succeeding, both that and a slow failure are time-outs.
//
// # Resting (rest.go)
//
// A trial is a short spell at another limit. Between trials the limit is at its home, and blocks add
// up to the usual cost there. A block that is far from it means that the world has changed. The
// controller tries nothing unless tasks wait for seats, bursts take every seat, more tasks fail than
// usual, or the cost is far above its floor, which is the cost below the knee.
//
// # Rounds (round.go)
//
// A round tries a higher limit and then a lower one, or the lower first if failures or the load
// have raised the cost. If the slope above is flat, the higher limit becomes home and is doubled
// for as long as it stays flat. If the slope below is steep, the lower one does, and so on down.
// If neither, the knee is near, and home moves a little towards where the two slopes average just
// under 1. While tasks wait for processors, a round begins with about their number.
//
// # Refusals (refusals.go)
//
// A dependency that refuses what is too much shows its size: that is the seats held by the tasks which
// it admits. So if clearly more are refused at the higher of two limits, home goes there and the round
// ends. A single seat too many can be refused most of the time, so a lower limit at which that goes on gets
// one lower still. Refusals that this does not cure are background, and call for no further round.
//
// # The timetable (timetable.go)
//
// A change starts a round at once. Otherwise rounds go by the time of day, at multiples of a power
// of two, going up just before such an instant and down just after. That is for replicas which
// share a dependency. One that tried a higher limit alone would gain by taking the others' share,
// and all would climb until the dependency collapsed. Trying together, they measure its true slope.
// While successes are far below their peak, scouts look up between rounds, for capacity that has come back.
// They also go out, ever less often, for bursts that take every seat but leave no queue.
//
// # Time-outs (breaker.go)
//
// A dependency may go on with a call that was abandoned, and a new one would only stand behind it. So
// from the third in a row, each time-out leaves its seat empty. They all open again when a task gets an
// answer, or times out with none waiting, or the limit moves.
//
// If most tasks time out there is nothing to measure, so the limit is cut at once, and half
// restored when they stop. A cut is a guess, and one that gains no successes is not kept: tasks that
// time out even at a limit of 1 are no victims of the load, so the limit goes back.
//
// # Hangs (hangs.go)
//
// A task hangs if it times out while later ones succeed, or soon after a cut was taken back. It is a
// long poll, or its dependency is dead. It takes a seat but says nothing of the load, so it is left out
// of the cost, and a pool that is full of such tasks doubles. If most tasks hang, a limit
// of 1 is tried now and then, in case the dependency is back and is being overloaded.
//
// # Silences (silence.go)
//
// If tasks wait and none ends, the limit is doubled, ever less often. If they had been ending steadily and
// now go on, that was a pause: the limit goes back, and the tasks that ran through it are left out.
// Time with no task at work is not measured, so a trial goes on from one burst to the next.
//
// # The queue (patience.go)
//
// A limit keeps the dependency healthy, but a long queue served in order would still give every
// seat to a task whose caller is about to leave. [Controller.Overdue] says when a newer task should
// go first, and [Controller.Hopeless] when one is not worth starting.
package limit
