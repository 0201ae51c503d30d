//go:build !linux

package process

// childCPUSeconds has no figure: these systems tell of a child only once it has
// ended, or through a program that would have to be started.
func childCPUSeconds() func() (float64, error) { return unknown[float64] }
