package view

import (
	"fmt"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Instances is a table with a row for each agent, by application and the sickest first.
func Instances(instances []viewer.Instance) Table {
	reached := func(cell func(viewer.Instance) string) func(viewer.Instance) string {
		return func(in viewer.Instance) string {
			if in.Frame == nil {
				return human.Unknown
			}
			return cell(in)
		}
	}
	return NewTable(viewer.ByApp(instances),
		prose("APP", 0, reached(func(in viewer.Instance) string { return in.Hello.Name })),
		figure("PID", 0, func(in viewer.Instance) say.Cell { return say.Figure(in.Frame != nil, in.Hello.PID, say.Digits) }),
		prose("HOST", 2, reached(func(in viewer.Instance) string { return in.Hello.Host })),
		text("ADDRESS", 0, func(in viewer.Instance) string {
			if in.IP.IsValid() {
				return in.Addr + " at " + in.IP.String()
			}
			return in.Addr
		}),
		figure("UP", 1, func(in viewer.Instance) say.Cell { return say.Uptime(&in) }),
		statusColumn(func(in viewer.Instance) say.Status {
			status := say.Instance(&in)
			if in.Status != viewer.Live {
				status.Word = "(" + status.Word + ")"
			}
			return status
		}),
		prose("POOLS", 0, reached(func(in viewer.Instance) string {
			names := make([]string, len(in.Frame.Pools))
			for i, p := range in.Frame.Pools {
				names[i] = p.Name
			}
			return strings.Join(names, ", ")
		})),
	)
}

// Heading adds two lines that say whose figures follow: one process with its
// use of the machine, or a fleet.
func (s *Sheet) Heading(m *viewer.Monitor) {
	instances := m.Instances()
	if len(instances) != 1 || instances[0].Frame == nil {
		s.Line(Strong.Of(human.Count(len(instances), "instance")), Faint.Of(say.Dotted(" at "+say.Clock(m.Now()), say.Apps(instances))))
		health := []Styled{Plain.Of(say.FleetHealth(instances))}
		if sick := say.SickOnes(instances); sick != "" {
			health = append(health, Warning.Of(" · "+sick))
		}
		s.Line(health...)
		return
	}
	in := &instances[0]
	about, when, tone := fmt.Sprintf(", pid %d on %s,", in.Hello.PID, in.Hello.Host), Faint.Of(" at "+say.Clock(m.Now())), Plain
	if in.Hello.ViewOnly {
		about += " view-only,"
	}
	if in.Status != viewer.Live {
		when, tone = Warning.Of(" as last seen at "+say.Clock(in.Frame.Time)), Faint
	}
	s.Line(Strong.Of(in.Hello.Name), Faint.Of(about), when)
	p := say.Process(in)
	s.Line(tone.Of(fmt.Sprintf("CPU %s of %s cores, memory %s, %s goroutines, %s threads", p.CPU, p.CPULimit, p.Memory, p.Goroutines, p.Threads)))
}

// Link says why an instance is not live.
func Link(in viewer.Instance) string {
	text := fmt.Sprintf("%s: %s since %s", in.Label, in.Status, say.Clock(in.Since))
	if in.Err != nil {
		text += ": " + in.Err.Error()
	}
	return text
}

// Trouble adds a line for each instance that is not live.
func (s *Sheet) Trouble(instances []viewer.Instance) {
	for _, in := range instances {
		if in.Status != viewer.Live {
			s.Line(Warning.Of(Link(in)))
		}
	}
}
