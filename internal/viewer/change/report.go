package change

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A Report says how a plan went, or would go, on each instance.
type Report struct {
	Plan    Plan
	Preview bool
	Results []Result
}

// A Result is how a plan went, or would go, on one instance.
type Result struct {
	Instance viewer.ID
	Label    string
	Reply    protocol.Reply
	Err      error // see [client.Conn.Do]

	step     step
	preview  bool
	old      protocol.Settings // as last seen before the command
	halfDone bool              // its settings were made, but its tasks not cancelled
}

// Code is the kind of the refusal, or "" if there was none.
func (r Result) Code() protocol.Code {
	if refusal, ok := errors.AsType[*protocol.Refusal](r.Err); ok {
		return refusal.Code
	}
	return ""
}

// needsConsent reports whether the change is still to be made, and has a risk.
func (r Result) needsConsent() bool {
	return r.Code() == protocol.CodeUnconfirmed || r.preview && r.Err == nil && (r.Reply.Drops > 0 || r.Reply.Warning != "")
}

// Risk says what going ahead on this instance needs consent to, or is empty.
func (r Result) Risk() string { return Report{Results: []Result{r}}.Risk() }

// String says what changed or why nothing did, without the instance's label.
func (r Result) String() string {
	switch {
	case r.Code() != "" && !r.halfDone:
		return "refused: " + protocol.OneLine(r.Err.Error())
	case r.Err != nil:
		return protocol.OneLine(r.Err.Error())
	}
	text := r.step.where + r.effect()
	if r.Reply.Drops > 0 {
		text += "; " + dropWords(r.Reply.Drops)
	}
	if r.preview && r.Reply.Warning != "" {
		text += "; " + strings.TrimSuffix(protocol.OneLine(r.Reply.Warning), ".")
	}
	if e := r.Reply.Event; e != nil && e.Change != nil {
		text += fmt.Sprintf(" (change %d%s)", e.ID, trialWords(r.step.command))
	}
	if tasks := r.step.thenCancel; tasks.OlderThan > 0 {
		text += "; " + cancelWords(cancelling("", tasks), r.Reply.Cancelled, r.preview)
	}
	switch {
	case r.Reply.Fleeting != "":
		text += "; a restart will undo this, since " + protocol.OneLine(r.Reply.Fleeting)
	case r.Reply.Stored:
		text += "; it will outlast a restart"
	}
	return text
}

func (r Result) effect() string {
	op, e := r.step.command.Op, r.Reply.Event
	switch {
	case op == protocol.OpCancelTasks:
		return cancelWords(r.step.command, r.Reply.Cancelled, r.preview)
	case e != nil && op == protocol.OpKeep:
		return "kept " + strings.TrimPrefix(e.String(), "keep: ")
	case e != nil && op == protocol.OpCancel:
		return e.String() + "; it ends once it notices"
	case e != nil:
		return e.String()
	case op == protocol.OpUnmute && !r.preview:
		return "its alerts were not muted"
	case r.step.subject != "":
		return string(op) + " " + r.step.subject
	case r.Reply.Settings != nil:
		return protocol.Change{Op: op, Old: r.old, New: *r.Reply.Settings}.String()
	}
	return protocol.Change{Op: op, Old: r.old, New: r.step.command.Patch.Apply(r.old)}.String()
}

func cancelWords(cmd protocol.Command, n int, preview bool) string {
	tasks := human.Tasks(n, cmd.Name, cmd.OlderThan)
	if preview {
		return "would cancel " + tasks
	}
	return "cancelled " + tasks
}

// Cancelled is the number of tasks that were cancelled by name, or would be, on all instances.
func (r Report) Cancelled() (n int) {
	for _, result := range r.Results {
		n += max(result.Reply.Cancelled, 0)
	}
	return n
}

func dropWords(n int) string { return "drops " + human.Count(n, "queued task") }

// Only returns the part of r that is for some instances.
func (r Report) Only(ids ...viewer.ID) Report {
	r.Plan = r.Plan.Only(ids...)
	r.Results = slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return !slices.Contains(ids, result.Instance) })
	return r
}

// For returns a preview as that of a trial of a length.
func (r Report) For(trial time.Duration) Report {
	r.Plan, r.Results = r.Plan.For(trial), slices.Clone(r.Results)
	for i := range r.Results {
		if c := &r.Results[i].step.command; c.Op.Info().Trial {
			c.For = trial
		}
	}
	return r
}

