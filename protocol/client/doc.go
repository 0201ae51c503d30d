// Package client connects a viewer to an agent.
//
// [Dial] makes one connection, which ends at the first fault. [Connect] makes a
// [Link], which dials again until it is closed. Both hand each message to a
// function, in order, and both send commands with Do.
//
// A command ends in one of four ways: a reply; a [*protocol.Refusal], and
// nothing changed; [ErrNotConnected], and nothing was sent; or
// [ErrOutcomeUnknown], and the next frame shows whether it took effect.
package client
