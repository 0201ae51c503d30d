// Package change decides which command goes to which instance, sends it, and
// says how it went.
//
// A [Plan] is made from what a viewer has on show, and does just that however
// much later it is sent: an instance that has restarted since is left alone. A
// [Report] is its preview or its results. [Report.Proceed] does what a report
// leaves to do, and consents only to the risks that the report shows.
package change
