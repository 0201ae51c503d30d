// Package compat holds no code. Its tests see that today's viewers and agents
// work with those of the first release, since agents in services lag behind.
//
// The files in testdata come from that release, and never change:
//   - fields.txt has each field of its messages and commands, with its type
//   - opening.jsonl is what its agent sent to a viewer that connected
//   - exchanges.jsonl is what its lifeguardctl then sent, each with the reply
package compat
