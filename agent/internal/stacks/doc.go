// Package stacks finds out what a pool's workers are doing from the goroutine
// profile, in which each of them carries its ID as a label.
package stacks
