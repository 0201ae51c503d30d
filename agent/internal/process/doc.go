// Package process measures the program that hosts the agent: what it uses, as
// the system and the Go runtime see it, and what it is allowed to use.
package process
