// Package trial measures what a change did to a pool, and judges whether it did
// harm to any pool of the agent.
//
// A change does harm when clearly fewer tasks succeed, in a pool or under one
// of its task names, than the old settings would have let through. That is the
// old share of the tasks that now arrive, but no more work than the pool is
// known to manage. The first half excuses a fall in load, and the second a rise.
// A pool that is paused, and a name that is limited, are meant to suffer and are
// not judged. Nor is a trial blamed for trouble that it cannot have caused.
//
// A [Meter] keeps a pool's recent past. From it a [Judge] takes a baseline for
// each task name, works out what to expect of each round of the trial, and adds
// up what is missing.
package trial
