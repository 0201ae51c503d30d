package part

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
)

var trialLengths = []time.Duration{0, 30 * time.Second, time.Minute, change.UsualTrial, 15 * time.Minute, time.Hour}

// A TrialChoice is the choice of how long a change lasts. 0 is for good.
type TrialChoice struct{ *kit.Choice }

// NewTrialChoice returns the choice, at 0.
func NewTrialChoice() TrialChoice {
	labels := []string{"until changed"}
	for _, d := range trialLengths[1:] {
		labels = append(labels, human.Duration(d)+" trial")
	}
	return TrialChoice{kit.NewChoice(labels, labels[0])}
}

// Length returns what is chosen.
func (c TrialChoice) Length() time.Duration { return trialLengths[c.SelectedIndex()] }

// SetLength chooses a length that [TrialChoice.Length] can return.
func (c TrialChoice) SetLength(d time.Duration) { c.SetSelectedIndex(slices.Index(trialLengths, d)) }
