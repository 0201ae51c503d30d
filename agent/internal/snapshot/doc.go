// Package snapshot turns what a pool says about itself into its wire form, and
// makes a [pool.Service] a source for the agent.
package snapshot
