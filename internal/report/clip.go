package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// origin says whose a finding is, so that it still means something in a chat.
func origin(m *viewer.Monitor, id viewer.ID, run, pool string, at time.Time) string {
	in, _ := m.Instance(id)
	text := "Pool " + pool + " of " + cmp.Or(in.Hello.Name, "an unknown app") + " on " + cmp.Or(in.Hello.Host, "an unknown host")
	if run == in.Hello.Run && run != "" {
		text += fmt.Sprintf(" (pid %d)", in.Hello.PID)
	}
	return protocol.OneLine(text) + ", at " + at.Local().Format(time.DateTime) + " " + zone(at) + "\n"
}

// Verdicts gives those of some pools as plain text: one for each instance on
// which a pool is in trouble, or else the one that stands for all.
func Verdicts(m *viewer.Monitor, pools ...*viewer.Pool) string {
	var all []string
	for _, p := range pools {
		telling := p.Telling().Instance
		for i := range p.Members {
			if member := &p.Members[i]; member.Instance == telling || member.Sick() {
				all = append(all, origin(m, member.Instance, member.RunID, p.Name, member.Time)+verdict(member))
			}
		}
	}
	return strings.Join(all, "\n")
}

func verdict(m *viewer.Member) string {
	d := &m.Diagnosis
	text := say.Verdict(d.Verdict).Word
	if d.Verdict.Unhealthy() && !d.Since.IsZero() {
		text += " since " + say.Clock(d.Since)
	}
	if m.Stale {
		text += ", when last seen"
	}
	if d.Summary != "" {
		text += ": " + protocol.OneLine(d.Summary)
	}
	if d.Advice != "" {
		text += "\nAdvice: " + protocol.OneLine(d.Advice)
	}
	return text + "\n"
}

// Alerts gives the latest that were raised among some events, which are newest first, as plain text.
func Alerts(m *viewer.Monitor, events []viewer.Event) string {
	const most = 10
	var all []string
	for _, e := range events {
		if e.IsAlert() && !e.Alert.Recovered && len(all) < most {
			all = append(all, origin(m, e.Instance, e.Run, e.Pool, e.Time)+e.String()+" ("+say.Event(e, m.Now()).Status.Word+")\n")
		}
	}
	return strings.Join(all, "\n")
}

// Stacks gives those of a look as plain text.
func Stacks(m *viewer.Monitor, l viewer.Look) string {
	return origin(m, l.Instance, l.Run, l.Pool, cmp.Or(l.Taken, l.Time)) + "\n" + say.StacksText(l.Stacks)
}

// Panic gives a pool's panic as plain text.
func Panic(m *viewer.Monitor, pool string, p *viewer.Panic) string {
	return origin(m, p.Instance, p.Run, pool, p.Time) + "Task " + p.TaskLabel() + "\n\n" + say.PanicText(p)
}
