// Package notify tells the application what happens: in its log, through its
// callback and at its webhook. Each has its own queue, so that none of them can
// hold up another, or the agent.
package notify
