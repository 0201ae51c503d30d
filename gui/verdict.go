package gui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	usualTrial = 5 * time.Minute
	tryLabel   = "Try for 5 min"
)

// hasFix reports whether there is advice that has not been followed yet.
func hasFix(p *viewer.Pool) bool {
	fix := p.Diagnosis.Fix
	return inTrouble(p) && (fix.Apply(p.Settings) != p.Settings ||
		slices.ContainsFunc(p.Members, func(m viewer.Member) bool { return fix.Apply(m.Settings) != m.Settings }))
}

// evidence returns the tab that shows more about a verdict that no setting
// cures, and the label of the way there.
func evidence(p *viewer.Pool) (label string, at tab) {
	switch v := p.Diagnosis.Verdict; {
	case !inTrouble(p) || !p.Diagnosis.Fix.IsZero():
	case v == protocol.Stuck:
		return "Show the stacks", workersTab
	case v == protocol.SlowTasks, v == protocol.CPUBound, v == protocol.StaleWork:
		return "Show the cost by task", tasksTab
	}
	return "", chartsTab
}

// nextSteps are the buttons beside a verdict.
type nextSteps struct {
	content              *fyne.Container
	evidence, try, apply *kit.Button
	pool                 viewer.Pool
}

func newNextSteps(w *Window) *nextSteps {
	n := new(nextSteps)
	n.try = kit.NewButton(tryLabel, nil, func() { w.followAdvice(&n.pool, usualTrial) })
	n.apply = kit.NewPrimary("", func() { w.followAdvice(&n.pool, 0) })
	n.evidence = kit.NewButton("", nil, func() {
		_, at := evidence(&n.pool)
		w.openTab(n.pool.Name, at)
	})
	n.content = kit.Row(6, n.evidence, n.try, n.apply)
	return n
}

func (n *nextSteps) update(s *scene, p *viewer.Pool) {
	n.pool = *p
	label, _ := evidence(p)
	kit.Show(n.evidence, label != "")
	n.evidence.Set(label, nil, true)
	for _, b := range []*kit.Button{n.try, n.apply} {
		kit.Show(b, hasFix(p))
		kit.Enable(b, s.locked() == "")
	}
	const longest = 36 // the advice itself is spelled out beside the button
	if label = p.Diagnosis.Fix.String(); len(label) > longest {
		label = "the advice"
	}
	n.apply.Set("Apply "+label, nil, true)
}

func (w *Window) followAdvice(p *viewer.Pool, trial time.Duration) {
	w.send(protocol.Command{Op: protocol.OpSet, Pool: p.Name, Patch: p.Diagnosis.Fix, For: trial}, w.toToast, nil)
}

// spread says how many of a fleet's instances have a pool's verdict.
func spread(p *viewer.Pool) string {
	alike := 0
	for i := range p.Members {
		if m := &p.Members[i]; !m.Stale && m.Diagnosis.Verdict == p.Diagnosis.Verdict {
			alike++
		}
	}
	return fmt.Sprintf("on %d of %s", alike, protocol.FormatCount(len(p.Members), "instance"))
}

// The verdictBanner says what is wrong with a pool, and offers the next step.
type verdictBanner struct {
	content, body                *fyne.Container
	box                          *kit.Box
	glyph                        *kit.Glyph
	word, aside, summary, advice *kit.Text
	steps                        *nextSteps
}

func newVerdictBanner(w *Window) *verdictBanner {
	v := &verdictBanner{
		box: kit.NewBox(kit.Surface, kit.Border, 8), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 16), word: kit.NewText("", kit.Heading),
		aside: kit.NewText("", kit.Small), summary: kit.NewParagraph("", kit.Body, 3), advice: kit.NewParagraph("", kit.Small, 3), steps: newNextSteps(w),
	}
	v.body = kit.Inset(0, 0, 3, 24, kit.Column(1, v.summary, v.advice))
	v.content = kit.Stack(v.box, kit.Inset(7, 8, 7, 12, kit.Column(3,
		kit.Fixed(30, kit.Row(8, v.glyph, kit.AtMost(200, v.word), kit.Grow(v.aside), v.steps.content)), v.body)))
	return v
}

func (v *verdictBanner) update(s *scene) {
	p := s.pool
	d, st := &p.Diagnosis, poolStatus(&p.Pool, p.Stale)
	v.glyph.Set(st.shape, st.tone)
	v.word.Set(st.word)
	v.word.SetTone(st.tone)
	v.steps.update(s, p)
	switch {
	case p.Stale:
		v.aside.Set("When last seen it was " + verdictStatus(d.Verdict).word + ".")
	case s.fleet():
		v.aside.Set(spread(p))
	case !inTrouble(p):
		v.aside.Set(d.Summary)
	case d.Since.IsZero():
		v.aside.Set("")
	default:
		v.aside.Set("since " + clock(d.Since))
	}
	kit.Show(v.body, inTrouble(p))
	if !inTrouble(p) {
		v.box.SetFill(kit.Surface)
		return
	}
	v.box.SetFill(kit.Tint(st.tone))
	v.summary.Set(d.Summary)
	v.advice.Set(d.Advice)
	kit.Show(v.advice, d.Advice != "")
}
