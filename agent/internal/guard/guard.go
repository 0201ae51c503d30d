package guard

import (
	"fmt"
	"runtime/debug"
)

// Run calls f, and returns its panic, if it has one, as an error with the stack.
func Run(f func()) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	f()
	return nil
}
