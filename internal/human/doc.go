// Package human rounds figures for reading, and finds the pool that a person
// means by a name. Agents and viewers share it, so that they word things alike.
package human
