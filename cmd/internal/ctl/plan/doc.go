// Package plan works out which command goes to which instance, for changes
// that differ between them: each has its own advice and its own change log.
package plan
