package gui

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// saveAs answers the dialog that asks for a new file, and returns its path.
func (f *fixture) saveAs(name string) string {
	f.enter(name)
	return filepath.Join(f.home, name)
}

func (f *fixture) record(a *agenttest.Agent) string {
	f.press(fyne.KeyS)
	path := f.saveAs("shop.lifeguard")
	f.shows("Stop recording")
	// The recording has a link of its own, which the window does not wait for.
	f.until("the history to be in the file", func() bool {
		r, err := viewer.OpenReplay(path)
		if err != nil {
			return false
		}
		defer r.Close()
		from, _ := r.Span()
		whole, _ := r.WholeSeries(f.t.Context(), "orders", viewer.Range{})
		return len(whole) >= len(f.live.Series("orders", viewer.Range{})) && len(r.Events("")) == len(f.live.Events("")) && from.Before(f.live.Oldest().Add(time.Second)) && r.Pools()[0].Settings == a.Frame().Pools[0].Settings
	})
	f.press(fyne.KeyS)
	f.shows("The recording is in " + path)
	return path
}

func TestRecordReplayAndExport(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.setMax("16")
	f.shows("now core 2, max 16")
	f.openRecording(f.record(a))
	f.shows("replay")
	f.tap("orders")
	f.shows("max 16", "Controls are off", "recording")
	if !f.find("Resize").Disabled {
		t.Error("Resize can be pressed in a replay")
	}
	all[*kit.Scrubber](f)[0].Tapped(new(fyne.PointEvent))
	f.shows("core 2, max 4")
	f.tap("16×")
	f.tap("Play")
	f.shows("core 2, max 16", "Play")

	f.press(fyne.KeyE)
	csv := f.saveAs("orders.csv")
	f.shows("rows to " + csv)
	if data, err := os.ReadFile(csv); err != nil || bytes.Count(data, []byte("orders,")) < 40 {
		t.Errorf("the export has error %v and holds:\n%s", err, data)
	}

	f.openRecording(csv)
	f.shows("orders.csv", "not a")
	f.tap("Close recording")
	f.shows("live")
}

func TestReplayShowsATrialThatEndedBeforeTheRecordingBegan(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.chooseTrial("1 h trial")
	f.setMax("16")
	f.shows("on trial, ")
	began := f.live.Events("")[0].Time
	pass(a, 4*time.Second)
	f.revise(a, func(c *protocol.Change) { c.SetStatus(protocol.Undone, "its time was up", a.Frame().Time) })
	pass(a, time.Second)
	f.shows("undone")

	f.openRecording(f.record(a))
	f.shows("replay")
	f.tap("orders")
	if err := f.player.Replay().Seek(began.Add(2 * time.Second)); err != nil {
		t.Fatal(err)
	}
	f.shows("on trial, ")
	f.lacks("No longer in force")
	if !f.find("Keep").Disabled {
		t.Error("a recorded trial can be kept")
	}
}

func TestFileThatCannotBeReadOrWrittenGivesTheCause(t *testing.T) {
	f := openOrders(t, shop(t))
	for _, choose := range []func(){
		func() { f.press(fyne.KeyO); f.tap("Browse…") },
		func() { f.press(fyne.KeyN); f.tap("Browse…") },
	} {
		path := filepath.Join(f.home, "chosen")
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		choose()
		f.tap("chosen")
		if err := os.Remove(path); err != nil { // taking away the permission would not stop root
			t.Fatal(err)
		}
		f.tap("Open")
		f.shows(path + ": no such file")
		f.key(fyne.KeyEscape)
	}
	f.press(fyne.KeyE)
	f.shows(f.saveAs(strings.Repeat("x", 300)+".csv") + ": file name too long")
}
