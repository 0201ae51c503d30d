package cli

import (
	"io"
	"os"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"
)

// Color reports whether to write colours to w: it is a terminal that obeys
// escape codes, and the environment does not turn them off.
func Color(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && colorprofile.Env(os.Environ()) >= colorprofile.ANSI && enableEscapes(f)
}
