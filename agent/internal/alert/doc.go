// Package alert decides from a pool's samples when to raise an alert and when
// to say that it is over.
package alert
