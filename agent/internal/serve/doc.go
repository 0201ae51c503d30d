// Package serve is the agent's end of the WebSocket: it decides who may connect,
// reads each viewer's commands, and sends it what its link can carry.
package serve
