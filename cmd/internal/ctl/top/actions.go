package top

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// readingTime is how long a risk that has just come up is on the screen before
// a yes counts. A key that bounces or repeats is quicker.
const readingTime = 500 * time.Millisecond

// act begins the change that a key stands for, on the pool as it is on show.
func (m *model) act(key string) tea.Cmd {
	p := m.pool()
	switch {
	case m.Replay != nil:
		m.fail(viewer.ErrReplay)
		return nil
	case p == nil || m.busy:
		return nil
	}
	ask := func(label string, read func(text string) (typed map[string]string, err error)) {
		m.prompt = &prompt{label: label, accept: func(text string) tea.Cmd {
			typed, err := read(text)
			patch, parseErr := p.ParsePatch(typed)
			return m.propose(change.Set(p, patch), cmp.Or(err, parseErr))
		}}
	}
	switch key {
	case "a":
		return m.propose(change.Advised(p))
	case "u":
		if m.recent.InForce() {
			return m.propose(change.Undo(m.recent...), nil)
		}
		return m.propose(change.Newest(p, m.events, protocol.OpUndo))
	case "K":
		if m.recent.OnTrial() {
			return m.propose(change.Keep(m.recent...), nil)
		}
		return m.propose(change.Newest(p, m.events, protocol.OpKeep))
	case "A":
		if !viewer.Rollout(m.events).Lost() {
			return m.propose(change.Plan{}, fmt.Errorf("%q has lost no change that this viewer knows of", p.Label))
		}
		return m.propose(change.Again(m.events...), nil)
	case "M":
		m.prompt = &prompt{label: "Mute the alerts of " + p.Label + " for, such as 30m, or off: ", accept: func(text string) tea.Cmd {
			length, err := protocol.ParseDuration(text)
			return m.propose(change.Mute(p, length), err)
		}}
	case "n":
		return m.propose(change.Renew(p), nil)
	case "r":
		wanted := "New MAX, or CORE MAX: "
		if slices.Contains(p.Lacks.Settings, protocol.SettingCore) {
			wanted = "New MAX: "
		}
		ask(p.Label+" has "+say.Sizes(&p.Pool, protocol.SettingCore, protocol.SettingMax)+". "+wanted, splitSizes)
	case "c":
		if slices.Contains(p.Lacks.Settings, protocol.SettingQueue) {
			return m.propose(change.Plan{}, fmt.Errorf("%q has no queue to resize", p.Label))
		}
		ask(fmt.Sprintf("%s has a queue of %s. New capacity: ", p.Label, protocol.FormatCapacity(p.Settings.QueueCapacity)), func(text string) (map[string]string, error) {
			return map[string]string{"queue": text}, nil
		})
	case "s":
		ask("Settings for "+p.Label+", as NAME VALUE, ...: ", splitSettings)
	case "P":
		return m.propose(change.Pause(p, !p.AnyPaused()), nil)
	case "l":
		m.askAboutTasks("Task name to limit: ", "Its most workers, or off: ", func(name, text string) (change.Plan, error) {
			workers, err := protocol.ParseLimit(text)
			return change.Set(p, protocol.LimitName(name, workers)), err
		})
	case "X":
		m.askAboutTasks("Task name to cancel: ", "Those older than, such as 10s, or 0 for all: ", func(name, text string) (change.Plan, error) {
			olderThan, err := protocol.ParseDuration(text)
			return change.CancelTasks(p, name, olderThan), err
		})
	case "x":
		m.prompt = &prompt{label: "ID of the task to cancel: ", accept: func(text string) tea.Cmd { return m.propose(m.cancellation(text)) }}
		if !m.open || tabs[m.tab] != workersTab {
			m.open = true
			return m.turnTo(slices.Index(tabs, workersTab))
		}
	}
	return nil
}

// askAboutTasks asks for one of the selected pool's task names, and then for a value.
func (m *model) askAboutTasks(first, second string, plan func(name, value string) (change.Plan, error)) {
	names := m.pool().TaskNames()
	m.prompt = &prompt{label: first, accept: func(typed string) tea.Cmd {
		if name, err := human.FindTask(typed, names); err != nil {
			m.fail(err)
		} else {
			m.prompt = &prompt{label: second, accept: func(text string) tea.Cmd { return m.propose(plan(name, text)) }}
		}
		return nil
	}}
}