// Failed returns the instances where the command failed or may have.
func (r Report) Failed() (ids []viewer.ID) {
	for _, result := range r.Results {
		if result.Err != nil {
			ids = append(ids, result.Instance)
		}
	}
	return ids
}

// AllFailed reports whether the command got through nowhere.
func (r Report) AllFailed() bool { return len(r.Failed()) == len(r.Results) }

// Unconfirmed reports whether an instance held the change back for lack of consent.
func (r Report) Unconfirmed() bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool { return result.Code() == protocol.CodeUnconfirmed })
}

// risks are those of the instances that wait for consent.
func (r Report) risks() (drops int, warnings []string) {
	for _, result := range r.Results {
		if !result.needsConsent() {
			continue
		}
		drops += max(result.Reply.Drops, 0)
		warning := result.Reply.Warning
		if warning == "" && result.Reply.Drops <= 0 {
			warning = result.Err.Error() // from a newer agent, for a reason of its own
		}
		if warning = say.Sentence(warning); warning != "" && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return drops, warnings
}

// Risk says, in sentences, what [Report.Proceed] would consent to. If it is not
// empty, the user has to be asked first.
func (r Report) Risk() string {
	drops, sentences := r.risks()
	if drops > 0 {
		sentences = append(sentences, "This "+dropWords(drops)+".")
	}
	return strings.Join(sentences, " ")
}

// Action is the label of a button for [Report.Proceed].
func (r Report) Action() string {
	label := "Apply to " + human.Count(len(r.Results), "instance")
	switch {
	case r.Plan.Op == protocol.OpCancelTasks && r.Preview:
		label = "Cancel " + human.Count(r.Cancelled(), "task")
	case len(r.Results) == 1 && r.Unconfirmed():
		label = "Go ahead"
	case !r.Preview:
		label = fmt.Sprintf("Retry the %d that failed", len(r.Failed()))
	case r.Cancelled() > 0:
		label += ", cancelling " + human.Count(r.Cancelled(), "task")
	}
	if drops, _ := r.risks(); drops > 0 {
		label += ", dropping " + human.Count(drops, "queued task")
	}
	return label
}

// Err joins the failures. It is nil only if there are results and all are good.
func (r Report) Err() error {
	switch len(r.Results) {
	case 0:
		return wire.Refuse(protocol.CodeNotFound, "no running instance has a pool named %.80q", r.Plan.Pool)
	case 1:
		return r.Results[0].Err
	}
	var errs []error
	for _, result := range r.Results {
		if result.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", result.Label, result.Err))
		}
	}
	return errors.Join(errs...)
}

// Summary counts the results: "applied to 97 of 100 instances; 2 refused, 1 not
// reached".
func (r Report) Summary() string {
	var refused, unknown, unreached, fleeting int
	for _, result := range r.Results {
		switch {
		case result.Code() != "":
			refused++
		case errors.Is(result.Err, client.ErrOutcomeUnknown) && !r.Preview:
			unknown++
		case result.Err != nil:
			unreached++
		case result.Reply.Fleeting != "":
			fleeting++
		}
	}
	text := "applied to"
	if r.Preview {
		text = "would apply to"
	}
	if r.Plan.Op == protocol.OpCancelTasks && !r.Plan.Empty() {
		text = cancelWords(r.Plan.steps[0].command, r.Cancelled(), r.Preview) + " on"
	}
	text = fmt.Sprintf("%s %d of %s", text, len(r.Results)-len(r.Failed()), human.Count(len(r.Results), "instance"))
	separator := "; "
	for _, failures := range []struct {
		n    int
		kind string
	}{{refused, "refused"}, {unreached, "not reached"}, {unknown, "with an unknown outcome"}} {
		if failures.n > 0 {
			text, separator = fmt.Sprintf("%s%s%d %s", text, separator, failures.n, failures.kind), ", "
		}
	}
	if fleeting > 0 {
		text += fmt.Sprintf("; on %d a restart will undo it", fleeting)
	}
	return text
}

// Outcome says in one line how the change went, on one instance or on many.
func (r Report) Outcome() string {
	switch err := r.Err(); {
	case len(r.Results) > 1:
		return r.Plan.label + ": " + r.Summary()
	case err == nil, len(r.Results) == 1 && r.Results[0].halfDone:
		return r.Plan.label + ": " + r.Results[0].String()
	case errors.Is(err, client.ErrOutcomeUnknown) && !r.Preview:
		return say.Sentence(err.Error())
	default:
		return "Not changed: " + protocol.OneLine(err.Error())
	}
}
