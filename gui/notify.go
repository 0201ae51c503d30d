package gui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	notifyPreference = "notify"
	notifyPause      = 3 * time.Second // alerts that come meanwhile share the next notification
)

// inert keeps a name from being read as markup by a notification server, or as
// code by the PowerShell script through which Fyne notifies on Windows.
var inert = strings.NewReplacer("<", "‹", ">", "›", "&", "＆", "$", "＄", "“", "'", "”", "'", "„", "'")

// announce passes new alerts on to the desktop.
func (w *Window) announce() {
	if w.announcing {
		return
	}
	alerts := w.live.TakeAlerts()
	if len(alerts) == 0 || !w.app.Preferences().BoolWithFallback(notifyPreference, true) {
		return
	}
	e := alerts[max(0, slices.IndexFunc(alerts, func(e viewer.Event) bool { return !e.Alert.Recovered }))]
	title, text := protocol.OneLine(e.Pool)+" in "+e.Label, e.String()
	if e.Alert.Recovered {
		title = "Recovered: " + title
	}
	if len(alerts) > 1 {
		text += fmt.Sprintf(" (and %s)", protocol.FormatCount(len(alerts)-1, "more alert"))
	}
	w.announcing = true
	w.spawn(func(ctx context.Context) func() {
		w.app.SendNotification(fyne.NewNotification(inert.Replace(title), inert.Replace(text)))
		sleep(ctx, notifyPause)
		return func() { w.announcing = false }
	})
}
