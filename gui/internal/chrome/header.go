package chrome

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/gui/internal/timeline"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

var (
	tabTitles = []string{
		intent.Charts: "Charts", intent.Instances: "Instances", intent.Workers: "Workers", intent.Tasks: "Tasks", intent.Jobs: "Jobs", intent.Log: "Log",
	}
	rangeLengths = []time.Duration{timeline.Auto, time.Minute, 5 * time.Minute, 15 * time.Minute}
	rangeTitles  = []string{"Auto", "1m", "5m", "15m"}
)

// The Header names the page, and holds a pool's tabs and the charts' range.
type Header struct {
	Content       *fyne.Container
	title, detail *kit.Text
	pill          *kit.Pill
	tabs, lengths *kit.Tabs
	pause         *kit.Button
	rangeControls *fyne.Container
	pool          viewer.PoolKey
}

// NewHeader returns an empty header, with a place at its end for the overview's filter.
func NewHeader(to intent.Navigator, r intent.Range, filter fyne.CanvasObject) *Header {
	h := &Header{title: kit.NewText("", kit.Title.Name()), detail: kit.NewText("", kit.Small), pill: kit.NewPill()}
	h.tabs = kit.NewTabs(tabTitles, func(i int) { to.OpenTab(h.pool, intent.Tab(i)) })
	h.lengths = kit.NewTabs(rangeTitles, func(i int) { r.SetLength(rangeLengths[i]) })
	h.pause = kit.NewButton("", nil, r.TogglePause)
	h.rangeControls = kit.Row(8, h.lengths.Container, kit.Fixed(92, h.pause))
	h.Content = kit.Sized(1, 54, kit.Inset(4, kit.Margin, 0, kit.Margin+2, kit.Row(12,
		kit.AtMost(420, h.title), h.pill.Content, h.tabs.Container, kit.Grow(h.detail), h.rangeControls, kit.Fixed(190, filter),
	)))
	return h
}

// Show draws s. The timeline is nil unless the page has charts.
func (h *Header) Show(s *scene.Scene, t *timeline.Timeline) {
	if kit.Show(h.Content, len(s.Chosen) > 0); len(s.Chosen) == 0 {
		return
	}
	status, detail := describeChosen(s)
	title := sectionTitle(s.At.Section, s)
	switch {
	case s.Pool != nil:
		title, detail = s.Pool.Label, ""
	case s.At.Section == intent.Pool:
		title, detail = s.At.Pool.Name, ""
	case !s.HasData() && !s.Fleet():
		if title = s.Chosen[0].Label; detail == title {
			detail = ""
		}
	}
	h.title.Set(title)
	h.detail.Set(detail)
	h.pill.Set(status)

	h.pool = s.At.Pool
	kit.Show(h.tabs.Container, s.Pool != nil)
	for i, label := range tabTitles {
		if !s.Has(intent.Tab(i)) {
			label = ""
		}
		h.tabs.SetLabel(i, label)
	}
	h.tabs.Select(int(s.Tab().Main()))

	if kit.Show(h.rangeControls, t != nil); t == nil {
		return
	}
	h.lengths.Select(slices.Index(rangeLengths, t.Length))
	kit.Show(h.pause, !s.Replay || t.Paused())
	if t.Paused() {
		h.pause.Set("Resume", theme.MediaPlayIcon(), true)
	} else {
		h.pause.Set("Pause", theme.MediaPauseIcon(), false)
	}
}

func describeChosen(s *scene.Scene) (status kit.Status, detail string) {
	in := &s.Chosen[0]
	switch hello := &in.Hello; {
	case s.Fleet():
		status, detail = part.Status(say.Fleet(s.Chosen)), "An app's pools of the same name are added up"
	case in.Frame == nil:
		status, detail = part.Status(say.Link(in)), in.Addr
	default:
		status = part.Status(say.Link(in))
		detail = say.Dotted(hello.Name, hello.Host, fmt.Sprintf("pid %d", hello.PID), hello.GoVersion, "up "+say.Uptime(in))
	}
	switch {
	case s.Replay:
		status = kit.Status{Shape: kit.Play, Tone: kit.Accent, Word: "replay"}
	case status.Shape == kit.Tick: // a tick would say that the pools are well
		status.Shape = kit.Dot
	case in.Hello.ViewOnly && s.Live() && !s.Fleet():
		status.Shape = kit.Lock
	}
	return status, detail
}
