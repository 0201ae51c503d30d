// Package snapshot turns what a pool says about itself into its wire form.
package snapshot
