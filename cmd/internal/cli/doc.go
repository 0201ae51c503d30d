// Package cli is what the three commands share: their version and environment,
// how a signal stops them, and how an error becomes a message and an exit status.
package cli
