package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the linker in builds made with the Makefile.
var version string

// Version names this build: its release or commit, Go version and platform.
func Version() string {
	v := version
	if info, ok := debug.ReadBuildInfo(); v == "" && ok {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
