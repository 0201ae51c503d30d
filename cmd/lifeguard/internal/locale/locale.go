package locale

import (
	"cmp"
	"os"
	"strings"
)

func init() {
	name := cmp.Or(os.Getenv("LANGUAGE"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if strings.HasPrefix(name, "C.") {
		_ = os.Setenv("LANGUAGE", "en") // at worst Fyne prints its error
	}
}
