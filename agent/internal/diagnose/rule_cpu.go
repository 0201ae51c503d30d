package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.CPUBound, cpuBound, stillCPUBound, explainCPUBound}) }

const (
	cpuWindow = 4.0

	// The runtime records one in this many waits for a CPU.
	schedSampling = 8
)

// cpuThresholds say when there is no more CPU to be had.
type cpuThresholds struct {
	full      float64 // share of the limit that is in use
	hostFull  float64 // share of the host's cores that is
	inLine    float64 // share of their time that workers beyond GOMAXPROCS wait for a CPU
	someUse   float64 // share of the limit in use meanwhile
	perWorker float64 // cores for each busy worker that show its task to compute
}

var (
	strictCPU  = cpuThresholds{full: 0.85, hostFull: 0.95, inLine: 0.5, someUse: 0.05, perWorker: 0.25}
	lenientCPU = cpuThresholds{full: 0.7, hostFull: 0.87, inLine: 0.3, someUse: 0.03, perWorker: 0.15}
)

func cpuBound(e *evidence) bool {
	return e.starved(e.last(cpuWindow), strictCPU) && e.starved(e.brief, lenientCPU) &&
		(e.standing(soonHorizon) || e.overloaded() || slow(e)) && !e.turningStale()
}

func stillCPUBound(e *evidence) bool {
	return e.starved(e.last(cpuWindow), lenientCPU) && e.starved(e.brief, lenientCPU) &&
		(e.pressed() || e.stillOverloaded() || stillSlow(e))
}

// starved reports whether the pool's tasks were short of CPU over w.
func (e *evidence) starved(w window, t cpuThresholds) bool {
	return e.cpuIsScarce(w, t) && !e.needsLittleCPU(w)
}

// cpuIsScarce reports whether the process and its children got all the CPU that they could over w.
func (e *evidence) cpuIsScarce(w window, t cpuThresholds) bool {
	return e.cpuLimit() > 0 && w.cpu.n > 0 && (e.usesItsLimit(w, t) || e.childrenUseTheRest(w, t) || e.crowdedOut(w, t))
}

// needsLittleCPU reports whether this pool's tasks are known to leave the CPU to
// other code: they used little while there was plenty, and are no slower now.
func (e *evidence) needsLittleCPU(w window) bool {
	const (
		little   = 0.25 // of the limit
		noSlower = 1.25
	)
	c := e.plentifulCPU
	return c.seconds >= sustained && ratio(c.cpu, c.active)*w.rate(w.active) < little*e.cpuLimit() &&
		w.finished > 0 && w.run.all().mean() <= noSlower*e.all.runTime.usual.mean()
}

// cpuLimit is the number of cores that the process can keep busy.
func (e *evidence) cpuLimit() float64 {
	limit, procs := e.proc.CPULimit, float64(e.proc.MaxProcs)
	if limit <= 0 || procs > 0 && procs < limit {
		return procs
	}
	return limit
}

// usesUpTheCPU reports whether the process itself is what leaves no CPU. That
// explains a hog or a line, which a host that is busy with other things does not.
func (e *evidence) usesUpTheCPU() bool {
	w := e.last(cpuWindow)
	return e.usesItsLimit(w, lenientCPU) || e.childrenUseTheRest(w, lenientCPU)
}

func (e *evidence) usesItsLimit(w window, t cpuThresholds) bool {
	return w.cpu.mean() >= t.full*e.cpuLimit()
}

// childrenUseTheRest leaves GOMAXPROCS out, which does not bind a child.
func (e *evidence) childrenUseTheRest(w window, t cpuThresholds) bool {
	children, limit := w.childCPU.mean(), e.proc.CPULimit
	if limit <= 0 || children < t.someUse*limit {
		return false
	}
	return w.cpu.mean()+children >= t.full*limit || e.hostFull(w, t) && children >= t.perWorker*min(w.rate(w.active), limit)
}

// crowdedOut reports whether other processes hold the CPU that the tasks want.
// A busy host alone proves nothing, since tasks that wait for I/O gain from
// more workers all the same: the workers must be in line for a CPU.
func (e *evidence) crowdedOut(w window, t cpuThresholds) bool {
	const nearly, busyHost = 0.9, 0.7
	busy, used := w.rate(w.active), w.cpu.mean()
	if beyond := busy - float64(e.proc.MaxProcs); beyond >= 1 {
		// On a host with room, and with no quota to be throttled by, the line has another cause.
		hostHasRoom := w.hostCPU.n > 0 && !e.proc.CPULimited && w.hostCPU.mean() < busyHost*float64(e.proc.HostCores)
		return !hostHasRoom && used >= t.someUse*e.cpuLimit() && w.rate(w.runnable)*schedSampling >= t.inLine*beyond
	}
	// Each worker has a thread, so the line is the kernel's, out of sight.
	return e.hostFull(w, t) && busy >= nearly*e.cpuLimit() && used >= t.perWorker*busy
}

func (e *evidence) hostFull(w window, t cpuThresholds) bool {
	return w.hostCPU.n > 0 && e.proc.HostCores > 0 && w.hostCPU.mean() >= t.hostFull*float64(e.proc.HostCores)
}

// hostLoad is a clause that needs the host's CPU to be known over w.
func (e *evidence) hostLoad(w window) string {
	return fmt.Sprintf("the host is %s busy on its %s",
		human.Percent(min(1, ratio(w.hostCPU.mean(), float64(e.proc.HostCores)))), human.Count(e.proc.HostCores, "core"))
}

func explainCPUBound(e *evidence) protocol.Diagnosis {
	w := e.last(cpuWindow)
	who, used, limit := "The process uses %s of its %s cores", w.cpu.mean(), e.cpuLimit()
	if !e.usesItsLimit(w, lenientCPU) && e.childrenUseTheRest(w, lenientCPU) {
		who, used, limit = "The process and its child processes use %s of their %s cores", used+w.childCPU.mean(), e.proc.CPULimit
	}
	use := fmt.Sprintf(who, human.Number(used), human.Number(limit))
	advice := "More workers will not help. Give the process more CPU, make the tasks cheaper, or send it less work."
	switch {
	case used >= strictCPU.full*limit:
	case e.hostFull(w, lenientCPU):
		use += fmt.Sprintf(" and cannot get more: %s, %s of them with other processes",
			e.hostLoad(w), human.Number(max(0, w.hostCPU.mean()-used)))
		advice = "More workers will not help. Find what else runs on this host, and stop it or move one of the two."
	case w.hostCPU.n > 0:
		use += " and cannot get more, though " + e.hostLoad(w)
	default:
		use += " and cannot get more, perhaps because of other processes on the host"
	}
	slower := fmt.Sprintf("tasks take %s instead of %s", duration(e.lastRun), duration(e.all.runTime.usual.mean()))
	d := protocol.Diagnosis{Summary: fmt.Sprintf("%s, while %s.", use, e.harmOr(slower)), Advice: advice}
	if e.hog != nil {
		advice, d.Cure = e.adviseOnHog()
		d.Culprit, d.Advice = e.culprit(e.hog.taskGroup), fmt.Sprintf("%s %s. %s", d.Advice, e.hog.words(), advice)
	}
	return d
}
