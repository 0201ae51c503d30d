package chrome

import (
	"cmp"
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

const (
	headerHeight, twoLinesHeight = 54, 80

	oneLineWidth = 1000 // has room for a pool's name, all its tabs and the charts' range
)

var (
	tabTitles = []string{
		intent.Charts: "Charts", intent.Instances: "Instances", intent.Workers: "Workers", intent.Tasks: "Tasks", intent.Jobs: "Jobs", intent.Log: "Log",
		intent.Compare: "Compare",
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
	secondLine    *fyne.Container
	above, below  *fyne.Container // places for the tabs
	pause         *kit.Button
	rangeControls *fyne.Container
	pool          viewer.PoolKey
}

// NewHeader returns an empty header, with places at its end for the overview's filter,
// and in a narrow window for the button that unfolds a pool's controls.
func NewHeader(to intent.Navigator, r intent.Range, filter, fold fyne.CanvasObject) *Header {
	h := &Header{title: kit.NewText("", kit.Title.Name()), detail: kit.NewText("", kit.Small), pill: kit.NewPill()}
	h.tabs = kit.NewTabs(tabTitles, func(i int) { to.OpenTab(h.pool, intent.Tab(i)) })
	h.lengths = kit.NewTabs(rangeTitles, func(i int) { r.SetLength(rangeLengths[i]) })
	h.pause = kit.NewButton("", nil, r.TogglePause)
	h.rangeControls = kit.Row(8, h.lengths.Container, kit.Fixed(92, h.pause))
	h.above, h.below = kit.Stack(), kit.Stack()
	h.secondLine = kit.Sized(0, 38, kit.Inset(0, 0, 8, -2, kit.Row(0, h.below, kit.Spring(), fold)))
	h.Content = kit.Sized(1, headerHeight, kit.Inset(4, kit.Margin, 0, kit.Margin+2, kit.Column(0,
		kit.Grow(kit.Row(12, kit.AtMost(420, h.title), h.pill.Content, h.above, kit.Grow(h.detail), h.rangeControls, kit.Fixed(190, filter))),
		h.secondLine,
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
	h.placeTabs(s.Pool != nil)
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

// placeTabs goes by the width alone, so that the tabs do not jump from one to the next.
func (h *Header) placeTabs(shown bool) {
	twoLines, height := shown && h.Content.Size().Width < oneLineWidth, float32(headerHeight)
	if twoLines {
		height = twoLinesHeight
	}
	kit.Put(h.tabs.Container, twoLines, h.below, h.above)
	kit.Show(h.above, shown && !twoLines)
	kit.Show(h.secondLine, twoLines)
	kit.Resize(h.Content, 1, height)
}

func describeChosen(s *scene.Scene) (status kit.Status, detail string) {
	in := &s.Chosen[0]
	switch hello := &in.Hello; {
	case s.Fleet():
		status, detail = part.Status(say.Fleet(s.Chosen)), cmp.Or(say.SickOnes(s.Chosen), say.Apps(s.Chosen), "An app's pools of the same name are added up")
	case in.Frame == nil:
		status, detail = part.Status(say.Link(in)), in.Addr
	default:
		status = part.Status(say.Link(in))
		detail = say.Dotted(hello.Name, hello.Host, fmt.Sprintf("pid %d", hello.PID), hello.GoVersion, "up "+say.Uptime(in).Text)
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
