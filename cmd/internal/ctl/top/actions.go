package top

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/plan"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const trialLength = 5 * time.Minute

// A proposal is a change that waits for a yes: its preview, or the report of
// an attempt that failed somewhere.
type proposal struct {
	plan.Plan
	report viewer.Report
}

// act begins the change that a key stands for.
func (m *model) act(key string) tea.Cmd {
	switch {
	case m.Replay != nil:
		m.fail(viewer.ErrReplay)
		return nil
	case m.row() < 0 || m.busy:
		return nil
	}
	p := m.pools[m.row()]
	ask := func(label string, read func(text string) (protocol.Patch, error)) {
		m.prompt = &prompt{label: label, accept: func(text string) tea.Cmd {
			patch, err := read(text)
			return m.propose(plan.Plan{Command: protocol.Command{Op: protocol.OpSet, Pool: p.Name, Patch: patch}}, err)
		}}
	}
	switch key {
	case "a":
		return m.propose(plan.Advice(p))
	case "u":
		return m.propose(plan.Latest(m.Monitor, protocol.OpUndo, p.Name))
	case "K":
		return m.propose(plan.Latest(m.Monitor, protocol.OpKeep, p.Name))
	case "n":
		return m.propose(plan.Plan{Command: protocol.Command{Op: protocol.OpRenew, Pool: p.Name}}, nil)
	case "r":
		ask(fmt.Sprintf("%s has core %d, max %d. New MAX, or CORE MAX: ", p.Name, p.Settings.CoreWorkers, p.Settings.MaxWorkers), parseSizes)
	case "c":
		ask(fmt.Sprintf("%s has a queue of %s. New capacity: ", p.Name, protocol.FormatCapacity(p.Settings.QueueCapacity)), func(text string) (protocol.Patch, error) {
			return viewer.ParsePatch(map[string]string{"queue": text})
		})
	case "s":
		ask("Settings for "+p.Name+", as NAME VALUE, ...: ", parseSettings)
	case "x":
		m.prompt = &prompt{label: "ID of the task to cancel, from the workers tab: ", accept: func(text string) tea.Cmd {
			id, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
			if err != nil {
				err = fmt.Errorf("%q is not a task ID", text)
			} else if len(p.Members) > 1 {
				err = errors.New("each instance numbers its own tasks; open top on one instance")
			}
			return m.propose(plan.Plan{Command: protocol.Command{Op: protocol.OpCancel, Pool: p.Name, Task: id}}, err)
		}}
	}
	return nil
}

func parseSizes(text string) (protocol.Patch, error) {
	switch sizes := strings.Fields(strings.NewReplacer("/", " ", ", ", " ").Replace(text)); len(sizes) {
	case 1:
		return viewer.ParsePatch(map[string]string{"max": sizes[0]})
	case 2:
		return viewer.ParsePatch(map[string]string{"core": sizes[0], "max": sizes[1]})
	}
	return protocol.Patch{}, errors.New("give the new max, or the new core and max, such as: 8 16")
}

// parseSettings reads "max 32, keep-alive 2 min", "max=32" and "--max 32" alike.
// A word that names a setting starts the next one.
func parseSettings(text string) (protocol.Patch, error) {
	typed, names := map[string]string{}, []string{}
	for _, f := range viewer.Fields() {
		names = append(names, f.Name)
	}
	name := ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "=", " ")) {
		if next := strings.ToLower(strings.TrimPrefix(word, "--")); slices.Contains(names, next) {
			name, typed[next] = next, ""
		} else {
			typed[name] += " " + strings.TrimSuffix(word, ",")
		}
	}
	if _, stray := typed[""]; stray || name == "" {
		return protocol.Patch{}, errors.New("start with the name of a setting: " + strings.Join(names, ", "))
	}
	return viewer.ParsePatch(typed)
}

// propose previews a change, unless there is an error to show.
func (m *model) propose(p plan.Plan, err error) tea.Cmd {
	if err != nil {
		m.fail(err)
		return nil
	}
	return m.await(func() viewer.Report { return p.Preview(m.ctx, m.Monitor) }, func(r viewer.Report) {
		if len(r.Failed()) == len(r.Results) {
			m.fail(r.Err())
		} else {
			m.proposal = &proposal{p, r}
		}
	})
}

func (m *model) decide(key string) tea.Cmd {
	p := *m.proposal
	switch {
	case key == "n" || key == "esc" || key == "q":
		m.proposal = nil
		return nil
	case key == "t" && p.tryable():
		p.Plan = p.For(trialLength)
	case key != "y":
		return nil
	}
	m.proposal = nil
	drops := p.report.Drops() > 0 // only what the user has been shown
	return m.await(func() viewer.Report {
		if p.report.Command.Preview {
			return p.Apply(m.ctx, m.Monitor, drops)
		}
		return p.Retry(m.ctx, m.Monitor, drops, p.report)
	}, func(r viewer.Report) {
		switch {
		case plan.Unconfirmed(r) || r.Err() != nil && len(r.Results) > 1:
			m.proposal = &proposal{p.Plan, r}
		case r.Err() != nil:
			m.fail(r.Err())
		case len(r.Results) > 1:
			m.notice = view.Good.Of(r.Command.Pool + ": " + r.Summary())
		default:
			m.notice = view.Good.Of(r.Command.Pool + ": " + p.Describe(r.Results[0]))
		}
	})
}

func (p proposal) tryable() bool { return p.Command.Op == protocol.OpSet && p.report.Command.Preview }

// await sends a command in the background, so that the view stays live.
func (m *model) await(send func() viewer.Report, then func(viewer.Report)) tea.Cmd {
	m.busy = true
	return func() tea.Msg {
		report := send()
		return update(func(m *model) {
			m.busy = false
			then(report)
		})
	}
}

// question adds what the proposal would do, and the keys that answer it.
func (p proposal) question(s *view.Sheet) {
	if r := p.report; len(r.Results) == 1 {
		s.Text(view.Strong.Of(r.Command.Pool+": "), view.Warning.Of(p.Describe(r.Results[0])))
	} else {
		s.Report(r, p.Describe)
	}
	switch {
	case p.tryable():
		s.Line(hints("y", "apply", "t", "try it for "+protocol.FormatDuration(trialLength), "n", "cancel")...)
	case p.report.Command.Preview || plan.Unconfirmed(p.report):
		s.Line(hints("y", "go ahead", "n", "cancel")...)
	default:
		s.Line(hints("y", "try the failed ones again", "n", "leave it")...)
	}
}
