package gui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/internal/human"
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

// The notifier passes new alerts on to the desktop.
type notifier struct {
	app     fyne.App
	monitor *viewer.Monitor
	work    *background.Group
	pausing bool
}

func (n *notifier) isOn() bool { return n.app.Preferences().BoolWithFallback(notifyPreference, true) }

func (n *notifier) toggle() {
	n.app.Preferences().SetBool(notifyPreference, !n.isOn())
	n.work.Redraw()
}

func (n *notifier) announce() {
	if n.pausing {
		return
	}
	alerts := n.monitor.TakeAlerts()
	if len(alerts) == 0 || !n.isOn() {
		return
	}
	e := alerts[max(0, slices.IndexFunc(alerts, func(e viewer.Event) bool { return !e.Alert.Recovered }))]
	title, text := protocol.OneLine(e.Pool)+" in "+e.Label, e.String()
	if e.Alert.Recovered {
		title = "Recovered: " + title
	}
	if len(alerts) > 1 {
		text += fmt.Sprintf(" (and %s)", human.Count(len(alerts)-1, "more alert"))
	}
	n.pausing = true
	n.work.Go(func(ctx context.Context) func() {
		n.app.SendNotification(fyne.NewNotification(inert.Replace(title), inert.Replace(text)))
		background.Sleep(ctx, notifyPause)
		return func() { n.pausing = false }
	})
}
