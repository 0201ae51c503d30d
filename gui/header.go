package gui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// The header names the page, and holds a pool's tabs and the charts' range.
type header struct {
	w             *Window
	content       *fyne.Container
	title, detail *kit.Text
	pill          *kit.Pill
	tabs, spans   *kit.Tabs
	pause         *kit.Button
	timeControls  *fyne.Container
}

var (
	tabTitles   = []string{"Charts", "Instances", "Workers", "Tasks", "Jobs", "Log"}
	spanChoices = []time.Duration{autoSpan, time.Minute, 5 * time.Minute, 15 * time.Minute}
)

func newHeader(w *Window) *header {
	h := &header{w: w, title: kit.NewText("", kit.Title.Name()), detail: kit.NewText("", kit.Small), pill: kit.NewPill()}
	h.tabs = kit.NewTabs(tabTitles, func(i int) { w.openTab(w.place.pool, tab(i)) })
	h.spans = kit.NewTabs([]string{"Auto", "1m", "5m", "15m"}, func(i int) {
		w.timeline.span = spanChoices[i]
		w.refresh()
	})
	h.pause = kit.NewButton("", nil, w.togglePause)
	h.timeControls = kit.Row(8, h.spans.Container, kit.Fixed(92, h.pause))
	h.content = kit.Sized(1, 54, kit.Inset(4, margin, 0, margin+2, kit.Row(12,
		kit.AtMost(420, h.title), h.pill.Container, h.tabs.Container, kit.Grow(h.detail), h.timeControls, kit.Fixed(190, w.pages.overview.filter),
	)))
	return h
}

func (h *header) update(s *scene) {
	at := h.w.place
	kit.Show(h.content, len(s.chosen) > 0)
	if len(s.chosen) == 0 {
		return
	}
	st, detail := describeScope(s)
	title := at.section.title(s)
	switch {
	case at.section == poolSection:
		title, detail = at.pool, ""
	case !s.hasData() && !s.fleet():
		title = s.chosen[0].Label
		if detail == title {
			detail = ""
		}
	}
	h.title.Set(title)
	h.detail.Set(detail)
	st.showIn(h.pill)

	kit.Show(h.tabs.Container, s.pool != nil)
	for i, label := range tabTitles {
		if !s.has(tab(i)) {
			label = ""
		}
		h.tabs.SetLabel(i, label)
	}
	h.tabs.Select(int(s.tab(at)))

	kit.Show(h.w.pages.overview.filter, h.w.current == h.w.pages.overview)
	_, hasCharts := h.w.current.(charted)
	kit.Show(h.timeControls, hasCharts)
	h.spans.Select(slices.Index(spanChoices, h.w.timeline.span))
	kit.Show(h.pause, !s.replay || h.w.timeline.paused())
	if h.w.timeline.paused() {
		h.pause.Set("Resume", theme.MediaPlayIcon(), true)
	} else {
		h.pause.Set("Pause", theme.MediaPauseIcon(), false)
	}
}

func describeScope(s *scene) (st status, detail string) {
	if in := &s.chosen[0]; !s.fleet() {
		st, detail = linkStatus(in), in.Addr
		if hello := in.Hello; in.Frame != nil {
			detail = dotted(hello.Name, hello.Host, fmt.Sprintf("pid %d", hello.PID), hello.GoVersion, "up "+elapsed(in.Frame.Time.Sub(hello.Started)))
		}
	} else {
		live := 0
		for i := range s.chosen {
			if s.chosen[i].Status == viewer.Live {
				live++
			}
		}
		st, detail = status{kit.Dot, kit.Good, fmt.Sprintf("%d live", live)}, "Pools of the same name are added up"
		if live < len(s.chosen) {
			st = status{kit.Clock, kit.Warn, fmt.Sprintf("%d of %d live", live, len(s.chosen))}
		}
	}
	if s.replay {
		st = status{kit.Play, kit.Accent, "replay"}
	}
	return st, detail
}
