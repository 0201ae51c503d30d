// Package guard calls code that may panic or never return, such as the
// application's, without ending or holding up the agent.
package guard
