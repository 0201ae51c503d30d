// Package watch is the agent without its sockets. It samples sources, diagnoses
// them, raises alerts, carries out commands and sees trials through, whether or
// not anyone is looking.
//
// A source is the application's code, so it is called only in its own turn (see
// [guard.Turn]) and never under the watch's lock. A turn lasts from reading the
// source to logging what came of that, so a sample cannot overtake a change.
// Functions that need the turn end in InTurn, and those that need the lock in Locked.
package watch
