// Lifeguardctl watches and changes the worker pools of running Go services
// from a terminal.
package main

import (
	"github.com/lifeguard-pools/lifeguard/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/ctl"
)

func main() { cli.Main(ctl.Command()) }
