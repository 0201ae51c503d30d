package top

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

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
