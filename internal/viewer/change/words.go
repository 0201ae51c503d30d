package change

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Settings lists those that p makes, or is empty unless all instances get the same.
func (p Plan) Settings() string {
	for _, s := range p.steps {
		if s.where != "" || s.command.Patch.String() != p.steps[0].command.Patch.String() {
			return ""
		}
	}
	if p.Empty() {
		return ""
	}
	return p.steps[0].command.Patch.String()
}

// Title says what p does: "Change orders: max 16, on trial for 5 min".
func (p Plan) Title() string {
	switch {
	case p.Empty():
		return "Nothing to change"
	case p.Op == protocol.OpRenew:
		return "Renew the workers of " + p.label
	case p.Op == protocol.OpCancelTasks:
		return "Cancel running tasks of " + p.label
	case p.Op == protocol.OpMute:
		return fmt.Sprintf("Mute the alerts of %s for %s", p.label, protocol.FormatSetting(p.steps[0].command.Length))
	case p.Op == protocol.OpUnmute:
		return "Unmute the alerts of " + p.label
	case p.Op != protocol.OpSet:
		subject := "the change"
		if p.Len() == 1 {
			subject = p.steps[0].subject
		}
		return fmt.Sprintf("%s%s %s in %s", strings.ToUpper(string(p.Op[:1])), p.Op[1:], subject, p.label)
	}
	return "Change " + p.label + ": " + cmp.Or(p.Settings(), p.variety()) + trialWords(p.steps[0].command) + p.cancelling()
}

// variety stands for settings that differ from one instance to the next.
func (p Plan) variety() string {
	if p.steps[0].advisedAt == nil && p.steps[0].command.Op == protocol.OpSet {
		return "what each instance has lost"
	}
	return "each instance as it is advised"
}

func trialWords(c protocol.Command) string {
	if c.For == 0 {
		return ""
	}
	return ", on trial for " + human.Duration(c.For)
}

func (p Plan) cancelling() string {
	if p.Cancels() {
		return ", and cancel the overdue tasks"
	}
	return ""
}

// Deed says in full what a piece of advice does: "set max 20 on db".
func (p Plan) Deed() string {
	var where string
	if p.named {
		where = " on " + p.label
	}
	name, workers := p.soleLimit()
	switch {
	case p.Op == protocol.OpCancelTasks:
		return "cancel the overdue tasks" + where
	case name != "":
		return fmt.Sprintf("limit %q to %s%s%s", name, human.Count(workers, "worker"), where, p.cancelling())
	}
	return "set " + cmp.Or(p.Settings(), "what each instance is advised") + where + p.cancelling()
}

// Button is [Plan.Deed] in few enough words for a button.
func (p Plan) Button() string {
	const longestSettings, longestName = 36, 20
	label, preposition, settings := "Apply the advice", " to ", p.Settings()
	switch name, workers := p.soleLimit(); {
	case p.Op == protocol.OpCancelTasks:
		label, preposition = "Cancel overdue tasks", " in "
	case name != "":
		label, preposition = fmt.Sprintf("Limit %q to %d", say.Shortened(name, longestName), workers), " in "
	case settings != "" && len(settings) <= longestSettings:
		label = "Apply " + settings
	}
	if p.named {
		label += preposition + say.Shortened(p.label, longestName)
	}
	if p.Op == protocol.OpSet && p.Cancels() {
		label += ", cancel overdue"
	}
	return label
}

// soleLimit returns the task name that p limits, if it makes no other setting.
func (p Plan) soleLimit() (name string, workers int) {
	if p.Settings() == "" {
		return "", 0
	}
	patch := p.steps[0].command.Patch
	for name, workers := range patch.Limits() {
		if len(patch.Limits()) == 1 && len(patch.Settings()) == 1 && workers >= 0 {
			return protocol.Task{Name: name}.Label(), workers
		}
	}
	return "", 0
}
