// Package guard keeps a panic in the agent, or in code that it calls, from
// ending the program that hosts it.
package guard
