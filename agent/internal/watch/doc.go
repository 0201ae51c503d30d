// Package watch is the agent without its sockets. It samples pools, diagnoses
// them, raises alerts, carries out commands and sees trials through, whether or
// not anyone is looking.
package watch
