// Package feed carries frames and events to viewers and keeps the recent ones
// for those who come late. Each is encoded once, whatever the number of
// viewers, and publishing never waits for any of them.
package feed
