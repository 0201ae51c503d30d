// Package trial measures what a change did to a pool, and judges whether it did
// harm.
//
// A change does harm when clearly fewer tasks succeed than the old settings
// would have let through. That is the old share of the tasks that now arrive,
// but no more than the old settings are known to manage in a second. The first
// half excuses a fall in load, and the second a rise.
package trial
