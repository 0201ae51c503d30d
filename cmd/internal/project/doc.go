// Package project holds the tests of the repository as a whole: which packages
// may import which, that the Go code and links in the docs are right, and that
// another module can embed the agent.
package project
