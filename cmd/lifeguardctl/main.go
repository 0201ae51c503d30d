// Lifeguardctl watches and changes the worker pools of running Go services
// from a terminal.
package main

import (
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl"
)

func main() { cli.Main(ctl.Command()) }
