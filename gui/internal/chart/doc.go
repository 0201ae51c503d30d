// Package chart draws time series into images. It knows no GUI toolkit.
//
// A series is first reduced to its range in each third of a pixel column, so
// the cost of a picture follows its size and not the length of the history,
// and a spike of a single sample is never lost.
package chart
