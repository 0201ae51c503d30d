// Package sample is a small make-believe shop with real pools, for trying the
// monitor. Its load rises and falls, its orders pool is too small from the
// start, and it can stage the incident behind each verdict.
package sample
