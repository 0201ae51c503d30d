package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	cpuWindow = 4.0 // seconds

	// The runtime records one in this many waits for a CPU.
	schedSampling = 8

	// soonHorizon replaces drainHorizon where any lasting backlog is the sign.
	soonHorizon = 10.0
)

func (e *exam) cpuBound() bool {
	return (e.standing(soonHorizon) || e.overloaded() || e.slow()) && !e.turningStale() &&
		e.starved(e.last(cpuWindow), 1) && e.starved(e.brief, 0.8)
}

func (e *exam) stillCPUBound() bool {
	return (e.pressed() || e.stillOverloaded() || e.stillSlow()) && e.starved(e.last(cpuWindow), 0.7) && e.starved(e.brief, 0.5)
}

// cpuLimit is the number of cores that the process can keep busy.
func (e *exam) cpuLimit() float64 {
	limit, procs := e.proc.CPULimit, float64(e.proc.MaxProcs)
	if limit <= 0 || procs > 0 && procs < limit {
		return procs
	}
	return limit
}

// starved reports whether the process got all the CPU that it could over s. A
// strictness below 1 lowers every bar.
func (e *exam) starved(s span, strictness float64) bool {
	limit, used := e.cpuLimit(), s.cpu.mean()
	if limit <= 0 || s.cpu.n == 0 {
		return false
	}
	if used >= (0.45+0.4*strictness)*limit {
		return true
	}

	// Other processes may hold the rest. A busy machine alone proves nothing,
	// since tasks that wait for I/O gain from more workers all the same: the
	// workers must be spending their time in line for a CPU.
	busy := s.rate(s.active)
	if beyond := busy - float64(e.proc.MaxProcs); beyond >= 1 {
		inLine := s.rate(s.runnable) * schedSampling
		return used >= 0.05*strictness*limit && inLine >= 0.5*strictness*beyond
	}
	// Each worker has a thread, so the line is the kernel's, out of sight.
	hostFull := s.hostCPU.n > 0 && s.hostCPU.mean() >= (0.75+0.2*strictness)*float64(e.proc.HostCores)
	return hostFull && busy >= 0.9*limit && used >= 0.25*strictness*busy
}

func (e *exam) explainCPUBound() protocol.Diagnosis {
	harm := e.harm()
	if harm == "" {
		harm = fmt.Sprintf("tasks take %s instead of %s", duration(e.lastRun), duration(e.whole.usual.mean()))
	}
	used, limit := e.last(cpuWindow).cpu.mean(), e.cpuLimit()
	rest := ""
	if used < 0.8*limit {
		rest = " and cannot get more"
	}
	return protocol.Diagnosis{
		Summary: fmt.Sprintf("The process uses %s of its %s cores%s, while %s.", human.Number(used), human.Number(limit), rest, harm),
		Advice:  "More workers will not help. Give the process more CPU, make the tasks cheaper, or send it less work.",
	}
}
