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

const (
	// readingTime is how long a user takes from reading a button to clicking it. A
	// click that comes sooner after a change may be meant for what it said before.
	readingTime = 2 * time.Second

	// Advice wavers with the load, by a worker or two from sample to sample. An
	// offer that still stands is left on show for this long.
	offerTime = 10 * time.Second
)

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
	offered  time.Time // since when the buttons say what they do
	replaced bool      // they offered something else until then
}

// An offer is what the buttons say, and what it was worked out from.
type offer struct {
	pool      viewer.PoolKey
	settings  protocol.Settings // of the pool that the advice is for
	diagnosis protocol.Diagnosis
	plan      change.Plan
	evidence  string // the label of the way to tab
	tab       intent.Tab
}

var evidenceTabs = map[protocol.Evidence]intent.Tab{
	protocol.EvidenceStacks: intent.Workers, protocol.EvidenceTasks: intent.Tasks, protocol.EvidenceErrors: intent.Errors,
}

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
	c := intent.Change{Plan: plan, Preview: b.fleet || plan.Cancels()}
	if !b.fleet && b.replaced && b.now.Sub(b.offered) < readingTime {
		c.Preview, c.Caution = true, "The advice changed a moment ago, and may not be what you read."
	}
	b.changer.Change(c)
}

// Forget drops the offer, once the user has left it behind.
func (b *AdviceButtons) Forget() { b.offer = offer{} }

// stands reports whether what o was worked out from is still so.
func (o *offer) stands(latest *offer) bool {
	return o.pool == latest.pool && o.diagnosis.Verdict == latest.diagnosis.Verdict && o.settings == latest.settings &&
		!o.plan.Empty() && o.plan.Len() == latest.plan.Len() && o.plan.Pool == latest.plan.Pool && o.plan.Op == latest.plan.Op
}

// Set offers p's advice, or while pointed keeps the offer that it has for p. It
// returns the diagnosis that goes with the buttons.
func (b *AdviceButtons) Set(p *viewer.Pool, fleet, pointed bool, now time.Time) protocol.Diagnosis {
	label, evidence := say.NextStep(p)
	latest, o := offer{p.Key, p.Telling().Offer.Given, p.Diagnosis, change.Advice(p), label, evidenceTabs[evidence]}, &b.offer
	switch {
	case pointed && o.pool == p.Key && (!o.plan.Empty() || o.evidence != ""):
	case fleet || o.stands(&latest) && o.plan.Title() == latest.plan.Title(): // a fleet's change is previewed anyway
		*o = latest
	case o.stands(&latest) && now.Sub(b.offered).Abs() < offerTime:
		o.diagnosis.Summary = p.Diagnosis.Summary
	default:
		inView := !o.plan.Empty() && now.Sub(b.now) < readingTime
		*o, b.offered, b.replaced = latest, now, inView
	}
	b.fleet, b.now = fleet, now

	kit.Show(b.evidence, o.evidence != "")
	b.evidence.Set(o.evidence, nil, o.plan.Empty())
	kit.Show(b.apply, !o.plan.Empty())
	b.apply.Set(o.plan.Button(), nil, true)
	for _, button := range []*kit.Button{b.try, b.apply} {
		kit.Enable(button, o.stands(&latest) && p.CannotFollow() == nil)
	}
	kit.Show(b.try, o.plan.CanTry())
	if o.stands(&latest) {
		return o.diagnosis
	}
	return p.Diagnosis
}
