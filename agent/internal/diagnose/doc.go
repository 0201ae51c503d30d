// Package diagnose tells from a pool's samples what, if anything, is wrong
// with it.
//
// A [Doctor] folds the samples into slots of half a second (history.go), and
// learns how long the pool's tasks usually run (pace.go). Each verdict is a
// rule with two tests. The strict one, which sets it off, wants several seconds
// of evidence that chance does not explain. The lenient one keeps it, so that a
// pool near a threshold does not flap.
package diagnose
