package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Instances is a table with a row for each agent.
func Instances(instances []viewer.Instance) Table {
	reached := func(cell func(viewer.Instance) string) func(viewer.Instance) string {
		return func(in viewer.Instance) string {
			if in.Frame == nil {
				return protocol.Unknown
			}
			return cell(in)
		}
	}
	return NewTable(instances,
		prose("APP", 0, reached(func(in viewer.Instance) string { return in.Hello.Name })),
		figure("PID", 0, reached(func(in viewer.Instance) string { return fmt.Sprint(in.Hello.PID) })),
		prose("HOST", 2, reached(func(in viewer.Instance) string { return in.Hello.Host })),
		text("ADDRESS", 0, func(in viewer.Instance) string { return in.Addr }),
		figure("UP", 1, reached(func(in viewer.Instance) string { return age(in.Frame.Time.Sub(in.Hello.Started) + in.Skew) })),
		Column[viewer.Instance]{Title: "VERDICT", Cell: func(in viewer.Instance) Span {
			switch {
			case in.Status == viewer.Connecting && in.Err != nil:
				return Warning.Of("(unreachable)")
			case in.Status != viewer.Live:
				return Warning.Of("(" + in.Status.String() + ")")
			}
			return verdict(in.Verdict)
		}},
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
	at := Faint.Of(" at " + Clock(m.Now()))
	if len(instances) == 1 && instances[0].Frame != nil {
		in := instances[0]
		about := fmt.Sprintf(", pid %d on %s,", in.Hello.PID, in.Hello.Host)
		if in.Hello.ViewOnly {
			about += " view-only,"
		}
		s.Line(Strong.Of(in.Hello.Name), Faint.Of(about), at)
		p := in.Frame.Process
		s.Line(Plain.Of(fmt.Sprintf("CPU %s, memory %s, %s, %s threads", cpu(p), memory(p), protocol.FormatCount(p.Goroutines, "goroutine"), optional(p.Threads, strconv.Itoa))))
		return
	}
	var live, unhealthy int
	for _, in := range instances {
		if in.Status == viewer.Live {
			live++
			unhealthy += min(1, viewer.Severity(in.Verdict))
		}
	}
	s.Line(Strong.Of(protocol.FormatCount(len(instances), "instance")), at)
	s.Line(Plain.Of(fmt.Sprintf("%d live, of which %d unhealthy; %d not answering", live, unhealthy, len(instances)-live)))
}

// Link says why an instance is not live.
func Link(in viewer.Instance) string {
	text := fmt.Sprintf("%s: %s since %s", in.Label, in.Status, Clock(in.Since))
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
