// Lifeguard is the desktop monitor. It shows the pools of programs that embed
// the agent, says what is wrong with them, and changes them while they run.
//
// Usage:
//
//	lifeguard [--demo | --addr ADDR | FILE] [--screenshot OUT.png]
package main