// cancellation is for the task that has a typed ID among the workers on show.
func (m *model) cancellation(typed string) (change.Plan, error) {
	id, err := strconv.ParseUint(strings.TrimSpace(typed), 10, 64)
	if err != nil || id == 0 {
		return change.Plan{}, fmt.Errorf("%q is not a task ID", typed)
	}
	var plans []change.Plan
	for _, l := range m.looks {
		if i := slices.IndexFunc(l.Workers.Workers, func(w protocol.Worker) bool { return w.TaskID == id }); i >= 0 {
			plans = append(plans, change.Cancel(l, l.Workers.Workers[i]))
		}
	}
	switch len(plans) {
	case 0:
		return change.Plan{}, fmt.Errorf("no worker on show has task %d; Space looks again", id)
	case 1:
		return plans[0], nil
	}
	return change.Plan{}, fmt.Errorf("%d instances have a task %d; open top on one of them", len(plans), id)
}

func splitSizes(text string) (map[string]string, error) {
	switch sizes := strings.Fields(strings.NewReplacer("/", " ", ", ", " ").Replace(text)); len(sizes) {
	case 1:
		return map[string]string{"max": sizes[0]}, nil
	case 2:
		return map[string]string{"core": sizes[0], "max": sizes[1]}, nil
	}
	return nil, errors.New("give the new max, or the new core and max, such as: 8 16")
}

// splitSettings reads "max 32, keep-alive 2 min", "max=32" and "--max 32" alike.
// A word that names a setting starts the next one.
func splitSettings(text string) (map[string]string, error) {
	typed, current := map[string]string{}, protocol.Setting{}
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		switch setting, err := protocol.FindSetting(name); {
		case err == nil:
			current, typed[setting.Flag] = setting, strings.TrimSuffix(value, ",")
		case current.Flag == "":
			return nil, err
		case current.Kind == protocol.NameLimitsSetting: // its value has equals signs and commas of its own
			typed[current.Flag] += " " + word
		default:
			typed[current.Flag] += " " + strings.TrimPrefix(strings.TrimSuffix(word, ","), "=")
		}
	}
	if current.Flag == "" {
		return nil, errors.New("give a setting and its value, such as: max 32")
	}
	return typed, nil
}

// propose previews a change, unless there is an error to show.
func (m *model) propose(p change.Plan, err error) tea.Cmd {
	if err != nil {
		m.fail(err)
		return nil
	}
	return m.await(func() change.Report { return p.Preview(m.ctx, m.Monitor) }, func(r change.Report) tea.Cmd {
		if r.AllFailed() {
			m.fail(r.Err())
		} else {
			m.proposal = &r
		}
		return nil
	})
}

func (m *model) canTry() bool { return m.proposal.Preview && m.proposal.Plan.CanTry() }

func (m *model) decide(key string) tea.Cmd {
	r := *m.proposal
	switch {
	case key == "n" || key == "esc" || key == "q":
		m.proposal = nil
		return nil
	case key == "t" && m.canTry():
		r = r.For(change.UsualTrial)
	case key != "y" || r.Unconfirmed() && m.now().Before(m.answerFrom):
		return nil
	}
	m.proposal = nil
	return m.await(func() change.Report { return r.Proceed(m.ctx, m.Monitor) }, func(r change.Report) tea.Cmd {
		switch {
		case r.Unconfirmed() || r.Err() != nil && len(r.Results) > 1:
			m.proposal, m.answerFrom = &r, m.now().Add(readingTime)
		case r.Err() != nil:
			m.notice = view.Bad.Of(r.Outcome())
		default:
			m.notice = view.Good.Of(r.Outcome())
		}
		return m.look()
	})
}

// await sends a command in the background, so that the view stays live.
func (m *model) await(send func() change.Report, then func(change.Report) tea.Cmd) tea.Cmd {
	m.busy = true
	return func() tea.Msg {
		report := send()
		return update(func(m *model) tea.Cmd {
			m.busy = false
			return then(report)
		})
	}
}

// question adds what the proposal would do, and the keys that answer it. What
// the user has to know comes last, as a long list loses its top.
func (m *model) question(s *view.Sheet) {
	r := *m.proposal
	if only := r.Results[0]; len(r.Results) == 1 {
		s.Text(view.Strong.Of(r.Plan.Pool+" on "+only.Label+": "), view.Warning.Of(only.String()))
	} else {
		s.Report(r)
		s.Text(view.Strong.Of(r.Plan.Title()+". "), view.Warning.Of(r.Risk()))
	}
	switch {
	case m.canTry():
		s.Line(hints("y", "apply", "t", "try it for "+human.Duration(change.UsualTrial), "n", "cancel")...)
	case r.Preview || r.Unconfirmed():
		s.Line(hints("y", "go ahead", "n", "cancel")...)
	default:
		s.Line(hints("y", "try the failed ones again", "n", "leave it")...)
	}
}
