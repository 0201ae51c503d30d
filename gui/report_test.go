package gui

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestAReportIsSavedByKeyboardLiveAndFromARecording(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.setMax("16")
	f.shows("now core 2, max 16", "max 4 → 16")
	saved := func(name, want string) {
		t.Helper()
		f.press(fyne.KeyP)
		path := f.saveAs(name)
		f.shows("Saved the report to " + path)
		if content, err := os.ReadFile(path); err != nil || !strings.Contains(string(content), want) {
			t.Errorf("%s: err = %v, and %q is missing from:\n%s", name, err, want, content)
		}
	}
	saved("live.html", "<td>max 4 → 16</td>")
	f.openRecording(f.record(a))
	f.shows("replay")
	saved("replay.md", "| orders | max 4 → 16 | applied |")
}

func TestAVerdictOrAnAlertIsCopiedWithItsOrigin(t *testing.T) {
	a := shop(t)
	advise(a, 16)
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "No task has finished."}})
	f := openOrders(t, a)
	f.shows("undersized")
	copied := func(notice, want string) {
		t.Helper()
		f.press(fyne.KeyK)
		f.shows(notice + " on the clipboard.")
		if got := f.app.Clipboard().Content(); !strings.HasPrefix(got, "Pool orders of shop on ") || !strings.Contains(got, want) {
			t.Errorf("copied %q, want its origin and %q", got, want)
		}
	}
	copied("The verdict of orders is", "\nundersized")
	f.press(fyne.Key4)
	f.shows("No task has finished.")
	copied("The latest alerts are", "\nNo task has finished. (firing)")
}
