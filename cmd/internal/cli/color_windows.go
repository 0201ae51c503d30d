package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks a console to obey escape codes, which a classic one prints
// until it is asked, and reports whether it will.
func enableEscapes(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
