package part

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// readingTime is how long a user takes from reading a button to clicking it. A
// click that comes sooner after a change may be meant for what it said before.
const readingTime = 2 * time.Second

// TryLabel names the trial of a pool's advice.
var TryLabel = "Try for " + human.Duration(change.UsualTrial)

// AdviceButtons are the next steps beside a verdict. A click does what their
// labels said: the offer holds still under the pointer, and one that has only
// just taken another's place is previewed first.
type AdviceButtons struct {
	Content              *fyne.Container
	evidence, try, apply *kit.Button
	changer              intent.Changer

	offer    offer
	fleet    bool
	now      time.Time // of the latest Set
	replaced time.Time // when the offer took another's place
}

// An offer is what the buttons say, and what it was worked out from.
type offer struct {
	pool      viewer.PoolKey
	settings  protocol.Settings
	diagnosis protocol.Diagnosis
	plan      change.Plan
	evidence  string // the label of the way to tab
	tab       intent.Tab
}

var evidenceTabs = map[protocol.Evidence]intent.Tab{protocol.EvidenceStacks: intent.Workers, protocol.EvidenceTasks: intent.Tasks}

// NewAdviceButtons returns the buttons, with nothing to offer yet.
func NewAdviceButtons(to intent.Navigator, changer intent.Changer) *AdviceButtons {
	b := &AdviceButtons{changer: changer}
	b.try = kit.NewButton(TryLabel, nil, b.Try)
	b.apply = kit.NewPrimary("", func() { b.follow(b.offer.plan) })
	b.evidence = kit.NewButton("", nil, func() { to.OpenTab(b.offer.pool, b.offer.tab) })
	b.Content = kit.Row(6, b.evidence, b.try, b.apply)
	return b
}

// Try follows the advice on show, as a trial.
func (b *AdviceButtons) Try() {
	if b.try.Visible() && !b.try.Disabled() {
		b.follow(b.offer.plan.For(change.UsualTrial))
	}
}

func (b *AdviceButtons) follow(plan change.Plan) {
	b.changer.Change(intent.Change{Plan: plan, Preview: b.fleet || b.now.Sub(b.replaced) < readingTime})
}

// Forget drops the offer, once the user has left it behind.
func (b *AdviceButtons) Forget() { b.offer, b.replaced = offer{}, time.Time{} }

// Set offers p's advice, or with hold keeps the offer that it has for p. It
// returns the diagnosis that goes with the buttons.
func (b *AdviceButtons) Set(p *viewer.Pool, fleet, hold bool, now time.Time) protocol.Diagnosis {
	label, evidence := say.NextStep(p)
	next := offer{p.Key, p.Settings, p.Diagnosis, change.Advice(p), label, evidenceTabs[evidence]}
	old := b.offer
	if !hold || old.pool != p.Key || old.plan.Empty() && old.evidence == "" {
		inView := !old.plan.Empty() && now.Sub(b.now) < readingTime
		if inView && (old.pool != p.Key || old.plan.Label() != next.plan.Label() || old.plan.Title() != next.plan.Title()) {
			b.replaced = now
		}
		b.offer = next
	}
	b.fleet, b.now = fleet, now

	// Advice is only held while what it was worked out from still stands.
	o := &b.offer
	stands := !next.plan.Empty() && o.diagnosis.Verdict == p.Diagnosis.Verdict && o.settings == p.Settings
	kit.Show(b.evidence, o.evidence != "")
	b.evidence.Set(o.evidence, nil, o.plan.Empty())
	b.apply.Set("Apply "+o.plan.Label(), nil, true)
	for _, button := range []*kit.Button{b.try, b.apply} {
		kit.Show(button, !o.plan.Empty())
		kit.Enable(button, stands && p.Cannot(protocol.OpSet) == nil)
	}
	if stands {
		return o.diagnosis
	}
	return p.Diagnosis
}
